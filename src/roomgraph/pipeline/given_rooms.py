"""Rooms that the source gives, and a room for each object that it leaves out."""

from collections.abc import Sequence

import numpy as np
import shapely

from roomgraph.core.scene import Id, SceneRoom, id_order
from roomgraph.geometry.tiles import groups
from roomgraph.models.model import Model
from roomgraph.pipeline.clusters import NO_ROOM, cluster_rooms
from roomgraph.pipeline.config import Config
from roomgraph.pipeline.found_rooms import found_rooms
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import Space, stated_space

USUAL_STOREY = 2.9
"""In metres: a guess at the height of a room that has only an outline and a floor's number."""


def room_names(objects: Objects, stated: Sequence[SceneRoom]) -> list[Id | None]:
    """Each object's room, as the source gives it: by its `room`, or if no object has one, by the rooms' outlines."""
    names = [None if o.room == "" else o.room for o in objects.items]
    outlined = [room for room in stated if len(room.outline) > 2]
    if not outlined or any(name is not None for name in names):
        return names
    center = objects.boxes.center
    outlines = shapely.STRtree([shapely.Polygon(room.outline) for room in outlined])
    row, number = outlines.query(shapely.points(center[:, :2]), "intersects")
    # Outlines on several floors lie over each other, so the nearest in height is meant.
    lowest_floor, ground = min(room.floor or 0 for room in outlined), objects.boxes.floor_height()
    guesses = [ground + USUAL_STOREY * ((room.floor or 0) - lowest_floor + 0.45) for room in outlined]
    heights = np.array([room.center[2] if room.center else z for room, z in zip(outlined, guesses, strict=True)])
    for pair in np.argsort(-np.abs(center[row, 2] - heights[number]), kind="stable").tolist():
        names[row[pair]] = outlined[number[pair]].id
    return names


def given_rooms(
    objects: Objects,
    names: Sequence[Id | None],
    stated: Sequence[SceneRoom],
    may_be_several: bool,
    model: Model,
    config: Config,
) -> list[Space]:
    """The rooms that objects name, by id; then any that the other objects make; then the source's empty ones."""
    ids = sorted({str(name): name for name in names if name is not None}.values(), key=id_order)  # 1 and "1" are one
    number_of = {str(id): number for number, id in enumerate(ids)}
    room = np.array([NO_ROOM if name is None else number_of[str(name)] for name in names])
    is_structure = objects.is_structure()
    is_loose = room[~is_structure] == NO_ROOM
    unnamed: list[Space] = []
    if is_loose.any():
        if not stated:
            many_are_loose = bool(is_loose.mean() > config.rooms.stray_share)
            found, _ = found_rooms(objects, (), may_be_several and many_are_loose, model, config)
            unnamed = _adopt(found, objects, room, config) if len(found) > 1 else []
        rows = np.flatnonzero(~is_structure | (room != NO_ROOM))
        room[rows] = cluster_rooms(objects.boxes[rows], room[rows], objects.walls(), False, model, config.rooms)

    known = {str(other.id): other for other in stated}
    members = [objects[rows] for rows in groups(room) if room[rows[0]] != NO_ROOM]
    spaces = [stated_space(members[n], id, known.get(str(id))) for n, id in enumerate(ids)]
    for space, own in zip(unnamed, members[len(ids) :], strict=True):
        space.objects = own
    empty = [stated_space(objects[np.arange(0)], other.id, other) for other in stated if str(other.id) not in number_of]
    return spaces + unnamed + empty


def _adopt(found: Sequence[Space], objects: Objects, room: np.ndarray, config: Config) -> list[Space]:
    """Fill in `room` from rooms that were found without the given ones, and give those in which no object names one.

    Those get the next numbers. A found room whose named objects mostly agree gives their room to its other objects.
    """
    row_of = {o.id: row for row, o in enumerate(objects.items)}
    first_new, unnamed = room.max() + 1, list[Space]()
    for space in found:
        rows = np.array([row_of[o.id] for o in space.objects.items], int)
        is_named = room[rows] != NO_ROOM
        if is_named.any():
            numbers, votes = np.unique(room[rows[is_named]], return_counts=True)
            if votes.max() > config.rooms.clear_majority * votes.sum():
                room[rows[~is_named]] = numbers[votes.argmax()]
        elif len(rows):
            room[rows] = first_new + len(unnamed)
            unnamed.append(space)
    return unnamed
