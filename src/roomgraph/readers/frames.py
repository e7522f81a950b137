"""Bringing a source's coordinates and boxes to metres, z up."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from roomgraph.errors import RoomgraphError, unknown_choice
from roomgraph.scene import UP_TURNS, Id, Scene, SceneObject, Transform, Vec3

UNITS = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
Quaternion = tuple[float, float, float, float]


def frame_of(up: str | None, units: str | float | None) -> np.ndarray:
    if up is not None and up not in UP_TURNS:
        raise unknown_choice("up axis", up, UP_TURNS)
    try:
        scale = 1.0 if units is None else UNITS.get(str(units).lower()) or float(units)
    except ValueError:
        scale = 0
    if not 0 < scale < math.inf:
        raise unknown_choice("unit", units, [*UNITS, "or its length in metres"])
    return UP_TURNS[up or "z"] * scale


def vec3(values: ArrayLike) -> Vec3:
    """To a micrometre, so that a change of units leaves no long tails."""
    x, y, z = np.asarray(values, float).tolist()
    return round(x, 6), round(y, 6), round(z, 6)


def as_transform(matrix: np.ndarray) -> Transform:
    whole = np.eye(4)
    whole[: len(matrix), : matrix.shape[1]] = matrix
    a, b, c, d = (tuple(row) for row in (whole + 0.0).tolist())
    return a, b, c, d


def in_frame(scene: Scene, frame: np.ndarray, up_known: bool, units_known: bool) -> Scene:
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
    marks = (structs.replace(m, center=vec3(frame @ m.center), outline=scaled(m.outline)) for m in scene.room_marks)
    transform = as_transform(np.array(as_transform(frame)) @ scene.transform)
    return structs.replace(scene, objects=tuple(objects), room_marks=tuple(marks), transform=transform)


def in_usual_measures(scene: Scene) -> Scene:
    """Yaws in degrees become radians, and scores in percent fractions, where their size leaves no doubt."""
    in_degrees = any(o.yaw and abs(o.yaw) > 4 * math.pi for o in scene.objects)
    in_percent = any(o.score and 2 < o.score <= 100 for o in scene.objects)
    if not in_degrees and not in_percent:
        return scene
    turn, share = math.pi / 180 if in_degrees else 1, 0.01 if in_percent else 1
    objects = (structs.replace(o, yaw=o.yaw and o.yaw * turn, score=o.score and o.score * share) for o in scene.objects)
    notes = ["yaws were read as degrees"] * in_degrees + ["scores were read as percent"] * in_percent
    return structs.replace(scene, objects=tuple(objects), notes=(*scene.notes, *notes))


def rotation(xyzw: Quaternion) -> np.ndarray:
    """(3, 3), with the turned axes as its columns."""
    if not (length := math.hypot(*xyzw)):
        raise RoomgraphError("a rotation's quaternion is zero")
    x, y, z, w = np.divide(xyzw, length)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def oriented(id: Id, label: str, center: ArrayLike, axes: np.ndarray, lengths: Sequence[float]) -> SceneObject:
    """The upright box around one whose own axes are the rows of `axes`."""
    level = np.delete(axes, np.abs(axes[:, 2]).argmax(), 0)[0]
    yaw = float(np.arctan2(level[1], level[0]))
    cos, sin = np.cos(yaw), np.sin(yaw)
    size = np.abs(lengths) @ np.abs(axes @ np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]))
    return SceneObject(id, label, vec3(center), vec3(size), round(yaw, 6))
