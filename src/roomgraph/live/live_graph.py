"""A graph that follows its objects, and redoes only what they change.

A small shift moves the object's node. A small thing that comes or goes redoes its room's regions. Anything more builds
the rooms that it touches again, among their neighbours, and splices them in.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from msgspec import structs

from roomgraph.core.edits import Edit, as_removed
from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import DOUBT
from roomgraph.core.scene import Id, SceneData, SceneObject, Skipped
from roomgraph.editing.draft import Draft
from roomgraph.editing.rebuild import NEARBY, Carried, carry, corrected_scene, follow_objects, history_of, with_edits
from roomgraph.editing.rooms import shape_of
from roomgraph.fusion.inventory import Updates
from roomgraph.live.extents import Extents, extent_of_room, extents_of
from roomgraph.live.frame_watch import FrameWatch
from roomgraph.live.splicing import cut, splice_contents, splice_rooms
from roomgraph.live.storeys import Storeys
from roomgraph.models.model import Model
from roomgraph.pipeline.build import build_graph
from roomgraph.pipeline.config import Config
from roomgraph.vocabulary.labels import kind_of
from roomgraph.vocabulary.things import role


class LiveConfig(NamedTuple):
    """Lengths are metres."""

    nudge: float = 0.15
    """An object that is this near to where its room was last worked out, and as near in size, is only moved."""
    stale_share: float = 0.4
    """Once this share of a room's objects have changed, its borders and its type are worked out again."""
    overhang: float = 0.4
    """A new object that is this near to one room, and to no other, is put in it until then."""
    touching: float = 0.8
    """So are those of the rooms that lie this near to a change."""
    surroundings: int = 60
    """They are built among at least so many other objects,"""
    farthest: float = 15
    """of rooms no farther than this,"""
    wall_reach: float = 6
    """and with the walls this near."""


