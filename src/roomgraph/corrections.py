"""Correcting a graph. Each operation gives a new, valid graph, in which what changed is marked `corrected`."""

from collections.abc import Collection, Iterable
from itertools import count

import numpy as np
import shapely
from msgspec import structs

from roomgraph.errors import RoomgraphError
from roomgraph.files import StrPath
from roomgraph.graph import Region, Room, SceneGraph
from roomgraph.model.features import Boxes
from roomgraph.scene import Id
from roomgraph.understand.build import centroid_of
from roomgraph.understand.shapes import footprints, hull, place_of


class Editor:
    """A graph under correction, with undo. `graph` is the present state."""

    def __init__(self, graph: SceneGraph) -> None:
        self.graph = graph
        self._history: list[SceneGraph] = []

    def set_room_type(self, room: Id, type: str) -> None:
        """Setting the type that it has confirms it."""
        old = self.graph.room(room)
        new = structs.replace(old, type=_name(type), confidence=1.0, alternatives=(), corrected=True)
        self._commit(self.graph.but(rooms=tuple(new if r is old else r for r in self.graph.rooms)))

    def set_affordance(self, region: str, affordance: str) -> None:
        old = self.graph.region(region)
        new = structs.replace(old, affordance=_name(affordance), confidence=1.0, corrected=True)
        self._commit(self.graph.but(regions=tuple(new if r is old else r for r in self.graph.regions)))

    def move_to_region(self, objects: Iterable[Id], region: str) -> None:
        """The region may be in any room."""
        self._commit(_moved(self.graph, self._ids(objects), [self.graph.region(region)]))

    def move_to_new_region(self, objects: Iterable[Id], affordance: str, room: Id | None = None) -> str:
        """Gives the new region's id. It is in `room`, or else where the first object is."""
        ids = self._ids(objects)
        home = self.graph.room_of(self.graph.object(ids[0])) if room is None else self.graph.room(room)
        region = Region(self._free_ids(home, 1)[0], home.id, _name(affordance), 1.0, (0, 0, 0), corrected=True)
        self._commit(_moved(self.graph, ids, [region]))
        return region.id

    def move_to_room(self, objects: Iterable[Id], room: Id) -> None:
        """They keep their grouping and their affordances, in new regions of that room."""
        home = self.graph.room(room)
        members = [o for id in self._ids(objects) if self.graph.room_of(o := self.graph.object(id)) is not home]
        origins = list(dict.fromkeys(o.region for o in members))
        copies = {
            old: structs.replace(self.graph.region(old), id=new, room=home.id, corrected=True)
            for old, new in zip(origins, self._free_ids(home, len(origins)), strict=True)
        }
        if members:
            self._commit(_moved(self.graph, [o.id for o in members], [copies[o.region] for o in members]))

    def undo(self) -> bool:
        """False if there was nothing to undo."""
        if undone := bool(self._history):
            self.graph = self._history.pop()
        return undone

    def least_confident(self) -> list[Room | Region]:
        """The rooms and regions that are not yet corrected, in the order in which to check them."""
        nodes: list[Room | Region] = [*self.graph.rooms, *self.graph.regions]
        return sorted((node for node in nodes if not node.corrected), key=lambda node: node.confidence)

    def save(self, path: StrPath) -> None:
        self.graph.save(path)

    def _commit(self, graph: SceneGraph) -> None:
        graph.check()
        self._history.append(self.graph)
        self.graph = graph

    def _ids(self, objects: Iterable[Id]) -> list[Id]:
        if not (ids := [self.graph.object(id).id for id in dict.fromkeys(objects)]):
            raise RoomgraphError("choose at least one object to move")
        return ids

    def _free_ids(self, room: Room, number: int) -> list[str]:
        used = {region.id for region in self.graph.regions}
        free = (id for n in count(len(self.graph.children(room)) + 1) if (id := f"{room.id}/{n}") not in used)
        return [next(free) for _ in range(number)]


def _name(text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise RoomgraphError("a type or an affordance can't be empty")
    return text.strip()


def _moved(graph: SceneGraph, ids: list[Id], targets: list[Region]) -> SceneGraph:
    """Each object in its target, or all in the one. A region that this empties goes; a room stays."""
    target_of = dict(zip(ids, targets * len(ids) if len(targets) == 1 else targets, strict=True))
    objects = (
        structs.replace(o, region=target_of[o.id].id, corrected=True) if o.id in target_of else o for o in graph.objects
    )
    known = {region.id: region for region in (*graph.regions, *targets)}
    draft = graph.but(objects=tuple(objects), regions=tuple(known.values()))
    touched = {graph.object(id).region for id in ids} | {region.id for region in targets}
    regions = (
        structs.replace(region, centroid=centroid_of(members)) if region.id in touched else region
        for region in draft.regions
        if (members := draft.children(region)) or region.id not in touched
    )
    changes = ((graph.room_of(graph.object(id)).id, target.room) for id, target in target_of.items())
    reshaped = {room for pair in changes if pair[0] != pair[1] for room in pair}
    return draft.but(
        regions=tuple(regions), rooms=tuple(_reshaped(room, draft, graph, reshaped) for room in graph.rooms)
    )


def _reshaped(room: Room, now: SceneGraph, before: SceneGraph, changed: Collection[Id]) -> Room:
    """An outline that was drawn around the room's objects follows them. One that came from walls stays."""
    if room.id not in changed or not (objects := now.objects_in(room)):
        return room
    earlier = before.objects_in(room)
    if len(room.outline) > 2 and not (
        earlier and np.isclose(hull(footprints(Boxes.of(earlier))).area, shapely.Polygon(room.outline).area, 0.01)
    ):
        return room
    boxes = Boxes.of(objects)
    center, outline = place_of(hull(footprints(boxes)), boxes.floor_height())
    return structs.replace(room, center=center, outline=outline)
