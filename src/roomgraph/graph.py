"""The scene graph: building → room → region → object. Each node stores its one parent."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, overload

import msgspec
from msgspec import Meta, Struct, structs

from roomgraph import files, knowledge
from roomgraph.errors import RoomgraphError, blaming
from roomgraph.files import StrPath
from roomgraph.scene import IDENTITY, Box, Id, Point, Transform, Vec3, check_finite, check_unique

if TYPE_CHECKING:
    import networkx

    from roomgraph.query.find import Finder, Place

FORMAT, VERSION = "roomgraph", 1
DOUBT = 0.6
"""Below this confidence a node is shown as unsure."""

Probability = Annotated[float, Meta(ge=0, le=1)]


class Alternative(Struct, frozen=True):
    type: str
    confidence: Probability


class Room(Struct, frozen=True):
    id: Id
    type: str
    confidence: Probability
    floor: int = 0
    alternatives: tuple[Alternative, ...] = ()
    """Other likely types, best first."""
    center: Vec3 | None = None
    outline: tuple[Point, ...] = ()
    """Its corners on the floor plan."""
    connections: tuple[Id, ...] = ()
    """The rooms that a door or an opening leads to."""
    corrected: bool = False


class Region(Struct, frozen=True):
    id: str
    room: Id
    affordance: str
    confidence: Probability
    centroid: Vec3
    corrected: bool = False

    @property
    def area(self) -> str:
        """The affordance as a place: "nightstand area" for "for convenience"."""
        return knowledge.area_name(self.affordance)


class Object(Box, frozen=True, omit_defaults=True, kw_only=True):
    region: str
    affordances: tuple[str, ...]
    common_rooms: tuple[str, ...]
    corrected: bool = False


class Structure(Box, frozen=True, omit_defaults=True):
    """A wall, a floor or a ceiling."""

    room: Id | None = None


class Skipped(Struct, frozen=True, omit_defaults=True, kw_only=True):
    id: Id
    label: str
    reason: str
    center: Vec3 | None = None


Node = Room | Region | Object


class SceneGraph(Struct, frozen=True, kw_only=True, dict=True):
    """The building. Iterating over it gives its rooms."""

    format: str = FORMAT
    version: int = VERSION
    id: Id
    transform: Transform = IDENTITY
    """Maps the source's coordinates to the graph's, which are metres with z up."""
    rooms: tuple[Room, ...]
    regions: tuple[Region, ...]
    objects: tuple[Object, ...]
    structure: tuple[Structure, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    unknown_labels: tuple[str, ...] = ()
    """Labels that the model could make nothing of."""
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Room]:
        return iter(self.rooms)

    def room(self, id: Id) -> Room:
        return self._node(Room, id)

    def region(self, id: str) -> Region:
        return self._node(Region, id)

    def object(self, id: Id) -> Object:
        return self._node(Object, id)

    @overload
    def parent(self, node: Object) -> Region: ...
    @overload
    def parent(self, node: Region) -> Room: ...
    @overload
    def parent(self, node: Room) -> "SceneGraph": ...
    def parent(self, node: Node) -> "Region | Room | SceneGraph":
        if isinstance(node, Object):
            return self.region(node.region)
        return self.room(node.room) if isinstance(node, Region) else self

    @overload
    def children(self, node: Room) -> tuple[Region, ...]: ...
    @overload
    def children(self, node: Region | Object) -> tuple[Object, ...]: ...
    @overload
    def children(self, node: "SceneGraph") -> tuple[Room, ...]: ...
    def children(self, node: "Node | SceneGraph") -> tuple[Node, ...]:
        return self.rooms if isinstance(node, SceneGraph) else tuple(self._children.get((type(node), node.id), ()))

    def room_of(self, node: Object) -> Room:
        return self.parent(self.parent(node))

    def objects_in(self, room: Room) -> tuple[Object, ...]:
        return tuple(o for region in self.children(room) for o in self.children(region))

    @property
    def floors(self) -> list[int]:
        return sorted({room.floor for room in self.rooms})

    @property
    def corrected(self) -> bool:
        return any(node.corrected for node in self._nodes.values())

    def find(self, query: str, top: int = 5) -> "list[Place]":
        """Where a thing is or would be, or where to do a task, best first. Empty if the words mean nothing to it."""
        return self._finder.find(query, top)

    def to_text(self, budget: int | None = None, question: str = "") -> str:
        """An outline for a language model, folded to fit `budget` tokens, with what bears on `question` kept open."""
        from roomgraph.query.text import outline

        return outline(self, budget, question)

    def to_networkx(self) -> "networkx.DiGraph":
        from roomgraph.export.nx import to_networkx

        return to_networkx(self)

    def to_json(self) -> bytes:
        """The graph on one line."""
        return msgspec.json.encode(self) + b"\n"

    def to_dict(self) -> dict[str, Any]:
        return msgspec.json.decode(self.to_json())

    def save(self, path: StrPath) -> None:
        """Write the graph whole, or leave the earlier file as it was."""
        files.write(path, self.to_json())

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "SceneGraph":
        files.check_format(data, FORMAT, VERSION)
        graph = files.convert(data, cls)
        with blaming("the graph is damaged"):
            graph.check()
        return graph

    def check(self) -> None:
        """Raise unless each id is used once, each parent exists, and each position is finite."""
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
        for region in self.regions:
            check_finite(region.id, "centroid", region.centroid)
        for row in self.transform:
            check_finite(self.id, "transform", row)

    def but(self, **changes: Any) -> "SceneGraph":
        """A copy with some fields replaced."""
        return SceneGraph(**structs.asdict(self) | changes)

    def __str__(self) -> str:
        from roomgraph.query.tree import tree

        return tree(self)

    def __repr__(self) -> str:
        counts = f"{len(self.rooms)} rooms, {len(self.regions)} regions, {len(self.objects)} objects"
        return f"<SceneGraph {self.id!r}: {counts}>"

    def _repr_png_(self) -> bytes | None:
        """In a notebook, the floor plan."""
        try:
            from roomgraph.view.plan import picture
        except RoomgraphError:  # without the `view` extra, the notebook shows the text
            return None
        return picture(self, "png")

    def _node(self, kind: type, id: Id) -> Any:
        if (kind, id) not in self._nodes:
            raise RoomgraphError(f"there is no {kind.__name__.lower()} with the id {id!r}")
        return self._nodes[kind, id]

    @cached_property
    def _nodes(self) -> dict[tuple[type, Id], Node]:
        nodes: list[Node] = [*self.rooms, *self.regions, *self.objects]
        return {(type(node), node.id): node for node in nodes}

    @cached_property
    def _children(self) -> dict[tuple[type, Id], list[Node]]:
        children: dict[tuple[type, Id], list[Node]] = defaultdict(list)
        for region in self.regions:
            children[Room, region.room].append(region)
        for o in self.objects:
            children[Region, o.region].append(o)
        return children

    @cached_property
    def _finder(self) -> "Finder":
        from roomgraph.query.find import Finder

        return Finder(self)


def is_graph(path: Path) -> bool:
    """Whether the file starts as a saved graph does."""
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as stream:
        return re.match(rb'.{0,3}\s*\{\s*"format"\s*:\s*"roomgraph"', stream.read(100)) is not None


def holds_corrections(path: Path) -> bool:
    """Whether a file of one graph or many has a corrected node."""
    if not path.is_file():
        return False
    with blaming(path), path.open("rb") as stream:
        pieces = chain([b""], iter(lambda: stream.read(2**20), b""))
        return any(re.search(rb'"corrected"\s*:\s*true', last[-100:] + piece) for last, piece in pairwise(pieces))


def load(path: StrPath) -> SceneGraph:
    """Open a saved graph."""
    with blaming(path):
        text = files.read_text(Path(path))
        if re.search(r"\}\s*\n\{\s*\"format\"", text):
            raise RoomgraphError("it holds a graph on each line; give one of them, or build into a folder/")
        return SceneGraph.from_dict(files.parse_json(text))