class LiveGraph:
    def __init__(
        self, graph: GraphData, objects: Iterable[SceneObject], model: Model, config: LiveConfig, watch: FrameWatch
    ) -> None:
        """`objects` are those that the graph was made from."""
        self.model, self.config, self.watch = model, config, watch
        watch.notes = graph.notes
        self.draft, self.edits = Draft(graph), list(graph.edits)
        self.current = {o.id: o for o in objects}
        self.placed = dict(self.current)  # each as it was when its room was last worked out
        self.unsettled = Counter[Id]()  # by room, the changes since its borders were
        self.rooms, self.walls = Extents(), Extents()
        self.storeys = Storeys(Config().storeys)
        self.unknown_labels = Counter(o.label for o in graph.objects if o.label in graph.unknown_labels)
        self.storeys.note(self.current.values())
        self._index(graph)

    def graph(self) -> GraphData:
        unknown = tuple(sorted(self.unknown_labels))
        return self.draft.graph(edits=tuple(self.edits), unknown_labels=unknown, notes=self.watch.notes)

    def update(self, updates: Updates, everything: bool = False) -> None:
        shifted, changed = [], []
        for id, state in updates.items():
            state = self._unless_left_out(state)
            if isinstance(state, SceneObject):
                self.current[id] = state
            else:
                self.current.pop(id, None)
            if isinstance(state, Skipped):
                self.draft.skipped.put(state)
            else:
                self.draft.skipped.discard(id)
            if id in self.current and id in self.placed and self._is_a_nudge(self.placed[id], self.current[id]):
                shifted.append(self.current[id])
            elif id in self.current or id in self.placed:
                changed.append(id)
        self._nudge(shifted)
        self.watch.look(self.current.values(), self.model)
        if self.storeys.note(self.current[id] for id in changed if id in self.current) or everything:
            self._redo_rooms(list(self.current | self.placed), list(self.draft.rooms))
        elif changed:
            self._redo(changed)

    def take_corrections(self, graph: GraphData, objects: Sequence[SceneObject]) -> None:
        """Work the whole graph out again from the `objects`, with another graph's corrections in place of its own."""
        carried = follow_objects(graph, objects, [o.read_as or o.label for o in objects], self.model)
        edits = [carry(edit, carried) for edit in graph.corrections]
        is_added_to = [edit.key for edit in edits[: len(self.edits)]] == [edit.key for edit in self.edits]
        if is_added_to:  # so that the rooms and regions that they make have their ids
            self.draft = Draft(with_edits(self.graph(), edits[len(self.edits) :], lambda: self.model)[0])
            edits = list(self.draft.start.edits)
            self.rooms, self.storeys = Extents(), Storeys(self.storeys.config)
            self._index(self.draft.start)
        self.edits, self.current, self.placed = edits, {}, {}
        self.update({o.id: o for o in objects}, everything=True)

    def _unless_left_out(self, state: SceneObject | Skipped | None) -> SceneObject | Skipped | None:
        if isinstance(state, Skipped):
            labels = [edit.text for edit in self.edits if edit.kind == "relabel" and state.id in edit.objects]
            return structs.replace(state, label=labels[-1]) if labels else state
        if state is None:
            return None
        o = state
        if any(edit.kind == "remove" and o.id in edit.objects for edit in self.edits):
            return as_removed(o)
        if kind_of(o.read_as or o.label) == "unlabelled":
            return Skipped(id=o.id, label=o.label, reason="unlabelled", center=o.center, size=o.size, yaw=o.yaw)
        return o

    def _is_a_nudge(self, old: SceneObject, new: SceneObject) -> bool:
        if (old.label, old.read_as, old.room, old.floor) != (new.label, new.read_as, new.room, new.floor):
            return False
        old_size, new_size = old.size or (0, 0, 0), new.size or (0, 0, 0)
        swing = abs((old.yaw or 0) - (new.yaw or 0)) * max(new_size[:2]) / 2
        return max(math.dist(old.center, new.center), math.dist(old_size, new_size) / 2, swing) < self.config.nudge

    def _nudge(self, objects: Sequence[SceneObject]) -> None:
        nodes = []
        for o in objects:
            box = {"center": o.center, "size": o.size, "yaw": o.yaw, "centroid": o.centroid, "score": o.score}
            if o.id in self.draft.objects:
                node = self.draft.objects[o.id]
                nodes.append(structs.replace(node, first_seen=o.first_seen, last_seen=o.last_seen, **box))
            elif o.id in self.draft.structure:
                self.draft.structure.put(structs.replace(self.draft.structure[o.id], **box))
        self.draft.put_objects(nodes)

    def _redo(self, changed: Sequence[Id]) -> None:
        self._release_the_moved(changed)
        by_room = self._within_rooms(changed)
        if by_room is None:
            return self._redo_rooms(changed, [])
        retyped = [room for room, ids in by_room.items() if not self._redo_regions(room, ids)]
        return self._redo_rooms([], retyped) if retyped else None

    def _redo_regions(self, id: Id, changed: Sequence[Id]) -> bool:
        """Gives whether the room's type still seems right."""
        self.unsettled[id] += len(changed)
        old, new = self._build([id], changed, Config(single_room=True, min_score=-math.inf))
        room, alone = self.draft.rooms[id], new.rooms[0]
        self._put_contents(old, structs.replace(new, regions=tuple(structs.replace(r, room=id) for r in new.regions)))
        if not room.bounded and room.center and alone.center:
            center = (*alone.center[:2], room.center[2])
            self.draft.rooms[id] = structs.replace(room, center=center, outline=alone.outline)
            self.rooms.put(id, extent_of_room(self.draft.rooms[id]))
        return alone.type == room.type or alone.confidence < DOUBT

    def _release_the_moved(self, changed: Sequence[Id]) -> None:
        moved = {id: id for id in changed if id in self.draft.objects and id in self.current and not self._stays(id)}
        if moved and self.edits:
            self.edits = [carry(edit, Carried({}, moved, ids_hold=True)) for edit in self.edits]

    def _stays(self, id: Id) -> bool:
        return id in self.current and math.dist(self.draft.objects[id].center, self.current[id].center) < NEARBY

    def _within_rooms(self, changed: Sequence[Id]) -> dict[Id, list[Id]] | None:
        """The changes by room, if they are few, and none is of a wall or a way."""
        by_room: dict[Id, list[Id]] = {}
        for id in changed:
            node, o = self.draft.objects.get(id), self.current.get(id)
            room = self.draft.room_of(node) if node and (not o or self._stays(id)) else self._room_around(o)
            was = self.placed.get(id)
            is_same = o and was and (o.label, o.room, o.floor) == (was.label, was.room, was.floor) and node
            if room is None or (node and room != self.draft.room_of(node)):
                return None
            if not is_same and (self._shapes_rooms(o) or self._shapes_rooms(was)):
                return None
            by_room.setdefault(room, []).append(id)
        for room, ids in by_room.items():
            if self.unsettled[room] + len(ids) > self.config.stale_share * len(self.draft.objects_in(room)):
                return None
        return by_room

    def _shapes_rooms(self, o: SceneObject | None) -> bool:
        if o is None:
            return False
        reading = self.model.vocabulary.read(o.read_as or o.label)
        is_a_way = reading.thing is not None and reading.thing.names[0] in role("door") | role("stairs")
        return reading.kind != "object" or is_a_way or o.room is not None

    def _room_around(self, o: SceneObject | None) -> Id | None:
        if o is None:
            return None
        point, near = shapely.Point(o.center[:2]), self.rooms.near(np.array([o.center * 2]), self.config.overhang)
        reach = {id: 0 if self.draft.rooms[id].bounded else self.config.overhang for id in near}
        around = [id for id in near if shape_of(self.draft.rooms[id]).distance(point) <= reach[id]]
        return around[0] if len(around) == 1 and o.floor is None else None

    def _redo_rooms(self, changed: Sequence[Id], rooms: Sequence[Id]) -> None:
        """These rooms, and those that the changes touch."""
        draft, config = self.draft, self.config
        boxes = [own[id] for own in (self.placed, self.current) for id in changed if id in own]
        near = self.rooms.near(np.concatenate([extents_of(boxes), self.rooms[rooms]]), config.farthest)
        touched = dict.fromkeys([*rooms, *(id for id, gap in near.items() if gap <= config.touching)])
        touched |= dict.fromkeys(map(draft.room_of, draft.objects.among(changed)))
        touched |= dict.fromkeys(o.room for o in boxes if o.room is not None and o.room in draft.rooms)
        settled = dict.fromkeys(id for room in touched for id in draft.rooms[room].connections if id not in touched)
        count = sum(len(draft.objects_in(id)) for id in settled)
        for id in near:
            if id not in touched and id not in settled and count < config.surroundings:
                settled[id] = None
                count += len(draft.objects_in(id))
        old, new = self._build([*touched, *settled], changed, Config(min_score=-math.inf), settled)
        new = self._without_others_rooms(old, new)
        self._put_contents(old, new)
        splice_rooms(draft, old, new)
        for room in old.rooms:
            self.rooms.discard(room.id)
            self.storeys.discard(room.id)
        for id in touched:
            del self.unsettled[id]
        self._index(new)
        self.storeys.number(draft)

    def _build(
        self, rooms: Sequence[Id], changed: Sequence[Id], config: Config, settled: Collection[Id] = ()
    ) -> tuple[GraphData, GraphData]:
        """Those rooms as they are, and as they would be built now, with the changed objects."""
        old = cut(self.draft, rooms)
        ids = dict.fromkeys([*(o.id for o in old.objects), *changed])
        if not config.single_room and self.walls.ids:
            boxes = extents_of([self.current[id] for id in changed if id in self.current])
            ids |= dict.fromkeys(self.walls.near(np.concatenate([self.rooms[rooms], boxes]), self.config.wall_reach))
        objects = tuple(self.current[id] for id in ids if id in self.current)
        new = GraphData(id=old.id, rooms=(), regions=(), objects=())
        if objects:
            own = [n for n, edit in enumerate(self.edits) if _is_about(edit, ids, rooms)]
            edits = [self.edits[n] for n in own]
            stayed = {o.id: o.id for o in old.objects if self._stays(o.id)}
            history = history_of(old, Carried(stayed, {}, ids_hold=True), edits, settled)
            scene = corrected_scene(SceneData(objects=objects, up_known=True, units_known=True), edits)
            new = build_graph(self.storeys.with_numbers(scene), self.model, config, None, history)
            new, _ = with_edits(new, edits, lambda: self.model)
            for n, edit in zip(own, new.edits, strict=True):
                self.edits[n] = edit
        for id in changed:
            self.draft.structure.discard(id)
            self.walls.discard(id)
            self.placed.pop(id, None)
        self.placed |= {o.id: o for o in objects}
        return old, new

    def _without_others_rooms(self, old: GraphData, new: GraphData) -> GraphData:
        """The walls around the part also close in rooms that are not of it, which then look empty."""
        own, others = {room.id for room in old.rooms}, set()
        for room in new.rooms:
            if room.center and not new.children(room) and room.id not in own:
                there = (id for id in self.rooms.near(np.array([room.center * 2]), 0) if id not in own)
                if any(shape_of(self.draft.rooms[id]).intersection(shape_of(room)).area > 1 for id in there):
                    others.add(room.id)
        return structs.replace(
            GraphData(**structs.asdict(new)),
            rooms=tuple(room for room in new.rooms if room.id not in others),
            passages=tuple(way for way in new.passages if others.isdisjoint(way.rooms)),
            structure=tuple(structs.replace(part, room=None) for part in new.structure),
        )

    def _put_contents(self, old: GraphData, new: GraphData) -> None:
        splice_contents(self.draft, old, new)
        self.unknown_labels -= Counter(o.label for o in old.objects if o.label in self.unknown_labels)
        self.unknown_labels += Counter(o.label for o in new.objects if o.label in new.unknown_labels)

    def _index(self, graph: GraphData) -> None:
        for room in graph.rooms:
            self.rooms.put(room.id, extent_of_room(room))
            self.storeys.put(room, graph.objects_in(room))
        for part, extent in zip(graph.structure, extents_of(graph.structure), strict=True):
            self.walls.put(part.id, extent)


def _is_about(edit: Edit, objects: Mapping[Id, None], rooms: Collection[Id]) -> bool:
    return edit.room in rooms or any(id in objects for id in (*edit.objects, *edit.beside))
