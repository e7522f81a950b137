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
STRAYS = 0.3
UNNAMED = ""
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


def one_room(objects: Sequence[SceneObject], marks: Sequence[RoomMark] = ()) -> Layout:
    names = {o.room for o in objects if o.room not in (None, "")} or {mark.id for mark in marks}
    name = names.pop() if len(names) == 1 else None
    return Layout([Space("room_1" if name is None else name, np.arange(len(objects)))])


def find_rooms(objects: Sequence[SceneObject], boxes: Boxes, marks: Sequence[RoomMark], several: bool) -> Layout:
    """`several` says whether the objects may be more than one room's."""
    if any(o.room not in (None, "") for o in objects):
        layout = _given_rooms(objects, boxes, marks, several)
    else:
        layout = _found_rooms(objects, boxes, marks, len(marks) > 1 if marks else several)
    taken = {space.id for space in layout.spaces}
    free = (name for number in count(1) if (name := f"room_{number}") not in taken)
    for space in layout.spaces:
        space.id = next(free) if space.id == UNNAMED else space.id
    return layout


def _found_rooms(objects: Sequence[SceneObject], boxes: Boxes, marks: Sequence[RoomMark], several: bool) -> Layout:
    things, walls = np.flatnonzero([not is_structure(label) for label in boxes.labels]), walls_of(objects)
    if not len(things) or not (several or (walls and (walls.drawn or walls.divide(boxes.center[things, :2])))):
        return one_room(objects, marks)
    inside = boxes[things]
    spaces = enclosed_spaces(walls, inside, marks) if walls else Spaces([], [], np.full(len(things), -1), [])
    if not several and (spaces.of_object >= 0).mean() < ENCLOSED:
        return one_room(objects, marks)

    # Rooms are numbered: first the closed spaces, then the marks that stand in none, then those of the objects alone.
    found = [Space(UNNAMED, things[:0], *space) for space in zip(spaces.outlines, spaces.levels, strict=True)]
    room, enclosed = spaces.of_object, shapely.STRtree(spaces.outlines)
    if free := [mark for mark in marks if not len(enclosed.query(shapely.Point(mark.center[:2]), "within"))]:
        room[room < 0] = len(found) + _nearest_mark(inside.center[room < 0], free)
        found += [Space(mark.id, things[:0]) for mark in free]
    settled = _settle(inside, room, walls, new_rooms=several and not marks)
    for rows in groups(settled):
        if (number := settled[rows[0]]) <= room.max():
            found[number].rows = things[rows]
        else:
            found.append(Space(UNNAMED, things[rows]))
    found = [space for space in found if len(space.rows) or (space.outline and space.outline.area >= EMPTY_ROOM)]
    # In the order of their first objects, so that their names don't depend on the frame.
    found.sort(key=lambda space: space.rows[0] if len(space.rows) else len(objects) + shapely.area(space.outline))
    if len(found) == 1:
        found[0].rows = np.arange(len(objects))
    return Layout(found, spaces.doorways)


def _given_rooms(objects: Sequence[SceneObject], boxes: Boxes, marks: Sequence[RoomMark], several: bool) -> Layout:
    names = {str(o.room): o.room for o in objects if o.room is not None and o.room != ""}  # 1 and "1" are one room
    ids = sorted(names.values(), key=lambda name: (isinstance(name, str), name))
    numbers = {str(name): number for number, name in enumerate(ids)}
    room = np.array([-1 if o.room is None else numbers.get(str(o.room), -1) for o in objects])
    structure = np.array([is_structure(label) for label in boxes.labels])
    spaces = [Space(id, np.arange(0)) for id in ids]
    if (loose := room[~structure] < 0).any():
        # A few objects without a room are strays. Many, or any within walls of their own, may be unnamed rooms.
        found = _found_rooms(objects, boxes, (), several and loose.mean() > STRAYS).spaces if not marks else []
        for space in found if len(found) > 1 else ():
            given = np.bincount(room[space.rows][room[space.rows] >= 0], minlength=1)
            if not given.any() and len(space.rows):
                room[space.rows] = len(spaces)
                spaces.append(space)
            elif given.max() > 0.8 * given.sum():
                room[space.rows[room[space.rows] < 0]] = given.argmax()
        rows = np.flatnonzero(~structure | (room >= 0))
        room[rows] = _settle(boxes[rows], room[rows], walls_of(objects), new_rooms=False)
    for rows in groups(room):
        if room[rows[0]] >= 0:
            spaces[room[rows[0]]].rows = rows
    for mark in marks:
        if str(mark.id) not in numbers:
            square = shapely.Point(mark.center[:2]).buffer(0.5, cap_style="square")
            numbers[str(mark.id)] = len(spaces)
            spaces.append(Space(mark.id, np.arange(0), square, mark.center[2] - 1))
        space = spaces[numbers[str(mark.id)]]
        space.floor = mark.floor
        if len(mark.outline) > 2 and shapely.Polygon(mark.outline).is_valid:
            space.outline = shapely.Polygon(mark.outline)
    return Layout(spaces)


def _nearest_mark(center: np.ndarray, marks: Sequence[RoomMark]) -> np.ndarray:
    from scipy.spatial import cKDTree

    storey_first = np.array([1, 1, 2])
    return cKDTree([mark.center for mark in marks] * storey_first).query(center * storey_first)[1]


def _settle(boxes: Boxes, room: np.ndarray, walls: Walls | None, new_rooms: bool) -> np.ndarray:
    """Give a room to each object that has -1. New rooms are numbered after all the others."""
    if (room >= 0).all() or len(room) == 1:
        return np.maximum(room, 0)
    from roomgraph.understand import clusters  # SciPy is slow to import, and one room needs none

    links = clusters.same_room_links(boxes, room < 0)
    if walls:
        links.chance[crossed(walls, boxes.center[links.a], boxes.center[links.b])] *= 0.1
    return clusters.cluster(boxes.center, links, room, new_rooms or bool(room.max() < 0))
