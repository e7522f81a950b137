"""Meta Quest's rooms, y up: those that the Mixed Reality Utility Kit saves, and the emulator's captures."""

from typing import Any

import numpy as np
from msgspec import Struct, field, structs

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData, SceneObject, Vec3, check_finite
from roomgraph.geometry.frames import RIGHT_HANDED, as_transform, oriented, rotation, turn_to_z
from roomgraph.readers.source import Source

LEFT_OUT = ("GLOBAL_MESH", "INVISIBLE_WALL_FACE", "SCENE_MESH")
MEANINGS = {"DOOR_FRAME": "door", "WINDOW_FRAME": "window", "INNER_WALL_FACE": "wall", "WALL_ART": "picture"}
SAME_TOP = 0.1
"""In metres: a plane about this near to a volume with its label, on the floor plan, is its top."""


class _Bounds(Struct, rename="pascal"):
    min: list[float]
    max: list[float]


class _Transform(Struct, rename="pascal"):
    translation: Vec3
    rotation: Vec3
    scale: Vec3 = (1, 1, 1)


class _Anchor(Struct, rename="pascal"):
    transform: _Transform
    uuid: str = field(name="UUID", default="")
    semantic_classifications: list[str] = []
    volume_bounds: _Bounds | None = None
    plane_bounds: _Bounds | None = None


class _Room(Struct, rename="pascal"):
    anchors: list[_Anchor]


class _Kit(Struct, rename="pascal"):
    rooms: list[_Room]
    coordinate_system: str = "Unity"


class _Pose(Struct):
    position: dict[str, float]
    orientation: dict[str, float]


class _Extent(Struct):
    offset: dict[str, float]
    extent: dict[str, float]


class _Entity(Struct):
    uuid: str
    locatable_META: _Pose | None = None
    semanticLabel_META: str = ""
    bounded2D_META: _Extent | None = None
    bounded3D_META: _Extent | None = None


class _Capture(Struct):
    spatialEntities: list[_Entity]


def read(source: Source) -> SceneData:
    is_capture = isinstance(source.json, dict) and "spatialEntities" in source.json
    flip = np.eye(3) if is_capture else RIGHT_HANDED
    frame = turn_to_z(flip @ (source.options.up or (0, 1, 0))) @ flip
    try:
        objects = _captured(source.json, frame) if is_capture else _saved(source.json, frame)
    except KeyError as error:
        raise RoomgraphError(f"a pose or an extent lacks {error}") from None
    kept = (structs.replace(o, read_as=MEANINGS.get(o.label)) for o in objects if o.label not in LEFT_OUT)
    return SceneData(id=source.name, objects=tuple(kept), transform=as_transform(frame))


def _box(id: str, label: str, origin: Any, axes: np.ndarray, low: Any, high: Any, frame: np.ndarray) -> SceneObject:
    """`axes` has the box's own as its columns, and `low` and `high` are along those."""
    center = frame @ (origin + axes @ np.add(low, high) / 2)
    return oriented(id, label, center, (frame @ axes).T, np.subtract(high, low))


def _saved(data: Any, frame: np.ndarray) -> list[SceneObject]:
    kit, objects = files.convert(data, _Kit), list[SceneObject]()
    if kit.coordinate_system != "Unity":
        raise RoomgraphError(f"it is in {kit.coordinate_system}'s coordinates; save it in Unity's")
    for number, room in enumerate(kit.rooms, 1):
        for anchor in room.anchors:
            bounds, pose = anchor.volume_bounds or anchor.plane_bounds, anchor.transform
            if bounds:
                low, high = (np.multiply([*own, 0, 0, 0][:3], pose.scale) for own in (bounds.min, bounds.max))
                id, label = anchor.uuid or f"anchor_{len(objects)}", next(iter(anchor.semantic_classifications), "")
                box = _box(id, label, pose.translation, _unity_turn(pose.rotation), low, high, frame)
                objects.append(structs.replace(box, room=f"room_{number}" if len(kit.rooms) > 1 else None))
    return objects


def _unity_turn(degrees: Vec3) -> np.ndarray:
    """Unity turns about z, then x, then y."""
    check_finite("an anchor", "rotation", degrees)
    (x, y, z), (wx, wy, wz) = np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)
    return rotation((0, y, 0, wy)) @ rotation((x, 0, 0, wx)) @ rotation((0, 0, z, wz))


def _captured(data: Any, frame: np.ndarray) -> list[SceneObject]:
    volumes, planes = list[SceneObject](), list[SceneObject]()
    for own in files.convert(data, _Capture).spatialEntities:
        bounds, pose = own.bounded3D_META or own.bounded2D_META, own.locatable_META
        if bounds is None or pose is None:
            continue
        if own.bounded3D_META:
            low, size = (
                [bounds.offset[axis] for axis in "xyz"],
                [bounds.extent[side] for side in ("width", "height", "depth")],
            )
        else:  # a plane lies in its own x and z
            low, size = (
                [bounds.offset["x"], 0, bounds.offset["y"]],
                [bounds.extent["width"], 0, bounds.extent["height"]],
            )
        x, y, z, w = (pose.orientation[axis] for axis in "xyzw")
        origin = np.array([pose.position[axis] for axis in "xyz"])
        box = _box(own.uuid, own.semanticLabel_META, origin, rotation((x, y, z, w)), low, np.add(low, size), frame)
        (volumes if own.bounded3D_META else planes).append(box)
    ids, tops = {o.id for o in volumes}, {_top(o, dx, dy) for o in volumes for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
    return volumes + [o for o in planes if o.id not in ids and _top(o, 0, 0) not in tops]


def _top(o: SceneObject, dx: int, dy: int) -> tuple[str, int, int]:
    """Its label and its cell of the floor plan, or a cell beside that."""
    return o.label, round(o.center[0] / SAME_TOP) + dx, round(o.center[1] / SAME_TOP) + dy
