"""Matterport3D's .house files."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from msgspec import structs

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import Point, SceneData, SceneObject, SceneRoom, Vec3
from roomgraph.geometry.frames import UP_TURNS, as_transform, oriented, vec3
from roomgraph.readers.source import Source


@dataclass
class House:
    objects: list[SceneObject] = field(default_factory=list)
    rooms: list[SceneRoom] = field(default_factory=list)
    codes: list[str] = field(default_factory=list)
    """Each room's letter for its type."""
    mpcat40: list[str | None] = field(default_factory=list)
    extents: list[Vec3] = field(default_factory=list)
    """Each object's extent along x, y and z."""


def read(source: Source) -> SceneData:
    turn = source.options.turn()
    house = parse(source.text, turn)
    return SceneData(
        id=source.name, objects=tuple(house.objects), rooms=tuple(house.rooms), transform=as_transform(turn)
    )


def parse(text: str, turn: np.ndarray = UP_TURNS["z"]) -> House:
    house, promised = House(), None
    categories: dict[int, tuple[str, str | None]] = {-1: ("", None)}
    surfaces: dict[int, int] = {}
    outlines: dict[int, list[Point]] = defaultdict(list)
    for number, line in enumerate(text.splitlines(), 1):
        if line[:2] not in ("H ", "R ", "S ", "V ", "C ", "O "):
            continue
        kind, *cells = line.split()
        try:
            if kind == "H":
                promised = int(cells[7])
            elif kind == "R":
                low, high = np.array(cells[8:14], float).reshape(2, 3)
                house.rooms.append(SceneRoom(int(cells[0]), vec3(turn @ (low + high) / 2), floor=int(cells[1])))
                house.codes.append(cells[4])
            elif kind == "S":
                surfaces.setdefault(int(cells[1]), int(cells[0]))
            elif kind == "V":
                outlines[int(cells[1])].append(vec3(turn @ np.array(cells[3:6], float))[:2])
            elif kind == "C":
                categories[int(cells[0])] = cells[2].replace("#", " "), cells[4]
            else:
                _add_object(house, cells, turn, *categories[int(cells[2])])
        except (ValueError, IndexError, KeyError):
            raise RoomgraphError(f"line {number} is not a valid {kind} record") from None
    if promised is None or len(house.objects) < promised:
        raise RoomgraphError("not a .house file, or cut short: it has fewer objects than its header promises")
    house.rooms = [structs.replace(r, outline=tuple(outlines[surfaces.get(int(r.id), -1)])) for r in house.rooms]
    return house


def _add_object(house: House, cells: list[str], turn: np.ndarray, label: str, mpcat40: str | None) -> None:
    center, first, second, radii = np.array(cells[3:15], float).reshape(4, 3)
    axes = np.array([first, second, np.cross(first, second)]) @ turn.T
    box = oriented(int(cells[0]), label, turn @ center, axes, 2 * radii)
    house.objects.append(structs.replace(box, room=int(cells[1])) if int(cells[1]) >= 0 else box)
    house.mpcat40.append(mpcat40)
    house.extents.append(vec3(2 * radii @ np.abs(axes)))
