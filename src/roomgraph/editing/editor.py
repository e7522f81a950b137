"""Correcting a graph. Each operation gives a new, valid graph, in which what changed is marked `corrected`."""

from collections.abc import Iterable
from itertools import count, islice

from msgspec import structs

from roomgraph.api.graph import SceneGraph
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.files import StrPath
from roomgraph.core.nodes import Object, Region, Room
from roomgraph.core.scene import Id
from roomgraph.editing.moves import moved


class Editor:
    """A graph under correction, with undo. An operation that raises `RoomgraphError` changes nothing.

    Args:
        graph: the graph to start from, which itself never changes.

    Attributes:
        graph: the present state.
    """

    def __init__(self, graph: SceneGraph) -> None:
        self.graph = graph
        self._history: list[SceneGraph] = []

    def set_room_type(self, room: Id, type: str) -> None:
        """Say what kind of room it is. Setting the type that it has confirms it.

        Args:
            room: the room's id.
            type: any text, such as "guest room".

        Raises:
            RoomgraphError: if there is no such room, or the type is empty.
        """
        old = self.graph.room(room)
        new = structs.replace(old, type=_name(type), confidence=1.0, alternatives=(), corrected=True)
        self._commit(self.graph.replace(rooms=tuple(new if r is old else r for r in self.graph.rooms)))

    def set_affordance(self, region: str, affordance: str) -> None:
        """Say what a region is for.

        Args:
            region: the region's id.
            affordance: any text, such as "for reading".

        Raises:
            RoomgraphError: if there is no such region, or the affordance is empty.
        """
        old = self.graph.region(region)
        new = structs.replace(old, affordance=_name(affordance), confidence=1.0, corrected=True)
        self._commit(self.graph.replace(regions=tuple(new if r is old else r for r in self.graph.regions)))

    def move_to_region(self, objects: Iterable[Id], region: str) -> None:
        """Move objects into a region of any room. A region that loses its last object goes.

        Args:
            objects: their ids.
            region: the region's id.

        Raises:
            RoomgraphError: if an id is unknown, or there are no objects.
        """
        target = self.graph.region(region)
        self._commit(moved(self.graph, {o.id: target for o in self._objects(objects)}))

    def move_to_new_region(self, objects: Iterable[Id], affordance: str, room: Id | None = None) -> str:
        """Make a region of some objects, and give its id.

        Args:
            objects: their ids.
            affordance: what the region is for.
            room: the id of its room; by default the first object's.

        Raises:
            RoomgraphError: if an id is unknown, there are no objects, or the affordance is empty.
        """
        members = self._objects(objects)
        home = self.graph.room_of(members[0]) if room is None else self.graph.room(room)
        region = Region(self._free_ids(home, 1)[0], home.id, _name(affordance), 1.0, (0, 0, 0), corrected=True)
        self._commit(moved(self.graph, {o.id: region for o in members}))
        return region.id

    def move_to_room(self, objects: Iterable[Id], room: Id) -> None:
        """Move objects into new regions of another room, where they keep their grouping and their affordances.

        Args:
            objects: their ids.
            room: the room's id.

        Raises:
            RoomgraphError: if an id is unknown, or there are no objects.
        """
        home = self.graph.room(room)
        members = [o for o in self._objects(objects) if self.graph.room_of(o) is not home]
        origins = list(dict.fromkeys(o.region for o in members))
        copies = {
            old: structs.replace(self.graph.region(old), id=new, room=home.id, corrected=True)
            for old, new in zip(origins, self._free_ids(home, len(origins)), strict=True)
        }
        if members:
            self._commit(moved(self.graph, {o.id: copies[o.region] for o in members}))

    def undo(self) -> bool:
        """Take back the last operation. Gives False if there was none."""
        if not self._history:
            return False
        self.graph = self.graph.replace(**structs.asdict(self._history.pop()))  # it has seen what it takes back
        return True

    def least_confident(self) -> list[Room | Region]:
        """The rooms and regions that are not yet corrected, in the order in which to check them."""
        nodes: list[Room | Region] = [*self.graph.rooms, *self.graph.regions]
        return sorted((node for node in nodes if not node.corrected), key=lambda node: node.confidence)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Save the present state, as `SceneGraph.save` does."""
        self.graph.save(path, force=force)

    def _commit(self, graph: SceneGraph) -> None:
        graph.check()
        self._history.append(self.graph)
        self.graph = graph

    def _objects(self, ids: Iterable[Id]) -> list[Object]:
        objects = [self.graph.object(id) for id in dict.fromkeys(ids)]
        if not objects:
            raise RoomgraphError("choose at least one object to move")
        return objects

    def _free_ids(self, room: Room, number: int) -> list[str]:
        used = {region.id for region in self.graph.regions}
        ids = (f"{room.id}/{n}" for n in count(len(self.graph.children(room)) + 1))
        return list(islice((id for id in ids if id not in used), number))


def _name(text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise RoomgraphError("a type or an affordance can't be empty")
    return text.strip()
