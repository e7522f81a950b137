"""Finding a thing, seen or not, a room, or a place for a task."""

from collections.abc import Callable, Collection
from functools import partial

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.graph import GraphData
from roomgraph.core.lazy import lazy
from roomgraph.core.scene import Id, Vec3
from roomgraph.models.model import Model
from roomgraph.query.names import NameFinder
from roomgraph.query.places import Place, in_walking_order, without
from roomgraph.query.requests import Requests

LONGEST_QUERY = 500
SKIPPED_AMONG, WALKED_AMONG = 500, 15
"""With `skip`, at least so many places are ranked, and with `start`, so many are put in order."""


class Finder:
    """Answers queries about one graph."""

    def __init__(self, graph: GraphData, model: Model) -> None:
        self.names = NameFinder(graph, model)
        self.requests = Requests(self.names)

    def find(
        self, query: str, top: int, skip: Collection[Id] = (), distance: Callable[[Vec3], float] | None = None
    ) -> list[Place]:
        if top < 1 or len(query) > LONGEST_QUERY:
            raise RoomgraphError(f"`top=` must be at least 1, and a query at most {LONGEST_QUERY} characters")
        if not self.names.graph.objects:
            return []
        count = max(top + len(skip), SKIPPED_AMONG) if skip else top
        places = None if self.names.is_a_name(query) else self.requests.find(query, count, distance)
        places = self.names.find(query, count) if places is None else places
        if not skip:
            return places[:top]
        self._check(skip)
        return (without(places, skip) or without(self.requests.elsewhere(query, count), skip))[:top]

    def _check(self, skip: Collection[Id]) -> None:
        if unknown := [id for id in skip if str(id) not in self._ids]:
            raise RoomgraphError(f"`skip=` has {unknown[0]!r:.60}, which is no object's, region's or room's id")

    @lazy
    def _ids(self) -> set[str]:
        graph = self.names.graph
        return {str(node.id) for nodes in (graph.objects, graph.regions, graph.rooms) for node in nodes}

    def tour(
        self, query: str, top: int, skip: Collection[Id], start: Vec3, walk: Callable[[Vec3, Vec3], float]
    ) -> list[Place]:
        """`walk` gives the length of the way between two positions."""
        return in_walking_order(
            self.find(query, top if top < 1 else max(top, WALKED_AMONG), skip, partial(walk, start)), start, walk, top
        )
