"""Which room each object is in, from the best evidence there is: given rooms, walls, centres, or the objects alone."""

from collections.abc import Sequence

from msgspec import structs

from roomgraph.core.scene import SceneRoom
from roomgraph.models.model import Model
from roomgraph.pipeline.config import Config
from roomgraph.pipeline.found_rooms import found_rooms, one_room
from roomgraph.pipeline.given_rooms import given_rooms, room_names
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import Floor, Gap, Space


def find_rooms(
    floors: Sequence[Floor], stated: Sequence[SceneRoom], several_rooms: float, model: Model, config: Config
) -> tuple[list[Space], list[Gap]]:
    """The rooms, and the doorways in their walls. `several_rooms` is the chance that there is more than one."""
    spaces, gaps = [], []
    for floor in floors:
        here = stated if floor.number is None else _stated_on(floor, floors, stated)
        found, found_gaps = _rooms_of(floor.objects, here, several_rooms > config.rooms.several_rooms, model, config)
        for space in found:
            space.floor = floor.number
            if space.floor is None and space.stated:
                space.floor = space.stated.floor
        spaces += found
        gaps += [gap._replace(floor=floor.number) for gap in found_gaps]
    return spaces, gaps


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
    objects: Objects, stated: Sequence[SceneRoom], may_be_several: bool, model: Model, config: Config
) -> tuple[list[Space], list[Gap]]:
    names = room_names(objects, stated)
    if config.single_room:
        named = [name for name in dict.fromkeys(names) if name is not None]
        known = [room for room in stated if str(room.id) == str(named[0])] if len(named) == 1 else []
        return [one_room(objects, known or [SceneRoom(name) for name in named])], []
    if any(name is not None for name in names):
        return given_rooms(objects, names, stated, may_be_several, model, config), []
    return found_rooms(objects, stated, len(stated) > 1 if stated else may_be_several, model, config)
