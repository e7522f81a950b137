"""Bringing a source's coordinates to metres with z up, its yaws to radians, and its scores to fractions."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import structs

from roomgraph.core.scene import SceneData
from roomgraph.geometry.frames import as_transform, vec3


def in_frame(scene: SceneData, frame: np.ndarray, up_known: bool, units_known: bool) -> SceneData:
    """`frame` swaps and scales axes. Yaws, traces and outlines are about the up axis already, and are only scaled."""
    if up_known or units_known:
        scene = structs.replace(
            scene, up_known=scene.up_known or up_known, units_known=scene.units_known or units_known
        )
    if frame.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]:
        return scene
    scale, stretch = float(np.abs(frame).max()), np.abs(frame)

    def scaled(lines: Sequence[Sequence[float]]) -> tuple[tuple[float, ...], ...]:
        return tuple(tuple(scale * value for value in line) for line in lines)

    objects = (
        structs.replace(
            o,
            center=vec3(frame @ o.center),
            size=o.size and vec3(stretch @ o.size),
            centroid=o.centroid and vec3(frame @ o.centroid),
            trace=o.trace and scaled(o.trace),
        )
        for o in scene.objects
    )
    rooms = (
        structs.replace(r, center=r.center and vec3(frame @ r.center), outline=scaled(r.outline)) for r in scene.rooms
    )
    transform = as_transform(np.array(as_transform(frame)) @ scene.transform)
    return structs.replace(scene, objects=tuple(objects), rooms=tuple(rooms), transform=transform)


def in_usual_measures(scene: SceneData) -> SceneData:
    """Yaws in degrees become radians, and scores in percent fractions, where their size leaves no doubt."""
    in_degrees = any(o.yaw and abs(o.yaw) > 4 * math.pi for o in scene.objects)
    in_percent = any(o.score and 2 < o.score <= 100 for o in scene.objects)
    if not in_degrees and not in_percent:
        return scene
    turn, share = math.pi / 180 if in_degrees else 1, 0.01 if in_percent else 1
    objects = (structs.replace(o, yaw=o.yaw and o.yaw * turn, score=o.score and o.score * share) for o in scene.objects)
    notes = ["yaws were read as degrees"] * in_degrees + ["scores were read as percent"] * in_percent
    return structs.replace(scene, objects=tuple(objects), notes=(*scene.notes, *notes))
