"""One building from several files in one frame, as an architect's and an electrician's are."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import structs

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import Id, SceneData, SceneObject, SceneRoom, Skipped, Vec3
from roomgraph.geometry.storeys import StoreyConfig, storey_levels, storey_of

SAME_PLACE = 0.3
"""In metres. An object or a room that two files have under one id, and this near, counts once."""


def merged(scenes: Sequence[SceneData]) -> SceneData:
    """It has the first one's id. An id that an earlier file uses for something else gets its file's number."""
    if len(scenes) < 2:
        if not scenes:
            raise RoomgraphError("there are no files to read")
        return scenes[0]
    objects: dict[str, SceneObject | Skipped] = {}
    rooms: dict[str, SceneRoom] = {}
    for number, scene in enumerate(scenes, 1):
        own: list[SceneObject | Skipped] = [*scene.objects, *scene.skipped]
        new_id = {o.id: f"{o.id} ({number})" for o in own if _clashes(o.center, objects.get(str(o.id)))}
        new_room = {
            r.id: f"{r.id} ({number})" for r in scene.rooms if r.center and _clashes(r.center, rooms.get(str(r.id)))
        }
        for o in own:
            o = structs.replace(o, id=new_id.get(o.id, o.id))
            if isinstance(o, SceneObject):
                o = structs.replace(o, holder=_renamed(o.holder, new_id), room=_renamed(o.room, new_room))
            objects.setdefault(str(o.id), o)
        for room in scene.rooms:
            connections = tuple(new_room.get(id, id) for id in room.connections)
            room = structs.replace(room, id=new_room.get(room.id, room.id), connections=connections)
            rooms.setdefault(str(room.id), room)
    is_shared_out = sum(bool(scene.rooms) for scene in scenes) > 1 and all(
        o.floor is None for s in scenes for o in s.objects
    )
    return structs.replace(
        scenes[0],
        objects=tuple(o for o in objects.values() if isinstance(o, SceneObject)),
        skipped=tuple(o for o in objects.values() if isinstance(o, Skipped)),
        rooms=_on_common_floors(list(rooms.values())) if is_shared_out else tuple(rooms.values()),
        notes=tuple(dict.fromkeys(note for scene in scenes for note in scene.notes)),
    )


def _clashes(center: Vec3 | None, earlier: SceneObject | Skipped | SceneRoom | None) -> bool:
    return earlier is not None and not (center and earlier.center and math.dist(center, earlier.center) < SAME_PLACE)


def _renamed(id: Id | None, new: dict[Id, str]) -> Id | None:
    return None if id is None else new.get(id, id)


def _on_common_floors(rooms: list[SceneRoom]) -> tuple[SceneRoom, ...]:
    """Each file has numbered only its own storeys."""
    if not all(room.center for room in rooms):
        return tuple(rooms)
    heights, config = np.array([room.center for room in rooms])[:, 2], StoreyConfig()
    floors = storey_of(heights, storey_levels(heights, np.full(len(rooms), 3), config), config.sunken).tolist()
    return tuple(structs.replace(room, floor=floor) for room, floor in zip(rooms, floors, strict=True))
