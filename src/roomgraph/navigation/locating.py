"""Which room a position is in."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.limits import COORDINATE
from roomgraph.core.nodes import Room
from roomgraph.core.scene import Vec3
from roomgraph.navigation.obstacles import level_of
from roomgraph.navigation.terrain import Terrain

UNDERFOOT, OVERHEAD = 0.5, 3.0
"""In metres: a room reaches this far under its floor, and at least this far over it."""
BEYOND_A_HULL, AMONG_WALLS = 1.5, 4.0
"""How far a room with no outline of its own reaches past its objects. With walls to stop it, it reaches farther."""
IN_A_DOORWAY = 0.75


def as_position(given: Any, floors: Mapping[int, Terrain]) -> Vec3:
    """Three numbers. On a single floor, two will do."""
    try:
        numbers = [] if isinstance(given, str | bytes | Mapping) else [float(number) for number in given]
    except (TypeError, ValueError, OverflowError):
        numbers = []
    if len(numbers) == 2 and len(floors) > 1:
        raise RoomgraphError("the building has several floors, so a position needs its z too")
    if len(numbers) == 2:
        numbers.append(next((terrain.level for terrain in floors.values()), 0.0))
    if len(numbers) != 3 or not math.hypot(*numbers) < COORDINATE:
        raise RoomgraphError(f"a position is three finite numbers, x, y and z in metres, not {given!r:.80}")
    return numbers[0], numbers[1], numbers[2]


def room_at(position: Vec3, floors: Mapping[int, Terrain], top: float) -> Room | None:
    """The highest room that is under the position. `top` is the height of the building."""
    found = (_room_on(terrain, position) for terrain in floors.values() if terrain.level < position[2] + OVERHEAD)
    rooms = [room for room in found if room and position[2] - level_of(room) >= -UNDERFOOT]
    room = max(rooms, key=lambda room: round(level_of(room)), default=None)
    return room if room and position[2] <= max(top, level_of(room) + OVERHEAD) else None


def _room_on(terrain: Terrain, position: Vec3) -> Room | None:
    point = shapely.Point(position[:2])
    inside = terrain.tree.query(point, "intersects")
    if len(inside):  # a room's own outline counts before a hull, and a smaller room before one around it
        return terrain.rooms[min(inside, key=lambda n: (not terrain.is_bounded[n], terrain.outlines[n].area))]
    near = terrain.tree.query(point, "dwithin", AMONG_WALLS if terrain.is_known else BEYOND_A_HULL)
    distances = shapely.distance(point, terrain.outlines[near])
    for distance, number in sorted(zip(distances.tolist(), near.tolist(), strict=True)):
        room = terrain.rooms[number]
        if room.bounded:
            if distance < IN_A_DOORWAY and terrain.indoors.intersects(point):
                return room
        elif room.center and not terrain.is_hidden(np.array([room.center[:2]]), position)[0]:
            return room
    return None


def floor_at(position: Vec3, floors: Mapping[int, Terrain]) -> int:
    """For a position that is in no room."""
    if not floors:
        raise RoomgraphError("the graph has no rooms yet")
    below = [number for number, terrain in floors.items() if terrain.level - UNDERFOOT <= position[2]]
    return max(below, default=min(floors))
