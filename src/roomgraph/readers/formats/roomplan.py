"""Apple RoomPlan's CapturedRoom and CapturedStructure: y up, with transforms in column order."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from roomgraph.core import files
from roomgraph.core.scene import SceneData, SceneObject, SceneRoom, Vec3
from roomgraph.geometry.frames import as_transform, oriented, vec3
from roomgraph.readers.source import Source
from roomgraph.vocabulary.room_names import room_type_named

UNIDENTIFIED = "unidentified"


class _Item(Struct):
    identifier: str
    category: Annotated[dict[str, Any], Meta(min_length=1)] | str
    transform: Annotated[list[float], Meta(min_length=16, max_length=16)]
    dimensions: Vec3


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
    capture = files.convert(source.json, _Capture)
    # A structure's own lists are its rooms' merged; the rooms are needed only where those are absent.
    items = capture.items() or list({item.identifier: item for room in capture.rooms for item in room.items()}.values())
    sections = capture.sections or [section for room in capture.rooms for section in room.sections]
    # Beside the sections that it knows, RoomPlan adds one for any floor that is left over, which is no room.
    sections = [section for section in sections if section.label != UNIDENTIFIED] or sections
    rooms = (_room(f"room_{number}", section, turn) for number, section in enumerate(sections, 1))
    return SceneData(
        id=source.name,
        objects=tuple(_object(item, turn) for item in items),
        rooms=tuple(rooms),
        transform=as_transform(turn),
    )


def _room(id: str, section: _Section, turn: np.ndarray) -> SceneRoom:
    return SceneRoom(id, vec3(turn @ section.center), type=room_type_named(section.label))


def _object(item: _Item, turn: np.ndarray) -> SceneObject:
    columns = np.reshape(item.transform, (4, 4))[:, :3] @ turn.T
    label = item.category if isinstance(item.category, str) else next(iter(item.category))
    return oriented(item.identifier, label, columns[3], columns[:3], item.dimensions)
