"""SpatialLM's layouts. They look like Python, and are parsed, never evaluated."""

import math
import re

import numpy as np

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData, SceneObject
from roomgraph.geometry.frames import as_transform, turned, vec3
from roomgraph.readers.source import Source

_ENTITY = re.compile(r"(\w+)\s*=\s*(wall|door|window|bbox)\s*\((.*)\)", re.IGNORECASE)


def read(source: Source) -> SceneData:
    entities = []
    for number, line in enumerate(map(str.strip, source.text.splitlines()), 1):
        if match := _ENTITY.fullmatch(line):
            entities.append((number, match[1], match[2].lower(), [cell.strip() for cell in match[3].split(",")]))
        elif line and not line.startswith("#"):
            raise RoomgraphError(f"line {number} is not a Wall, Door, Window or Bbox, or is cut short")
    turn = source.options.turn()
    objects: list[SceneObject] = []
    yaws: dict[object, float | None] = {}
    for number, id, kind, cells in sorted(entities, key=lambda entity: entity[2] != "wall"):  # doors need their walls
        try:
            objects.append(_object(id, kind, cells, yaws, turn))
        except ValueError as error:
            raise RoomgraphError(f"line {number}: not a valid {kind}: {error}") from None
        yaws[id] = objects[-1].yaw
    return SceneData(id=source.name, objects=tuple(objects), transform=as_transform(turn))


def _object(id: str, kind: str, cells: list[str], yaws: dict[object, float | None], turn: np.ndarray) -> SceneObject:
    if kind == "wall":
        *ends, height, thickness = map(float, cells)
        (ax, ay, az), (bx, by, bz) = (np.reshape(ends, (2, 3)) @ turn.T).tolist()
        center = (ax + bx) / 2, (ay + by) / 2, (az + bz + height) / 2
        size = math.hypot(bx - ax, by - ay), thickness, height
        return SceneObject(id, kind, vec3(center), vec3(size), math.atan2(by - ay, bx - ax))
    if kind == "bbox":
        x, y, z, yaw, sx, sy, sz = map(float, cells[1:])
        return turned(SceneObject(id, cells[0].strip("'\""), (x, y, z), vec3(np.abs((sx, sy, sz))), yaw), turn)
    x, y, z, width, height = map(float, cells[1:])
    return SceneObject(id, kind, vec3(turn @ (x, y, z)), vec3((width, 0, height)), yaws.get(cells[0]))
