"""Rooms where no object names one: from closed walls, then the source's room centres, then the objects alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from roomgraph.core.scene import SceneRoom
from roomgraph.geometry.enclosures import find_enclosures, find_gaps, locate, share_out
from roomgraph.geometry.storeys import storey_levels, storey_of
from roomgraph.geometry.tiles import groups, nearest
from roomgraph.geometry.walls import Walls
from roomgraph.models.model import Model
from roomgraph.pipeline.clusters import NO_ROOM, cluster_rooms
from roomgraph.pipeline.config import Config
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import Gap, Space, stated_space

BELOW_FLOOR = 0.1
"""In metres: how far under its storey's level an object's centre may be."""
HEIGHT_COUNTS_DOUBLE = np.array([1, 1, 2])


class Enclosed(NamedTuple):
    spaces: list[Space]
    """Each closed space, still without its objects."""
    room: np.ndarray
    """The number of the space that each object is in, or NO_ROOM."""
    gaps: list[Gap]


def one_room(objects: Objects, stated: Sequence[SceneRoom]) -> Space:
    return Space(objects, stated[0] if len(stated) == 1 else None)


def found_rooms(
    objects: Objects, stated: Sequence[SceneRoom], may_be_several: bool, model: Model, config: Config
) -> tuple[list[Space], list[Gap]]:
    """Unless the objects `may_be_several` rooms' by their look, only walls that enclose most of them can part them."""
    walls = objects.walls()
    rows = np.flatnonzero(~objects.is_structure())
    if not len(rows) or not (may_be_several or (walls and walls.may_divide(objects.boxes.center[rows, :2]))):
        return [one_room(objects, stated)], []
    furniture, nothing = objects[rows], objects[rows[:0]]
    spaces, room, gaps = _enclosed(walls, furniture, stated, config)
    if not may_be_several and (room != NO_ROOM).mean() < config.rooms.enclosed_share:
        return [one_room(objects, stated)], []

    taken = {space.stated.id for space in spaces if space.stated}
    in_the_open = [other for other in stated if other.center and other.id not in taken]
    if in_the_open:
        centers = np.array([other.center for other in in_the_open]) * HEIGHT_COUNTS_DOUBLE
        is_loose = room == NO_ROOM
        room[is_loose] = len(spaces) + nearest(centers, furniture.boxes.center[is_loose] * HEIGHT_COUNTS_DOUBLE)
        spaces += [Space(nothing, other) for other in in_the_open]

    first_new = room.max() + 1
    new_rooms = may_be_several and not any(other.center for other in stated)
    room = cluster_rooms(furniture.boxes, room, walls, new_rooms, model, config.rooms)
    for members in groups(room):
        if room[members[0]] < first_new:
            spaces[room[members[0]]].objects = furniture[members]
        else:
            spaces.append(Space(furniture[members]))

    spaces = _in_order([space for space in spaces if _is_room(space, config)], objects)
    if len(spaces) == 1:
        spaces[0].objects = objects  # with its walls, floor and ceiling
    unplaced = [other for other in stated if not other.center]
    return spaces + [stated_space(nothing, other.id, other) for other in unplaced], gaps


def _enclosed(walls: Walls | None, furniture: Objects, stated: Sequence[SceneRoom], config: Config) -> Enclosed:
    """The closed spaces of each storey. One in which several of the source's rooms stand is shared out among them."""
    enclosed = Enclosed([], np.full(len(furniture), NO_ROOM), [])
    if walls is None:
        return enclosed
    center, nothing = furniture.boxes.center, furniture[np.arange(0)]
    is_door = np.array([reading.is_passage for reading in furniture.readings], bool)
    centred = [other for other in stated if other.center]
    centers = np.array([other.center for other in centred]).reshape(-1, 3)
    levels = storey_levels(walls.base, np.ones(len(walls.base)), config.storeys)
    wall_storey = storey_of(walls.base, levels, config.storeys.sunken)
    object_storey, stated_storey = (storey_of(points[:, 2], levels, BELOW_FLOOR) for points in (center, centers))

    for storey, level in enumerate(levels.tolist()):
        lines, rows = walls.lines[wall_storey == storey], np.flatnonzero(object_storey == storey)
        here = np.flatnonzero(stated_storey == storey)
        gaps = find_gaps(lines, config.enclosures)
        outlines = share_out(find_enclosures(np.concatenate([lines, gaps]), config.enclosures), centers[here, :2])
        spaces = [Space(nothing, None, outline, level) for outline in outlines]
        for point, inside in shapely.STRtree(outlines).query(shapely.points(centers[here, :2]), "within").T.tolist():
            spaces[inside].stated = centred[here[point]]
        found = locate(center[rows, :2], is_door[rows], outlines, config.enclosures.touching)
        enclosed.room[rows] = np.where(found < 0, NO_ROOM, found + len(enclosed.spaces))
        enclosed.spaces.extend(spaces)
        enclosed.gaps.extend(Gap(ends, level, None) for ends in gaps)
    return enclosed


def _is_room(space: Space, config: Config) -> bool:
    return len(space.objects) > 0 or (space.border is not None and space.border.area >= config.rooms.empty_room_area)


def _in_order(spaces: list[Space], objects: Objects) -> list[Space]:
    """By their first objects, then the empty ones by area, so that their ids don't depend on the frame."""
    row_of = {o.id: row for row, o in enumerate(objects.items)}
    furnished = sorted((s for s in spaces if len(s.objects)), key=lambda s: row_of[s.objects.items[0].id])
    return furnished + sorted((s for s in spaces if not len(s.objects)), key=lambda s: shapely.area(s.border))
