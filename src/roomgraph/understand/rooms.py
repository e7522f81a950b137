"""Which room each object is in, from the best evidence there is: given names, walls, marks, or the objects alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import shapely

from roomgraph.labels import is_structure
from roomgraph.model.features import Boxes
from roomgraph.scene import Id, RoomMark, SceneObject
from roomgraph.understand.tiles import groups
from roomgraph.understand.walls import Spaces, Walls, crossed, enclosed_spaces, walls_of

ENCLOSED = 0.7
"""With this share of the objects inside closed walls, the walls are believed over the look of the objects."""
EMPTY_ROOM = 2.0
"""Walls around less than this, in square metres, make a room only if something stands in it."""


@dataclass(slots=True)
class Space:
    """A room, before it is known what it is for."""

    id: Id
    rows: np.ndarray
    outline: shapely.Polygon | None = None
    level: float | None = None
    floor: int | None = None


@dataclass(slots=True)
class Layout:
    spaces: list[Space]
    doorways: list[tuple[np.ndarray, float]] = field(default_factory=list)


def one_room(objects: Sequence[SceneObject]) -> Layout:
    names = {o.room for o in objects}
    name = names.pop() if len(names) == 1 else None
    return Layout([Space("room_1" if name in (None, "") else name, np.arange(len(objects)))])


def find_rooms(objects: Sequence[SceneObject], boxes: Boxes, marks: Sequence[RoomMark], several: bool) -> Layout:
    """`several` says whether the objects look like more than one room's."""
    if any(o.room not in (None, "") for o in objects):
        return _given_rooms(objects, boxes, marks)
    things = np.flatnonzero([not is_structure(label) for label in boxes.labels])
    walls, several = walls_of(objects), len(marks) > 1 or (several and not marks)
    if not len(things) or not (several or (walls and (walls.drawn or walls.divide(boxes.center[things, :2])))):
        return one_room(objects)
    inside = boxes[things]
    spaces = enclosed_spaces(walls, inside, marks) if walls else Spaces([], [], np.full(len(things), -1), [])
    if not several and (spaces.of_object >= 0).mean() < ENCLOSED:
        return one_room(objects)
    room = _settle(inside, _claimed_by_marks(inside, spaces, marks), walls, new_rooms=several and not marks)

    found = {int(room[rows[0]]): Space("", things[rows]) for rows in groups(room)}
    for number, (outline, level) in enumerate(zip(spaces.outlines, spaces.levels, strict=True)):
        if number in found or outline.area >= EMPTY_ROOM:
            space = found.setdefault(number, Space("", things[:0]))
            space.outline, space.level = outline, level
    # Numbered by their first objects, so that the names don't depend on the frame.
    ordered = sorted(found.values(), key=lambda s: s.rows[0] if len(s.rows) else len(objects) + shapely.area(s.outline))
    for space, number in zip(ordered, count(1)):
        space.id = f"room_{number}"
    if len(ordered) == 1:
        ordered[0].rows = np.arange(len(objects))
    return Layout(ordered, spaces.doorways)


def _given_rooms(objects: Sequence[SceneObject], boxes: Boxes, marks: Sequence[RoomMark]) -> Layout:
    names = {str(o.room): o.room for o in objects if o.room is not None and o.room != ""}  # 1 and "1" are one room
    ids = sorted(names.values(), key=lambda name: (isinstance(name, str), name))
    numbers = {str(name): number for number, name in enumerate(ids)}
    room = np.array([-1 if o.room is None else numbers.get(str(o.room), -1) for o in objects])
    structure = np.array([is_structure(label) for label in boxes.labels])
    if (room[~structure] < 0).any():
        rows = np.flatnonzero(~structure | (room >= 0))
        room[rows] = _join_given(boxes[rows], room[rows], walls_of(objects))
    spaces = {str(ids[room[r[0]]]): Space(ids[room[r[0]]], r) for r in groups(room) if room[r[0]] >= 0}
    for mark in marks:
        space = spaces.setdefault(str(mark.id), Space(mark.id, np.arange(0), level=mark.center[2] - 1))
        space.floor = mark.floor
        if len(mark.outline) > 2 and shapely.Polygon(mark.outline).is_valid:
            space.outline = shapely.Polygon(mark.outline)
        elif not len(space.rows):
            space.outline = shapely.Point(mark.center[:2]).buffer(0.5, cap_style="square")
    return Layout(list(spaces.values()))


def _join_given(boxes: Boxes, room: np.ndarray, walls: Walls | None) -> np.ndarray:
    """Inside walls that hold just one given room, an object joins it. Elsewhere it goes with its neighbours."""
    if walls:
        space = enclosed_spaces(walls, boxes, ()).of_object
        for rows in groups(space):
            given = np.bincount(room[rows][room[rows] >= 0], minlength=1)
            if space[rows[0]] >= 0 and given.max() > 0.8 * given.sum():
                room[rows[room[rows] < 0]] = given.argmax()
    return _settle(boxes, room, walls, new_rooms=False)


def _claimed_by_marks(boxes: Boxes, spaces: Spaces, marks: Sequence[RoomMark]) -> np.ndarray:
    """Marks that stand in no closed space share out the objects that are in none."""
    room, enclosed = spaces.of_object.copy(), shapely.STRtree(spaces.outlines)
    free = [mark.center for mark in marks if not len(enclosed.query(shapely.Point(mark.center[:2]), "within"))]
    if free:
        from scipy.spatial import cKDTree

        storey_first = np.array([1, 1, 2])
        nearest = cKDTree(free * storey_first).query(boxes.center[room < 0] * storey_first)[1]
        room[room < 0] = len(spaces.outlines) + nearest
    return room


def _settle(boxes: Boxes, room: np.ndarray, walls: Walls | None, new_rooms: bool) -> np.ndarray:
    """Give a room to each object that has -1."""
    if (room >= 0).all() or len(room) == 1:
        return np.maximum(room, 0)
    from roomgraph.understand.clusters import (
        cluster,
        same_room_links,
    )  # SciPy is slow to import, and one room needs none

    links = same_room_links(boxes, room < 0)
    if walls:
        links.chance[crossed(walls, boxes.center[links.a], boxes.center[links.b])] *= 0.1
    found = cluster(boxes.center, links, room, new_rooms or bool(room.max() < 0))
    return np.where(found > room.max(), found + len(room) + 10**6, found)  # clear of the numbers of empty spaces
