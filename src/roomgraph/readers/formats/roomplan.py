"""Apple RoomPlan's CapturedRoom and CapturedStructure: y up, with transforms in column order."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, structs

from roomgraph.core import files
from roomgraph.core.scene import Point, SceneData, SceneObject, SceneRoom, Vec3, check_finite
from roomgraph.geometry.frames import as_transform, oriented, vec3
from roomgraph.geometry.solids import box_around
from roomgraph.readers.measures import turned_scene
from roomgraph.readers.records import at
from roomgraph.readers.scene_format import parse_scene
from roomgraph.readers.source import Source
from roomgraph.vocabulary.room_names import room_type_named

UNIDENTIFIED = "unidentified"
REFINED = {
    ("TableType", "coffee"): "coffee table",
    ("TableType", "dining"): "dining table",
    ("StorageType", "cabinet"): "cabinet",
    ("StorageType", "shelf"): "shelf",
    ("ChairType", "dining"): "dining chair",
    ("ChairType", "swivel"): "office chair",
    ("ChairType", "stool"): "stool",
    ("SofaType", "singleSeat"): "armchair",
    ("SofaType", "lShaped"): "sectional",
}
ARC_STEPS = 24


class _Curve(Struct, rename="camel"):
    """An arc in the wall's own x and z."""

    center: Point
    radius: float
    start_angle: float | dict[str, Any]
    end_angle: float | dict[str, Any]


class _Item(Struct):
    identifier: str
    category: Annotated[dict[str, Any], Meta(min_length=1)] | str
    transform: Annotated[list[float], Meta(min_length=16, max_length=16)]
    dimensions: Vec3
    attributes: Any = None
    curve: _Curve | None = None


class _Section(Struct):
    center: Vec3
    label: str = UNIDENTIFIED


class _Capture(Struct):
    objects: list[_Item] = []
    walls: list[_Item] = []
    floors: list[_Item] = []
    doors: list[_Item] = []
    windows: list[_Item] = []
    openings: list[_Item] = []
    sections: list[_Section] = []
    rooms: "list[_Capture]" = []

    def items(self) -> list[_Item]:
        return [*self.objects, *self.walls, *self.floors, *self.doors, *self.windows, *self.openings]


def read(source: Source) -> SceneData:
    turn = source.options.turn("y")
    if _is_rewritten(source.json):
        return turned_scene(parse_scene(source.json, source.options._replace(up=vec3(turn[2])), source.name), turn)
    capture = files.convert(source.json, _Capture)
    # A structure's own lists are its rooms' merged; the rooms are needed only where those are absent.
    items = capture.items() or list({item.identifier: item for room in capture.rooms for item in room.items()}.values())
    sections = capture.sections or [section for room in capture.rooms for section in room.sections]
    return SceneData(
        id=source.name,
        objects=tuple(_object(item, turn) for item in items),
        rooms=rooms_of_sections([(own.label, vec3(turn @ own.center)) for own in sections]),
        transform=as_transform(turn),
    )


def _is_rewritten(data: Any) -> bool:
    """Some apps save the same lists with keys of their own, which makes them a plain list."""
    return any(isinstance(at(data, (key, 0, "transform")), dict) for key in ("objects", "walls"))


def rooms_of_sections(sections: Sequence[tuple[str, Vec3]]) -> tuple[SceneRoom, ...]:
    """From their labels and centres. Beside those that it knows, RoomPlan adds one for leftover floor."""
    known = [(label, center) for label, center in sections if not label.startswith(UNIDENTIFIED)] or sections
    return tuple(
        SceneRoom(f"room_{number}", center, type=room_type_named(label))
        for number, (label, center) in enumerate(known, 1)
    )


def _object(item: _Item, turn: np.ndarray) -> SceneObject:
    columns = np.reshape(item.transform, (4, 4))[:, :3] @ turn.T
    label = item.category if isinstance(item.category, str) else next(iter(item.category))
    attributes = item.attributes if isinstance(item.attributes, dict) else {}
    label = next((name for (key, value), name in REFINED.items() if attributes.get(key) == value), label)
    box = oriented(item.identifier, label, columns[3], columns[:3], item.dimensions)
    if not item.curve or label != "wall":
        return box
    arc = columns[3] + _arc(item.curve, item.dimensions[0]) @ columns[[0, 2]]
    half = columns[1] * item.dimensions[1] / 2
    trace = tuple(map(tuple, np.column_stack([arc[:-1, :2], arc[1:, :2]]).round(6).tolist()))
    return structs.replace(
        box_around(box.id, label, np.concatenate([arc - half, arc + half]), box.yaw or 0), trace=trace
    )


def _arc(curve: _Curve, width: float) -> np.ndarray:
    """(n, 2). The angles are taken to run in the way that best fits the wall's own middle and width."""
    start, end = _radians(curve.start_angle), _radians(curve.end_angle)
    check_finite("a wall", "curve", (start, end, curve.radius, *curve.center))
    sweep = (end - start) % math.tau
    angles = [start + np.linspace(0, own, ARC_STEPS + 1) for own in (sweep, sweep - math.tau)]
    arcs = [
        curve.center + curve.radius * np.column_stack([np.cos(own), side * np.sin(own)])
        for own in angles
        for side in (1, -1)
    ]
    return min(arcs, key=lambda arc: np.hypot(*(arc.min(0) + arc.max(0)) / 2) + abs(np.ptp(arc[:, 0]) - width) / 2)


def _radians(angle: float | dict[str, Any]) -> float:
    """Swift saves a measurement as its value and its unit."""
    if not isinstance(angle, dict):
        return angle
    value = files.convert(angle.get("value"), float)
    return math.radians(value) if at(angle, ("unit", "symbol")) == "°" else value
