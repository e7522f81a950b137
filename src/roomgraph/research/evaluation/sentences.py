"""How well `find` reads sentences, and how well holders are found."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from msgspec import Struct, structs

from roomgraph.api.graph import SceneGraph, build
from roomgraph.api.scene import Scene, public_scene
from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.scene import Box, Id, SceneData
from roomgraph.core.tables import items, read_table
from roomgraph.geometry.boxes import Boxes, aligned_extent
from roomgraph.models.model import Model
from roomgraph.research.datasets.labelled import LabelledRoom, houses
from roomgraph.research.evaluation.metrics import percent

REQUESTS = Path(__file__).parents[1] / "datasets" / "tables" / "requests.txt"
SAME_BOX = 0.25
"""A detection is the target if their boxes' intersection is this share of their union."""


class Sentence(Struct):
    scan: Id
    target: Id
    text: str
    split: str | None = None


def read_sentences(path: Path, split: str | None) -> list[Sentence]:
    with blaming(path), path.open("rb") as stream:
        sentences = []
        for number, line in files.numbered_lines(stream):
            with blaming(f"line {number}"):
                sentences.append(files.convert(files.parse_json(files.decode(line)), Sentence))
    return [sentence for sentence in sentences if split in (None, sentence.split)]


def _graph(scene: SceneData, model: Model) -> SceneGraph:
    return build(structs.replace(public_scene(scene), up_known=True, units_known=True), model=model)


def score_sentences(
    sentences: Sequence[Sentence], rooms: Sequence[LabelledRoom], detected: Sequence[LabelledRoom], model: Model
) -> dict[str, Any]:
    """The share whose first place is the target. With `detected` rooms, it is their box that must fit."""
    true = {room.scene.id: room.scene for room in rooms}
    seen = {room.scene.id: room.scene for room in detected} or true
    sentences = [sentence for sentence in sentences if sentence.scan in true and sentence.scan in seen]
    if not sentences:
        raise RoomgraphError("no sentence is about one of these rooms: each needs a `scan` that is a room's id")
    graphs = {scan: _graph(seen[scan], model) for scan in {sentence.scan for sentence in sentences}}
    right = 0
    for sentence in sentences:
        for place in graphs[sentence.scan].find(sentence.text[:500], 1):
            targets = [o for o in true[sentence.scan].objects if o.id == sentence.target]
            found = graphs[sentence.scan].object(place.object)
            right += any(_overlap(found, o) >= SAME_BOX if detected else found.id == o.id for o in targets)
    return {"sentences": len(sentences), "first_is_right": percent(right, len(sentences))}


def _overlap(a: Box, b: Box) -> float:
    boxes = Boxes.of([a, b])
    half = np.column_stack([aligned_extent(boxes.size, boxes.yaw), boxes.size[:, 2]]) / 2
    shared = ((boxes.center + half).min(0) - (boxes.center - half).max(0)).clip(0).prod()
    return float(shared / max((2 * half).prod(1).sum() - shared, 1e-9))


def score_requests(rooms: Sequence[LabelledRoom], model: Model) -> dict[str, Any]:
    """Each of `requests.txt` in each house that has a right answer to it. Each request counts once."""
    answers: dict[tuple[str, str], list[bool]] = {}
    for house in houses(rooms):
        members = [(o, room) for room in house for o in room.scene.objects]
        objects = tuple(structs.replace(o, id=n, room=room.scene.id) for n, (o, room) in enumerate(members))
        graph = _graph(Scene(objects=objects), model)
        types = [set((room.truth.room_type or "").split("|")) for _, room in members]
        for group, request, things, room_types in read_table(REQUESTS):
            kinds = [o.id for o in graph.objects if things == "*" or o.thing in items(things)]
            right = {id for id in kinds if not room_types or types[int(id)].intersection(items(room_types))}
            if right:
                answers.setdefault((group, request), []).append(any(p.object in right for p in graph.find(request, 1)))
    scores = {}
    for group in sorted({group for group, _ in answers}):
        shares = [mean(own) for (own_group, _), own in answers.items() if own_group == group]
        scores[group] = {"requests": len(shares), "first_is_right": percent(sum(shares), len(shares))}
    return scores


def score_holders(rooms: Sequence[LabelledRoom], model: Model, sizes: bool = True) -> dict[str, Any]:
    """Any of an object's `parents` is right. The floor is no holder."""
    right, found, held = 0, 0, 0
    for room in rooms:
        objects = room.scene.objects if sizes else tuple(structs.replace(o, size=None) for o in room.scene.objects)
        graph = _graph(structs.replace(room.scene, objects=objects), model)
        ids = {o.id for o in graph.objects}
        for o in graph.objects:
            parents = ids.intersection(room.extras.get(o.id, {}).get("parents") or ())
            right, found, held = right + (o.holder in parents), found + (o.holder is not None), held + bool(parents)
    return {
        "held_objects": held,
        "precision": percent(right, found),
        "recall": percent(right, held),
        "f1": percent(2 * right, found + held),
    }
