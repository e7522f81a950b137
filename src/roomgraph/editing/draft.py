"""A graph that can be changed in place, so that a change costs what it touches and not the whole building."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

from msgspec import structs

from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Object, Region, Structure
from roomgraph.core.scene import Id, Skipped, id_order
from roomgraph.geometry.boxes import centroid_of
from roomgraph.pipeline.identity import issuer_after

Leaf = TypeVar("Leaf", Object, Structure, Skipped)


class ById(Generic[Leaf]):
    """Nodes that stay sorted by id."""

    def __init__(self, nodes: Iterable[Leaf]) -> None:
        self.in_order: list[Leaf] = sorted(nodes, key=lambda node: id_order(node.id))
        self._keys = [id_order(node.id) for node in self.in_order]
        self._nodes: dict[Id, Leaf] = {node.id: node for node in self.in_order}

    def __contains__(self, id: Id) -> bool:
        return id in self._nodes

    def __getitem__(self, id: Id) -> Leaf:
        return self._nodes[id]

    def __iter__(self) -> Iterator[Leaf]:
        return iter(self.in_order)

    def get(self, id: Id) -> Leaf | None:
        return self._nodes.get(id)

    def among(self, ids: Iterable[Id]) -> list[Leaf]:
        """Those of the ids that it has."""
        return [self._nodes[id] for id in ids if id in self._nodes]

    def put(self, node: Leaf) -> None:
        row = bisect_left(self._keys, id_order(node.id))
        if node.id in self._nodes:
            self.in_order[row] = node
        else:
            self.in_order.insert(row, node)
            self._keys.insert(row, id_order(node.id))
        self._nodes[node.id] = node

    def discard(self, id: Id) -> None:
        if self._nodes.pop(id, None):
            row = bisect_left(self._keys, id_order(id))
            del self.in_order[row], self._keys[row]


class Draft:
    """Objects and regions are changed through its methods, which keep the tables of children. The rest is plain."""

    def __init__(self, graph: GraphData) -> None:
        self.start = GraphData(**structs.asdict(graph))
        self.rooms = {room.id: room for room in graph.rooms}
        self.regions: dict[str, Region] = {}
        self.objects, self.structure, self.skipped = ById(graph.objects), ById(graph.structure), ById(graph.skipped)
        self.passages = list(graph.passages)
        self.issuer = issuer_after(graph)
        # Dictionaries serve as ordered sets.
        self._regions_in: dict[Id, dict[str, None]] = defaultdict(dict)
        self._members: dict[str, dict[Id, None]] = defaultdict(dict)
        for region in graph.regions:
            self.put_region(region)
        for o in graph.objects:
            self._members[o.region][o.id] = None

    def graph(self, **changes: Any) -> GraphData:
        """As it now is, with any other fields replaced."""
        return structs.replace(
            self.start,
            rooms=tuple(self.rooms.values()),
            passages=tuple(self.passages),
            regions=tuple(self.regions.values()),
            objects=tuple(self.objects.in_order),
            structure=tuple(self.structure.in_order),
            skipped=tuple(self.skipped.in_order),
            issued=self.issuer.issued,
            **changes,
        )

    def room_of(self, o: Object) -> Id:
        return self.regions[o.region].room

    def members(self, region: str) -> list[Object]:
        return self.objects.among(self._members.get(region, ()))

    def regions_in(self, room: Id) -> list[Region]:
        return [self.regions[id] for id in self._regions_in.get(room, ())]

    def objects_in(self, room: Id) -> list[Object]:
        return [o for region in self._regions_in.get(room, ()) for o in self.members(region)]

    def put_region(self, region: Region) -> None:
        old = self.regions.get(region.id)
        if old and old.room != region.room:
            del self._regions_in[old.room][region.id]
        self.regions[region.id] = region
        self._regions_in[region.room][region.id] = None

    def put_objects(self, objects: Iterable[Object]) -> None:
        """New ones, or in place of those with their ids. Their regions must exist."""
        changed = set()
        for o in objects:
            if o.id in self.objects and self.objects[o.id].region != o.region:
                changed.add(self._leave(o.id))
            self.objects.put(o)
            self._members[o.region][o.id] = None
            changed.add(o.region)
        self._recentre(changed)

    def drop_objects(self, ids: Iterable[Id]) -> None:
        changed = set()
        for o in self.objects.among(ids):
            changed.add(self._leave(o.id))
            self.objects.discard(o.id)
        self._recentre(changed)

    def drop_room(self, room: Id) -> None:
        """One that has no regions left."""
        del self.rooms[room]
        self._regions_in.pop(room, None)

    def _leave(self, id: Id) -> str:
        region = self.objects[id].region
        del self._members[region][id]
        return region

    def _recentre(self, regions: Iterable[str]) -> None:
        """A region that has lost its last object goes."""
        for id in regions:
            members = self.members(id)
            if members:
                self.regions[id] = structs.replace(self.regions[id], centroid=centroid_of(members))
            else:
                del self._regions_in[self.regions.pop(id).room][id], self._members[id]
