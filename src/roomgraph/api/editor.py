"""Correcting a graph. Each operation gives a new, valid graph, and adds to its `edits`."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from msgspec import structs

from roomgraph.api.graph import SceneGraph
from roomgraph.core import limits
from roomgraph.core.edits import Edit, keyed
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.files import StrPath
from roomgraph.core.nodes import Object, Region, Room
from roomgraph.core.scene import Id
from roomgraph.core.text import counted
from roomgraph.editing.rebuild import Carried, carry, follow_objects, with_edits


class _Step(NamedTuple):
    words: str
    edits: tuple[Edit, ...]
    before: SceneGraph


class Editor:
    """A graph under correction, with undo and redo. An operation that raises `RoomgraphError` changes nothing.

    Args:
        graph: the graph to start from, which itself never changes.

    Attributes:
        graph: the present state.
    """

    def __init__(self, graph: SceneGraph) -> None:
        self.graph = graph
        self._done: list[_Step] = []
        self._undone: list[_Step] = []

    def set_room_type(self, room: Id, type: str) -> None:
        """Say what kind of room it is. Setting the type that it has confirms it.

        Args:
            room: the room's id.
            type: any text, such as "guest room".

        Raises:
            RoomgraphError: if there is no such room, or the type is empty.
        """
        edit = self._about_room(Edit(kind="room type", text=_text(type, "a type")), self.graph.room(room))
        self._do(f"made {room} a {edit.text}", edit)

    def rename_room(self, id: Id, name: str) -> None:
        """Give a room a name, apart from its type. `find` then knows it by that too.

        Args:
            id: the room's id.
            name: any text, such as "Ana's room".

        Raises:
            RoomgraphError: if there is no such room, or the name is empty.
        """
        edit = self._about_room(Edit(kind="room name", text=_text(name, "a name")), self.graph.room(id))
        self._do(f'named {id} "{edit.text}"', edit)

    def merge_rooms(self, a: Id, b: Id) -> None:
        """Make two rooms one. It has the id, the type and the name of the first, and the regions of both.

        Args:
            a: the id of the room that stays.
            b: that of the room that goes.

        Raises:
            RoomgraphError: if an id is unknown, or they are one room, or on two floors.
        """
        kept, other = self.graph.room(a), self.graph.room(b)
        if kept is other:
            raise RoomgraphError("choose two different rooms to merge")
        if kept.floor != other.floor:
            raise RoomgraphError(f"{a} and {b} are on different floors; move the objects to the right room")
        edit = self._about_room(Edit(kind="merge", objects=_ids(self.graph.objects_in(other))), kept)
        self._do(f"merged {b} into {a}", structs.replace(edit, position=other.center, was=other.id))

    def split_room(self, object_ids: Iterable[Id]) -> Id:
        """Make some of a room's objects a room of their own, and give its id. The model says what type it is.

        Args:
            object_ids: their ids.

        Raises:
            RoomgraphError: if an id is unknown, or the objects are of several rooms, or are all or none of one's.
        """
        members = self._objects(object_ids)
        room, leaving = self.graph.room_of(members[0]), set(_ids(members))
        staying = [o for o in self.graph.objects_in(room) if o.id not in leaving]
        if any(self.graph.room_of(o) is not room for o in members):
            raise RoomgraphError("the objects are in several rooms; split one room at a time")
        if not staying:
            raise RoomgraphError(f"those are all the objects of {room.id}, so there is nothing to split them from")
        edit = Edit(kind="split", objects=_ids(members), beside=_ids(staying), was=room.id)
        self._do(f"split {_some(members)} off {room.id}", edit)
        return self.graph.room_of(self.graph.object(members[0].id)).id

    def set_affordance(self, region: str, affordance: str) -> None:
        """Say what a region is for.

        Args:
            region: the region's id.
            affordance: any text, such as "for reading".

        Raises:
            RoomgraphError: if there is no such region, or the affordance is empty.
        """
        members, text = _ids(self.graph.children(self.graph.region(region))), _text(affordance, "an affordance")
        self._do(f'made {region} "{text}"', Edit(kind="affordance", text=text, region=region, beside=members))

    def move_to_region(self, objects: Iterable[Id], region: str) -> None:
        """Move objects into a region of any room. A region that is emptied goes, and so does such a room without walls.

        Args:
            objects: their ids.
            region: the region's id.

        Raises:
            RoomgraphError: if an id is unknown, or there are no objects.
        """
        members, there = self._objects(objects), _ids(self.graph.children(self.graph.region(region)))
        edit = Edit(kind="move", objects=_ids(members), region=region, beside=there)
        self._do(f"moved {_some(members)} to {region}", edit)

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
        edit = Edit(kind="move", objects=_ids(members), text=_text(affordance, "an affordance"))
        self._do(f'made a region "{edit.text}" of {_some(members)}', self._about_room(edit, home))
        return self.graph.object(members[0].id).region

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
        edits = []
        for region in dict.fromkeys(map(self.graph.parent, members)):
            own = _ids(o for o in members if o.region == region.id)
            edits.append(self._about_room(Edit(kind="move", objects=own, text=region.affordance), home))
        if edits:
            self._do(f"moved {_some(members)} to {room}", *edits)

    def relabel(self, object_id: Id, label: str) -> None:
        """Say what an object is. Its `thing` and its affordances follow.

        Args:
            object_id: its id.
            label: any text, such as "armchair".

        Raises:
            RoomgraphError: if there is no such object, or the label is empty or names a wall, a floor or a ceiling.
        """
        o, text = self.graph.object(object_id), _text(label, "a label")
        if self.graph._model.vocabulary.read(text).kind != "object":
            raise RoomgraphError(f"{text!r} names no object of a room; remove the object if it is not one")
        edit = Edit(kind="relabel", objects=(o.id,), text=text, was=o.thing or o.label)
        self._do(f'relabelled {_some([o])} "{text}"', edit)

    def remove(self, object_ids: Iterable[Id]) -> None:
        """Take out objects that are not really there. They go to the graph's `skipped`.

        Args:
            object_ids: their ids.

        Raises:
            RoomgraphError: if an id is unknown, or there are no objects.
        """
        members = self._objects(object_ids)
        self._do(f"removed {_some(members)}", Edit(kind="remove", objects=_ids(members)))

    @property
    def to_undo(self) -> str | None:
        """What `undo` would take back, in words: "merged room_2 into room_1"."""
        return self._done[-1].words if self._done else None

    @property
    def to_redo(self) -> str | None:
        """What `redo` would do again, in words."""
        return self._undone[-1].words if self._undone else None

    def undo(self) -> bool:
        """Take back the last operation. Gives False if there was none."""
        if not self._done:
            return False
        self._undone.append(self._done.pop())
        self.graph = self.graph.replace(**structs.asdict(self._undone[-1].before))  # it has seen what it takes back
        return True

    def redo(self) -> bool:
        """Do again what `undo` took back last. Gives False if there is none, as after another operation."""
        if not self._undone:
            return False
        words, edits, _ = self._undone.pop()
        self._apply(words, edits)
        return True

    def rebase(self, graph: SceneGraph, saved: Collection[str] = ()) -> None:
        """Go on from a newer graph of the place. The operations that it lacks are done again on it.

        Args:
            graph: such as a mapper's latest, or what another program has saved.
            saved: the keys of the edits that were saved before. If it lacks one of those, that was taken back.
        """
        known = {*saved, *(edit.key for edit in graph.corrections)}
        steps = [step for step in self._done if any(edit.key not in known for edit in step.edits)]
        earlier, self.graph, self._done = self.graph, graph, []
        if steps or self._undone:
            carried = self._carried_from(earlier)
            self._undone = [step._replace(edits=tuple(carry(e, carried) for e in step.edits)) for step in self._undone]
            for words, edits, _ in steps:
                self._apply(words, [carry(edit, carried) for edit in edits if edit.key not in known])

    def restore(self, graph: SceneGraph, saved: Collection[str] = ()) -> None:
        """Take over the corrections of another graph of the place, as one operation.

        Args:
            graph: such as an earlier editor's.
            saved: as for `rebase`.
        """
        own, words = [edit.key for edit in self.graph.corrections], "brought back earlier corrections"
        edits = [edit for edit in graph.corrections if edit.key not in {*saved, *own}]
        if own == list(saved) and not set(own) <= {edit.key for edit in graph.corrections}:  # it had undone some
            self._done.append(_Step(words, tuple(edits), self.graph))
            self.graph = self.graph.replace(**structs.asdict(graph))
        elif edits:
            carried = self._carried_from(graph)
            self._apply(words, [carry(edit, carried) for edit in edits])

    def least_confident(self) -> list[Room | Region]:
        """The rooms and regions that are not yet corrected, in the order in which to check them."""
        nodes: list[Room | Region] = [*self.graph.rooms, *self.graph.regions]
        return sorted((node for node in nodes if not node.corrected), key=lambda node: node.confidence)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Save the present state, as `SceneGraph.save` does."""
        self.graph.save(path, force=force)

    def _carried_from(self, earlier: SceneGraph) -> Carried:
        objects = self.graph.objects
        return follow_objects(earlier, objects, [o.thing or o.label for o in objects], self.graph._model)

    def _do(self, words: str, *edits: Edit) -> None:
        last = self.graph.corrections[-1].key if self.graph.corrections else ""
        self._apply(words, [keyed(edit, last) for edit in edits])
        self._undone.clear()

    def _apply(self, words: str, edits: Sequence[Edit]) -> None:
        data, _ = with_edits(self.graph, edits, lambda: self.graph._model)
        data.check()
        self._done.append(_Step(words, data.edits[len(self.graph.corrections) :], self.graph))
        self.graph = self.graph.replace(**structs.asdict(data))

    def _about_room(self, edit: Edit, room: Room) -> Edit:
        """With what finds the room again. The edit's own objects may move away, and don't count."""
        own = set(edit.objects)
        others = tuple(o.id for o in self.graph.objects_in(room) if o.id not in own)
        return structs.replace(edit, room=room.id, beside=others, position=room.center)

    def _objects(self, ids: Iterable[Id]) -> list[Object]:
        ids = [ids] if isinstance(ids, str | int) else ids
        objects = [self.graph.object(id) for id in dict.fromkeys(ids)]
        if not objects:
            raise RoomgraphError("choose at least one object")
        return objects


def _ids(objects: Iterable[Object]) -> tuple[Id, ...]:
    return tuple(o.id for o in objects)


def _some(objects: Sequence[Object]) -> str:
    return f"the {objects[0].label} [{objects[0].id}]" if len(objects) == 1 else counted(len(objects), "object")


def _text(text: str, what: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise RoomgraphError(f"{what} can't be empty")
    limits.check(len(text), limits.LABEL_CHARACTERS, f"characters in {what}")
    return text.strip().encode(errors="replace").decode()
