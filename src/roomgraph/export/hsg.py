"""3DHSG's JSON, as its authors wrote it."""

from typing import Any

from roomgraph.api.graph import SceneGraph
from roomgraph.core import files
from roomgraph.core.nodes import Room
from roomgraph.core.scene import Box
from roomgraph.vocabulary.labels import kind_of

_THEIR_TYPES = {"living room": "livingroom", "kids room": "kidsroom", "meeting room": "meetingroom", "other": "others"}
_STRUCTURE_USES = {"floor": "walking on", "wall": "leaning against", "ceiling": "covering"}


def dumps(graph: SceneGraph) -> bytes:
    rooms = {str(number): _room(graph, room) for number, room in enumerate(graph.rooms)}
    numbers = {room.id: str(number) for number, room in enumerate(graph.rooms)}
    for part in graph.structure:
        if part.room in numbers:
            rooms[numbers[part.room]]["objects"][str(part.id)] = _object(
                part, _STRUCTURE_USES.get(kind_of(part.thing or part.label)), ()
            )
    return files.pretty_json(rooms)


def _room(graph: SceneGraph, room: Room) -> dict[str, Any]:
    regions, objects = {}, {}
    for number, region in enumerate(graph.children(room)):
        members = graph.children(region)
        contents = [[o.id, o.label] for o in members]
        regions[str(number)] = {
            "region_specific_aff": region.affordance,
            "contents": contents,
            "region_centroid": region.centroid,
        }
        for o in members:
            objects[str(o.id)] = _object(o, [next(iter(o.affordances), None), region.affordance], o.common_rooms)
    return {
        "scanID": graph.id,
        "roomtype": _THEIR_TYPES.get(room.type, room.type),
        "regions": regions,
        "objects": objects,
    }


def _object(o: Box, uses: object, rooms: tuple[str, ...]) -> dict[str, Any]:
    return {
        "label": o.label,
        "context-specific affordances": uses,
        "H3DSG_obj_relabel": o.label,
        "obj_shown_in": [_THEIR_TYPES.get(room, room) for room in rooms],
        "attributes": {},
    }
