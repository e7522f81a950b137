"""What the page may ask for. Each request names the very nodes that it is about, so a tab's selection is its own."""

from collections.abc import Iterable
from typing import Any, Literal, TypeVar

from msgspec import Struct

from roomgraph.api.editor import Editor
from roomgraph.api.graph import SceneGraph
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.nodes import Object, Region, Room

Kind = Literal[
    "type", "name", "merge", "affordance", "relabel", "to region", "to room", "to new region", "split", "remove"
]
Found = TypeVar("Found", Room, Region, Object)


class Action(Struct):
    kind: Kind | Literal["undo", "redo", "save"]
    node: str = ""
    """The room or the region that it is about, or that the objects go to."""
    objects: list[str] = []
    text: str = ""
    """What was typed, or a second room. For undo and redo, what the page said that they would do."""


def perform(action: Action, editor: Editor) -> str:
    """Gives what to tell the user. An action that would do nothing raises the reason."""
    if action.kind in ("undo", "redo"):
        return _step(action, editor)
    graph, text = editor.graph, action.text.strip()
    by_id = {str(o.id): o for o in graph.objects}
    objects = [_node(id, [by_id[id]] if id in by_id else []) for id in action.objects]
    ids = [o.id for o in objects]
    match action.kind:
        case "type":
            room = _node(action.node, graph.rooms)
            _unless(room.corrected and room.type == text, f"it is already a {text}")
            editor.set_room_type(room.id, text)
        case "name":
            room = _node(action.node, graph.rooms)
            _unless(room.name == text, "that is its name already")
            editor.rename_room(room.id, text)
        case "merge":
            editor.merge_rooms(_node(action.node, graph.rooms).id, _node(action.text, graph.rooms).id)
        case "affordance":
            region = _node(action.node, graph.regions)
            _unless(region.corrected and region.affordance == text, "that is what it is for already")
            editor.set_affordance(region.id, text)
        case "relabel":
            _unless(len(objects) != 1, "one object is relabelled at a time")
            _unless(objects[0].label == text, "that is its label already")
            editor.relabel(ids[0], text)
        case "to region":
            region = _node(action.node, graph.regions)
            _unless(all(o.region == region.id for o in objects), "what you picked is in that region already")
            editor.move_to_region(ids, region.id)
        case "to room":
            room = _node(action.node, graph.rooms)
            _unless(all(graph.room_of(o) is room for o in objects), "what you picked is in that room already")
            editor.move_to_room(ids, room.id)
        case "to new region":
            editor.move_to_new_region(ids, text)
        case "split":
            editor.split_room(ids)
        case "remove":
            editor.remove(ids)
    return f"You {editor.to_undo}."


def _step(action: Action, editor: Editor) -> str:
    words = editor.to_undo if action.kind == "undo" else editor.to_redo
    _unless(words is None, f"there is nothing to {action.kind}")
    _unless(words != action.text, f"another tab has changed the graph, and this would now {action.kind}: {words}")
    editor.undo() if action.kind == "undo" else editor.redo()
    return f"{'Undone' if action.kind == 'undo' else 'Done again'}: {words}."


def _unless(is_needless: bool, reason: str) -> None:
    if is_needless:
        raise RoomgraphError(reason)


def _node(id: str, among: Iterable[Found]) -> Found:
    for node in among:
        if str(node.id) == id:
            return node
    raise RoomgraphError(f"{id} is no longer in the graph" if id else "choose where first")


class Search(Struct):
    query: str


def search(request: Search, graph: SceneGraph) -> list[dict[str, Any]]:
    places = graph.find(request.query)
    return [{"object": str(p.object), "score": p.score, "seen": p.seen, "reason": p.reason} for p in places]


class Trip(Struct):
    room: str
    object: str


def route(request: Trip, graph: SceneGraph) -> dict[str, Any]:
    """From the middle of a room, or if furniture fills that, from one of its ways out."""
    room, goal = _node(request.room, graph.rooms), _node(request.object, graph.objects)
    trouble = RoomgraphError(f"it is not known where {room.id} is")
    for start in filter(None, [room.center, *(way.position for way in graph.passages_of(room))]):
        try:
            way = graph.route(start, goal.id)
        except RoomgraphError as error:
            trouble = error
        else:
            facts = {"length": way.length, "checked": way.checked, "rooms": list(map(str, way.rooms))}
            return {"waypoints": way.waypoints} | facts
    raise trouble
