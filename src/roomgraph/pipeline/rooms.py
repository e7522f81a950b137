"""Which room each object is in, by all the evidence together: the source's word, walls, a map, and the objects."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from roomgraph.core.scene import Id, SceneRoom
from roomgraph.geometry.tiles import groups
from roomgraph.geometry.walls import Walls
from roomgraph.models.model import Model
from roomgraph.pipeline.borders import draw_borders
from roomgraph.pipeline.clusters import Evidence, cluster_rooms
from roomgraph.pipeline.config import Config
from roomgraph.pipeline.given_rooms import number_rooms, room_names
from roomgraph.pipeline.layout import OPEN, Layout, find_layout
from roomgraph.pipeline.open_plans import share_open_plans
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import NO_ROOM, Floor, Space, stated_space
from roomgraph.pipeline.standing import may_have_storeys
from roomgraph.vocabulary.things import role

FEWEST_AROUND_A_ROOM = 4


def find_rooms(
    floors: Sequence[Floor], stated: Sequence[SceneRoom], several_rooms: float, model: Model, config: Config
) -> tuple[list[Space], list[Layout]]:
    """The rooms, and the layouts that were needed to find them. `several_rooms` is the chance of more than one."""
    spaces, layouts = [], []
    for floor in floors:
        here = stated if floor.number is None else _stated_on(floor, floors, stated)
        found, layout = _rooms_of(floor, here, several_rooms > config.rooms.several_rooms, model, config)
        for space in found:
            space.floor = floor.number
            if space.floor is None and space.stated:
                space.floor = space.stated.floor
        spaces += found
        layouts += [layout] if layout else []
    return spaces, layouts


def _stated_on(floor: Floor, floors: Sequence[Floor], stated: Sequence[SceneRoom]) -> list[SceneRoom]:
    """The rooms that the floor's objects name, and of those that no object names, the ones on this floor."""
    if not stated:
        return []
    named_here = {str(o.room) for o in floor.objects.items}
    named = {str(o.room) for other in floors for o in other.objects.items}
    numbers = [other.number for other in floors]

    def is_here(room: SceneRoom) -> bool:
        if str(room.id) in named:
            return str(room.id) in named_here
        return room.floor == floor.number if room.floor in numbers else floor is floors[0]

    return [structs.replace(room, floor=floor.number) for room in stated if is_here(room)]


def _rooms_of(
    floor: Floor, stated: Sequence[SceneRoom], may_be_several: bool, model: Model, config: Config
) -> tuple[list[Space], Layout | None]:
    objects, names = floor.objects, room_names(floor.objects, stated)
    if config.single_room:
        return [_one_room(objects, names, stated)], None
    walls = Walls.of(objects.named({"wall"}))
    is_told = len(stated) > 1 or any(name is not None for name in names)
    were_several = len({before.room.id for before in objects.before or () if before}) > 1
    may_be_several = may_be_several or were_several or may_have_storeys(objects, config.storeys)
    is_sure = bool(is_told or may_be_several or floor.map)
    if not is_sure and not _may_part(walls, objects):
        return [_one_room(objects, names, stated)], None

    given, known = number_rooms(names, stated)
    rows, layout = np.flatnonzero(~objects.is_structure()), find_layout(floor, walls, config)
    furniture = objects[rows]
    cell = layout.cells_of(furniture, config.enclosures)
    is_closed_in = (cell != OPEN).sum() > config.rooms.enclosed_share * len(cell)
    if not is_told and not (len(rows) and (is_sure or is_closed_in or _are_drawn(objects))):
        return [_one_room(objects, names, stated)], None

    places = layout.out_of_the_walls(furniture.boxes.center, cell)
    evidence = Evidence(furniture, layout, cell, places, known[rows], len(given), may_be_several)
    known[rows] = share_open_plans(cluster_rooms(evidence, model, config.rooms), evidence, given, model, config)
    room = _in_order(known, len(given))
    spaces = _spaces(objects, room, given)
    spaces += draw_borders(spaces, room[rows], evidence, given, config)
    if len(spaces) == 1:
        spaces[0].objects = objects  # with its walls, floor and ceiling
    return spaces, layout


def _one_room(objects: Objects, names: Sequence[Id | None], stated: Sequence[SceneRoom]) -> Space:
    """It keeps the source's name, if the source has only one."""
    if any(name is not None for name in names):
        given, known = number_rooms(names, stated)
        stated = given[: known.max() + 1]
    return Space(objects, stated[0] if len(stated) == 1 else None)


def _may_part(walls: Walls, objects: Objects) -> bool:
    """Whether the walls may make several rooms of what looks like one. It is quick, and False for most scans."""
    if not len(walls):
        return False
    if len(walls) >= FEWEST_AROUND_A_ROOM:
        is_open_plan = objects.named(role("cooker")) and objects.named(role("lounge"))
        if is_open_plan or any(wall.yaw is not None for wall in objects.named({"wall"})):
            return True
    is_enough = len(walls) > FEWEST_AROUND_A_ROOM or _are_drawn(objects)
    return is_enough and walls.may_divide(objects.boxes.center[~objects.is_structure(), :2])


def _are_drawn(objects: Objects) -> bool:
    """Whether the walls come from a plan, and so have directions or one height. A scan's boxes have neither."""
    walls = objects.named({"wall"})
    return any(wall.yaw is not None for wall in walls) or len({wall.size and wall.size[2] for wall in walls}) == 1


def _in_order(room: np.ndarray, given: int) -> np.ndarray:
    """With the found rooms numbered on from the source's by their first objects, which no frame changes."""
    is_found, room = room >= given, room.copy()
    _, first, number = np.unique(room[is_found], return_index=True, return_inverse=True)
    room[is_found] = given + np.argsort(np.argsort(first))[number]
    return room


def _spaces(objects: Objects, room: np.ndarray, given: Sequence[SceneRoom]) -> list[Space]:
    members = {room[rows[0]]: objects[rows] for rows in groups(room) if room[rows[0]] != NO_ROOM}
    nothing = objects[np.arange(0)]
    spaces = [stated_space(members.pop(number, nothing), stated) for number, stated in enumerate(given)]
    return spaces + [Space(own) for own in members.values()]
