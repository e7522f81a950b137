"""Bringing a source's coordinates to metres with z up, its yaws to radians, and its scores to fractions."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import structs

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData, SceneObject
from roomgraph.geometry.frames import as_transform, scale_of, turn_to_z, turned, vec3
from roomgraph.readers.options import Options

MOST_RADIANS = 4 * math.pi
MOST_FRACTION = 2
"""A detector's scores may pass 1 a little."""
LEAST_TOP_PERCENT = 10


def in_frame(scene: SceneData, options: Options) -> SceneData:
    """The scene with the axis and the unit that the options give for its source's own coordinates."""
    if options.up is None and options.unit is None:
        return scene
    to_scene = np.array(scene.transform, float)[:3, :3]
    if options.up is not None:
        up = to_scene @ options.up
        if not up.any():
            raise RoomgraphError("its transform flattens the up axis")
        scene = structs.replace(turned_scene(scene, turn_to_z(up)), up_known=True)
    if options.unit is not None:
        scene = structs.replace(scaled_scene(scene, options.unit / scale_of(to_scene)), units_known=True)
    return scene


def turned_scene(scene: SceneData, turn: np.ndarray) -> SceneData:
    """Yaws, traces and outlines are about the up axis already, and stay as they are."""
    if np.allclose(turn, np.eye(3)):
        return scene
    return _mapped(scene, turn, [turned(o, turn) for o in scene.objects], 1)


def scaled_scene(scene: SceneData, scale: float) -> SceneData:
    if math.isclose(scale, 1):
        return scene
    objects = [
        structs.replace(
            o,
            center=vec3(np.multiply(o.center, scale)),
            size=o.size and vec3(np.multiply(o.size, scale)),
            centroid=o.centroid and vec3(np.multiply(o.centroid, scale)),
            trace=o.trace and _scaled(o.trace, scale),
        )
        for o in scene.objects
    ]
    return _mapped(scene, np.eye(3) * scale, objects, scale)


def _mapped(scene: SceneData, frame: np.ndarray, objects: Sequence[SceneObject], scale: float) -> SceneData:
    """With these objects, and all else taken through `frame` (3, 3), which stretches lengths by `scale`."""
    rooms = [
        structs.replace(room, center=room.center and vec3(frame @ room.center), outline=_scaled(room.outline, scale))
        for room in scene.rooms
    ]
    skipped = [structs.replace(o, center=o.center and vec3(frame @ o.center)) for o in scene.skipped]
    transform = as_transform(np.array(as_transform(frame)) @ scene.transform)
    return structs.replace(
        scene, objects=tuple(objects), rooms=tuple(rooms), skipped=tuple(skipped), transform=transform
    )


def _scaled(lines: Sequence[Sequence[float]], scale: float) -> tuple[tuple[float, ...], ...]:
    return tuple(tuple(scale * value for value in line) for line in lines)


def in_usual_measures(scene: SceneData) -> SceneData:
    """Yaws in degrees become radians, and scores in percent fractions, where their size leaves no doubt."""
    objects, notes = scene.objects, scene.notes
    if any(o.yaw and abs(o.yaw) > MOST_RADIANS for o in objects):
        objects = tuple(structs.replace(o, yaw=o.yaw and math.radians(o.yaw)) for o in objects)
        notes += ("yaws were read as degrees",)
    scored = [o for o in objects if o.score]
    if scored and _are_percent(scored):
        objects = tuple(structs.replace(o, score=o.score and o.score / 100) for o in objects)
        notes += ("scores were read as percent",)
    return scene if objects is scene.objects else structs.replace(scene, objects=objects, notes=notes)


def _are_percent(scored: Sequence[SceneObject]) -> bool:
    scores = [o.score or 0 for o in scored]
    top, high = max(scores, default=0), sum(score > MOST_FRACTION for score in scores)
    if not high:
        return False
    only_as_fractions = sum(0.5 <= score <= MOST_FRACTION for score in scores)  # what percent would turn to nothing
    if LEAST_TOP_PERCENT < top <= 100 and high > only_as_fractions:
        return True
    raise RoomgraphError(
        f"the score {top:g} of {scored[scores.index(top)].id!r} is odd: "
        "the scores must all run from 0 to 1, or all be percent"
    )
