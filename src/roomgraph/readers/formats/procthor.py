"""ProcTHOR's houses: y up and left-handed, with rooms, doors and what holds what. Objects have no sizes."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, structs

from roomgraph.core import files
from roomgraph.core.scene import SceneData, SceneObject, SceneRoom
from roomgraph.geometry.frames import RIGHT_HANDED, as_transform, turn_to_z, vec3
from roomgraph.geometry.solids import box_around
from roomgraph.readers.source import Source
from roomgraph.vocabulary.room_names import room_type_named


class _Vector(Struct):
    x: float
    y: float
    z: float


Polygon = Annotated[list[_Vector], Meta(min_length=2)]


class _Object(Struct, rename="camel"):
    id: str
    position: _Vector
    asset_id: str = ""
    children: "list[_Object] | None" = None


class _Room(Struct, rename="camel"):
    id: str
    floor_polygon: Polygon
    room_type: str = ""


class _Wall(Struct):
    id: str
    polygon: Polygon
    empty: bool = False


class _Hole(Struct, rename="camel"):
    """A door or a window. Its corners are along its wall from the wall's start, and up."""

    id: str
    wall0: str
    room0: str = ""
    room1: str = ""
    asset_id: str = ""
    hole_polygon: Polygon | None = None
    bounding_box: dict[str, _Vector] | None = None


class _House(Struct):
    rooms: list[_Room]
    objects: list[_Object] = []
    walls: list[_Wall] = []
    doors: list[_Hole] = []
    windows: list[_Hole] = []


def read(source: Source) -> SceneData:
    house = files.convert(source.json, _House)
    frame = turn_to_z(RIGHT_HANDED @ (source.options.up or (0, 1, 0))) @ RIGHT_HANDED
    walls = {wall.id: wall for wall in house.walls}
    # Each room has its own face of a wall, in the same place as its neighbour's.
    faces = {frozenset(map(structs.astuple, wall.polygon)): wall for wall in house.walls if not wall.empty}
    objects = [*_objects(house.objects, None, frame)]
    objects += [box_around(wall.id, "wall", _points(wall.polygon) @ frame.T) for wall in faces.values()]
    for label, holes in (("door", house.doors), ("window", house.windows)):
        objects += filter(None, (_in_its_wall(hole, label, walls, frame) for hole in holes))
    rooms = tuple(_room(room, house.doors, frame) for room in house.rooms)
    return SceneData(id=source.name, objects=tuple(objects), rooms=rooms, transform=as_transform(frame))


def _points(vectors: Sequence[_Vector]) -> np.ndarray:
    return np.array([structs.astuple(vector) for vector in vectors])


def _objects(listed: Sequence[_Object], holder: str | None, frame: np.ndarray) -> Iterator[SceneObject]:
    """An id starts with what the thing is, as in "Dresser|4|0". In older houses only its asset's name says."""
    for o in listed:
        name = re.split(r"[|(]", o.id)[0].strip()
        label = o.asset_id if name.isdigit() or name in ("", "small") else name
        yield SceneObject(o.id, label, vec3(frame @ structs.astuple(o.position)), holder=holder)
        yield from _objects(o.children or (), o.id, frame)


def _in_its_wall(hole: _Hole, label: str, walls: Mapping[str, _Wall], frame: np.ndarray) -> SceneObject | None:
    corners = hole.hole_polygon or list((hole.bounding_box or {}).values())
    if hole.wall0 not in walls or len(corners) < 2:
        return None
    wall = _points(walls[hole.wall0].polygon)
    start, end = wall[np.argsort(wall[:, 1], kind="stable")[:2]]
    along = (end - start) / (math.dist(start, end) or 1)
    points = np.array([start + along * own.x + [0, own.y, 0] for own in corners])
    return box_around(hole.id, "doorway" if hole.asset_id.startswith("Doorframe") else label, points @ frame.T)


def _room(room: _Room, doors: Sequence[_Hole], frame: np.ndarray) -> SceneRoom:
    outline = tuple((x, y) for x, y, _ in map(vec3, _points(room.floor_polygon) @ frame.T))
    ends = (end for door in doors if room.id in (door.room0, door.room1) for end in (door.room0, door.room1))
    connections = tuple(dict.fromkeys(end for end in ends if end and end != room.id))
    return SceneRoom(room.id, outline=outline, type=room_type_named(room.room_type), connections=connections)
