"""The scene graph as data: building → room → region → object."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, Self, overload

import msgspec
from msgspec import Struct, structs

from roomgraph.core import files
from roomgraph.core.edits import Edit, keyed
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.lazy import lazy
from roomgraph.core.nodes import ModelRecord, Node, Object, Passage, Region, Room, Structure
from roomgraph.core.occupancy import Occupancy
from roomgraph.core.scene import IDENTITY, Id, Skipped, Transform, check_box, check_finite, check_unique

FORMAT, VERSION = "roomgraph", 2


def _from_version_1(data: files.Document) -> files.Document:
    """Version 2 only adds fields. Version 1 recorded no model, and knew which rooms connect but not where."""
    return data | {"model": None, "passages": []}


class GraphData(Struct, frozen=True, kw_only=True, dict=True):
    """The fields of `roomgraph.SceneGraph`, which describes them, and the methods that need no model."""

    format: str = FORMAT
    version: int = VERSION
    id: Id
    model: ModelRecord | None = None
    transform: Transform = IDENTITY
    rooms: tuple[Room, ...]
    passages: tuple[Passage, ...] = ()
    regions: tuple[Region, ...]
    objects: tuple[Object, ...]
    structure: tuple[Structure, ...] = ()
    occupancy: Occupancy | None = None
    skipped: tuple[Skipped, ...] = ()
    unknown_labels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    issued: tuple[int, int] = (0, 0)

    def __iter__(self) -> Iterator[Room]:
        return iter(self.rooms)

    def room(self, id: Id) -> Room:
        """The room with this id. Raises `RoomgraphError` if there is none."""
        return self._node(Room, id)

    def region(self, id: str) -> Region:
        """The region with this id. Raises `RoomgraphError` if there is none."""
        return self._node(Region, id)

    def object(self, id: Id) -> Object:
        """The object with this id. Raises `RoomgraphError` if there is none."""
        return self._node(Object, id)

    @overload
    def parent(self, node: Object) -> Region: ...
    @overload
    def parent(self, node: Region) -> Room: ...
    @overload
    def parent(self, node: Room) -> Self: ...
    def parent(self, node: Node) -> "Region | Room | Self":
        """An object's region, a region's room, or for a room the graph itself."""
        if isinstance(node, Object):
            return self.region(node.region)
        return self.room(node.room) if isinstance(node, Region) else self

    @overload
    def children(self, node: Room) -> tuple[Region, ...]: ...
    @overload
    def children(self, node: Region | Object) -> tuple[Object, ...]: ...
    @overload
    def children(self, node: "GraphData") -> tuple[Room, ...]: ...
    def children(self, node: "Node | GraphData") -> tuple[Node, ...]:
        """The graph's rooms, a room's regions, or a region's objects. An object has none."""
        return self.rooms if isinstance(node, GraphData) else tuple(self._children.get((type(node), node.id), ()))

    def room_of(self, node: Object) -> Room:
        """The room that an object is in."""
        return self.parent(self.parent(node))

    def objects_in(self, room: Room) -> tuple[Object, ...]:
        """The objects of all the room's regions."""
        return tuple(o for region in self.children(room) for o in self.children(region))

    def passages_of(self, room: Room) -> tuple[Passage, ...]:
        """The ways into and out of a room."""
        return tuple(self._passages.get(room.id, ()))

    def holder(self, node: Object) -> Object | None:
        """The object that it is on or in, or None."""
        return None if node.holder is None else self.object(node.holder)

    @property
    def floors(self) -> list[int]:
        """The numbers of the storeys that have rooms, from the lowest."""
        return sorted({room.floor for room in self.rooms})

    @property
    def corrected(self) -> bool:
        """Whether a person has corrected it."""
        return bool(self.corrections)

    def to_json(self) -> bytes:
        """The graph as one line of JSON."""
        return msgspec.json.encode(self) + b"\n"

    def to_dict(self) -> dict[str, Any]:
        """The graph as plain dictionaries and lists, the same as its file."""
        return msgspec.json.decode(self.to_json())

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The graph that `to_dict` gave, in this release or an earlier one.

        Raises:
            RoomgraphError: if it is not a graph, is damaged, or has a newer format version.
        """
        graph = files.convert(files.upgrade(data, FORMAT, [_from_version_1]), cls)
        with blaming("the graph is damaged"):
            graph.check()
        return graph

    def check(self) -> None:
        """Raise `RoomgraphError` unless each id is used once, each one referred to exists, and positions are finite."""
        check_unique([room.id for room in self.rooms], "rooms")
        check_unique([region.id for region in self.regions], "regions")
        check_unique([o.id for o in self.objects + self.structure] + [o.id for o in self.skipped], "objects")
        for kind, parent in self._children:
            if (kind, parent) not in self._nodes:
                raise RoomgraphError(f"the {kind.__name__.lower()} {parent!r} is missing, but is named as a parent")
        for room in self.rooms:
            for point in (room.center, *room.outline):
                check_finite(room.id, "position", point)
            for other in room.connections:
                self.room(other)
        for passage in self.passages:
            check_finite(passage.rooms, "position", passage.position)
            for end in passage.rooms:
                self.room(end)
        for region in self.regions:
            check_finite(region.id, "centroid", region.centroid)
        for o in self.objects:
            self.holder(o)
        for box in self.objects + self.structure:
            check_box(box)
        if self.occupancy:
            self.occupancy.cells()
        for row in self.transform:
            check_finite(self.id, "transform", row)

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields replaced, as in `graph.replace(id="home")`."""
        return type(self)(**structs.asdict(self) | changes)._having_seen(self.corrections_seen)

    def _having_seen(self, corrections: frozenset[str]) -> Self:
        """The graph itself, which may now be saved over one that has these."""
        self.__dict__["_earlier_corrections"] = corrections
        return self

    @lazy
    def corrections(self) -> tuple[Edit, ...]:
        """Its edits. A graph of version 1 has none, and only marks what was corrected, so they are made from that."""
        if self.edits:
            return self.edits
        edits = []
        for region in self.regions:
            members = tuple(o.id for o in self.children(region))
            moved = tuple(o.id for o in self.children(region) if o.corrected)
            if moved == members and moved:
                others = tuple(o.id for o in self.objects_in(self.parent(region)) if o.region != region.id)
                text, room_id = region.affordance, region.room
                edits.append(Edit(kind="move", objects=moved, text=text, region=region.id, room=room_id, beside=others))
            elif moved:
                stayed = tuple(o.id for o in self.children(region) if not o.corrected)
                edits.append(Edit(kind="move", objects=moved, region=region.id, beside=stayed))
            if region.corrected:
                edits.append(Edit(kind="affordance", text=region.affordance, region=region.id, beside=members))
        for room in self.rooms:
            if room.corrected:
                members = tuple(o.id for o in self.objects_in(room))
                edits.append(Edit(kind="room type", text=room.type, room=room.id, beside=members, position=room.center))
        return tuple(map(keyed, edits))

    @lazy
    def corrections_seen(self) -> frozenset[str]:
        """The keys of its own, and of those of the graphs that it was made from, which saving it may therefore drop."""
        return frozenset(edit.key for edit in self.corrections) | self.__dict__.get("_earlier_corrections", frozenset())

    def __repr__(self) -> str:
        counts = f"{len(self.rooms)} rooms, {len(self.regions)} regions, {len(self.objects)} objects"
        return f"<SceneGraph {self.id!r}: {counts}>"

    def _node(self, kind: type, id: Id) -> Any:
        if (kind, id) not in self._nodes:
            raise RoomgraphError(f"there is no {kind.__name__.lower()} with the id {id!r}")
        return self._nodes[kind, id]

    @lazy
    def _nodes(self) -> dict[tuple[type, Id], Node]:
        nodes: list[Node] = [*self.rooms, *self.regions, *self.objects]
        return {(type(node), node.id): node for node in nodes}

    @lazy
    def _passages(self) -> dict[Id, list[Passage]]:
        passages = defaultdict(list)
        for passage in self.passages:
            for end in passage.rooms:
                passages[end].append(passage)
        return passages

    @lazy
    def _children(self) -> dict[tuple[type, Id], list[Node]]:
        children: dict[tuple[type, Id], list[Node]] = defaultdict(list)
        for region in self.regions:
            children[Room, region.room].append(region)
        for o in self.objects:
            children[Region, o.region].append(o)
        return children
