"""The object that words mean as the goal of a route."""

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Object
from roomgraph.query.prompt import Find


def goal_of(words: str, graph: GraphData, find: Find) -> tuple[Object, list[str]]:
    """The object with this id, or else the best place for the words. A guess comes with a note that says so."""
    if o := next((o for o in graph.objects if str(o.id) == words), None):
        return o, []
    places = find(words, 1)
    if not places:
        raise RoomgraphError(f"I don't know where to find {words!r}")
    return graph.object(places[0].object), [] if places[0].seen else [f"the goal is a guess: {places[0].reason}"]
