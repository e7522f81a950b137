"""Rooms that the source gives."""

from collections.abc import Sequence

import numpy as np
import shapely
from msgspec import structs

from roomgraph.core.scene import Id, SceneRoom, id_order
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import NO_ROOM
from roomgraph.vocabulary.things import role

IN_ITS_WALL = 0.3
USUAL_STOREY = 2.9
"""In metres: a guess at the height of a room that has only an outline and a floor's number."""


def room_names(objects: Objects, stated: Sequence[SceneRoom]) -> list[Id | None]:
    """Each object's room, as the source gives it: by its `room`, or else by the rooms' outlines."""
    names = [None if o.room == "" else o.room for o in objects.items]
    outlined = [room for room in stated if len(room.outline) > 2]
    if not outlined or None not in names:
        return names
    center = objects.boxes.center
    outlines = shapely.STRtree([shapely.Polygon(room.outline) for room in outlined])
    reach = np.where(objects.are(role("door") | role("window")), IN_ITS_WALL, 0)
    row, number = outlines.query(shapely.points(center[:, :2]), "dwithin", reach)
    outside = shapely.distance(shapely.points(center[row, :2]), outlines.geometries[number])
    # Outlines on several floors lie over each other, so the nearest in height is meant.
    lowest_floor, ground = min(room.floor or 0 for room in outlined), objects.boxes.floor_height()
    guesses = [ground + USUAL_STOREY * ((room.floor or 0) - lowest_floor + 0.45) for room in outlined]
    heights = np.array([room.center[2] if room.center else z for room, z in zip(outlined, guesses, strict=True)])
    for pair in np.argsort(np.abs(center[row, 2] - heights[number]) + outside, kind="stable").tolist():
        if names[row[pair]] is None:
            names[row[pair]] = outlined[number[pair]].id
    return names


def number_rooms(names: Sequence[Id | None], stated: Sequence[SceneRoom]) -> tuple[list[SceneRoom], np.ndarray]:
    """The source's rooms, and each object's among them or NO_ROOM. Those that objects name come first, by id."""
    ids = sorted({str(name): name for name in names if name is not None}.values(), key=id_order)  # 1 and "1" are one
    number_of = {str(id): number for number, id in enumerate(ids)}
    known = {str(room.id): room for room in stated}
    named = [structs.replace(known[str(id)], id=id) if str(id) in known else SceneRoom(id) for id in ids]
    others = [room for room in stated if str(room.id) not in number_of]
    return named + others, np.array([NO_ROOM if name is None else number_of[str(name)] for name in names], int)
