"""Building a graph that goes on from an earlier one, with its ids and its corrections."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import structs

from roomgraph.core.edits import REMOVED, Edit, as_removed
from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Room
from roomgraph.core.occupancy import Occupancy
from roomgraph.core.scene import Box, Id, SceneData
from roomgraph.core.text import counted
from roomgraph.editing.draft import Draft
from roomgraph.editing.operations import apply
from roomgraph.geometry.frames import shifted, vec3
from roomgraph.models.model import Model
from roomgraph.pipeline.build import build_graph
from roomgraph.pipeline.config import Config
from roomgraph.pipeline.history import Before, History
from roomgraph.pipeline.identity import issuer_after
from roomgraph.pipeline.matching import Things, match

NEARBY = 1.0
"""In metres: an object that has moved less than this still speaks for its room and its region."""
SAME_PLACE = 0.2
"""Two scans are of one place if this share of the smaller one's objects is in both."""


class Carried(NamedTuple):
    """What has become of an earlier graph's objects, by their earlier ids."""

    stayed: Mapping[Id, Id]
    moved: Mapping[Id, Id]
    ids_hold: bool
    """Whether one that is missing would come back under its id."""
    is_same_place: bool = True
    frame: np.ndarray | None = None


def rebuild(
    scene: SceneData, model: Model, config: Config, occupancy: Occupancy | None, previous: GraphData
) -> GraphData:
    used = [o for o in scene.objects if o.score is None or o.score >= config.min_score]
    carried = follow_objects(previous, used, [o.read_as or o.label for o in used], model)
    edits = [carry(edit, carried) for edit in previous.corrections]
    history = history_of(previous, carried, edits)
    graph = build_graph(corrected_scene(scene, edits), model, config, occupancy, history)
    graph, unapplied = with_edits(graph, edits, lambda: model)
    if unapplied:
        note = f"{counted(unapplied, 'correction')} of the earlier graph found nothing here to apply to"
        graph = structs.replace(graph, notes=(*graph.notes, note))
    return graph


def follow_objects(previous: GraphData, objects: Sequence[Box], labels: Sequence[str], model: Model) -> Carried:
    """`labels` are those to read the objects by."""
    was = {id: str(e.was) for e in reversed(previous.corrections) if e.kind == "relabel" for id in e.objects}
    removed = [Box(o.id, o.label, o.center) for o in previous.skipped if o.reason == REMOVED and o.center]
    old: list[Box] = [*previous.objects, *removed]
    old_labels = [was.get(o.id) or getattr(o, "thing", None) or o.label for o in old]
    found = match(_things(old, old_labels, model), _things(objects, labels, model))
    stayed = {old[a].id: objects[b].id for a, b in found.in_place.items()}
    is_same_place = len(stayed) >= SAME_PLACE * min(len(old), len(objects))
    moved = {}
    for a, b in found.moved.items():
        start = old[a].center if found.frame is None else shifted(old[a].center, found.frame)
        if np.linalg.norm(np.subtract(start, objects[b].center)) < NEARBY and is_same_place:
            stayed[old[a].id] = objects[b].id
        elif found.ids_hold:
            moved[old[a].id] = objects[b].id
    if not is_same_place and not found.ids_hold:
        stayed = {}
    return Carried(stayed, moved, found.ids_hold, is_same_place, found.frame)


def _things(objects: Sequence[Box], labels: Sequence[str], model: Model) -> Things:
    readings = model.vocabulary.read_all(labels)
    return Things.of(objects, [own.thing.names[0] if own.thing else own.name for own in readings])


def carry(edit: Edit, carried: Carried) -> Edit:
    """The edit in the new scene's ids. A thing that has gone elsewhere keeps its label, but leaves its region."""
    is_about_the_thing = edit.kind in ("relabel", "remove")

    def now(ids: Sequence[Id]) -> tuple[Id, ...]:
        kept = []
        for id in ids:
            if id in carried.stayed or (is_about_the_thing and id in carried.moved):
                kept.append(carried.stayed[id] if id in carried.stayed else carried.moved[id])
            elif carried.ids_hold and id not in carried.moved:
                kept.append(id)
        return tuple(kept)

    position = edit.position if carried.is_same_place else None
    if position and carried.frame is not None:
        position = vec3(shifted(position, carried.frame))
    return structs.replace(edit, objects=now(edit.objects), beside=now(edit.beside), position=position)


def history_of(
    previous: GraphData, carried: Carried, edits: Sequence[Edit], settled: Collection[Id] = frozenset()
) -> History:
    firm = {*settled, *(edit.room for edit in edits if edit.kind in ("room type", "room name", "merge", "split"))}
    firm |= {edit.was for edit in edits if edit.kind == "split"}
    rooms = {room.id: room for room in previous.rooms}
    where = {region.id: Before(rooms[region.room], region, region.room in firm) for region in previous.regions}
    before = {carried.stayed[o.id]: where[o.region] for o in previous.objects if o.id in carried.stayed}
    for id in (id for edit in edits if edit.kind == "move" and edit.text is None for id in edit.objects):
        before.pop(id, None)  # it is a guest there, and must not take the region's id home with it
    sizes = Counter[Id](o.region for o in previous.objects) + Counter(where[o.region].room.id for o in previous.objects)
    placed = [_in_frame(room, carried.frame) for room in previous.rooms] if carried.is_same_place else []
    reserved = frozenset(edit.region for edit in edits if edit.kind == "move" and edit.text is not None)
    return History(before, placed, sizes, issuer_after(previous).issued, frozenset(settled), reserved)


def _in_frame(room: Room, frame: np.ndarray | None) -> Room:
    if frame is None or not room.center:
        return room
    corners = shifted(np.reshape([(x, y, 0) for x, y in room.outline], (-1, 3)), frame)[:, :2].tolist()
    return structs.replace(room, center=vec3(shifted(room.center, frame)), outline=tuple(map(tuple, corners)))


def corrected_scene(scene: SceneData, edits: Sequence[Edit]) -> SceneData:
    """With the corrected labels, and without what was removed, so that rooms and regions are found from the truth."""
    labels = {id: edit.text or "" for edit in edits if edit.kind == "relabel" for id in edit.objects}
    removed = {id for edit in edits if edit.kind == "remove" for id in edit.objects}
    if not labels and not removed:
        return scene
    objects = [structs.replace(o, label=labels[o.id], read_as=None) if o.id in labels else o for o in scene.objects]
    kept = tuple(o for o in objects if o.id not in removed)
    if not kept:  # a scene needs an object; the edit itself will remove these
        return scene
    skipped = [as_removed(o) for o in objects if o.id in removed]
    return structs.replace(scene, objects=kept, skipped=(*scene.skipped, *skipped))


def with_edits(graph: GraphData, edits: Sequence[Edit], model: Callable[[], Model]) -> tuple[GraphData, int]:
    """The graph with these applied after its own, and how many found nothing to apply to. Those are kept too."""
    if not edits:
        return graph, 0
    draft = Draft(graph)
    merged_away = {edit.was for edit in edits if edit.kind == "merge"}
    is_void = [edit.kind in ("room type", "room name") and edit.room in merged_away for edit in edits]
    applied = [edit if void else apply(edit, draft, model) for edit, void in zip(edits, is_void, strict=True)]
    stored = tuple(own or edit for own, edit in zip(applied, edits, strict=True))
    return draft.graph(edits=graph.corrections + stored), applied.count(None)
