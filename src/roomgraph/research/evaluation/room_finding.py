"""How well rooms are found: each house's objects are given as one list."""

from collections.abc import Sequence
from statistics import mean
from typing import Any

from msgspec import structs

from roomgraph.api.graph import build
from roomgraph.api.scene import Scene, public_scene
from roomgraph.models.model import Model
from roomgraph.pipeline.selection import select_objects
from roomgraph.research.datasets.labelled import Answer, LabelledRoom, buildings, houses
from roomgraph.research.evaluation.metrics import adjusted_rand_index, in_the_benchmarks_classes, percent, same_type
from roomgraph.vocabulary.labels import kind_of


def as_one_scene(house: Sequence[LabelledRoom]) -> tuple[Scene, list[LabelledRoom]]:
    """The house, and the true room of each object by its new id. Walls, floors and ceilings would give it away."""
    members = [(o, room) for room in house for o in room.scene.objects if kind_of(o.label) == "object"]
    objects = (structs.replace(o, id=i, room=None) for i, (o, _) in enumerate(members))
    scene = Scene(id=house[0].place, objects=tuple(objects), up_known=True, units_known=True)
    return scene, [room for _, room in members]


def evaluate_buildings(rooms: Sequence[LabelledRoom], model: Model) -> dict[str, Any]:
    indices, truths, answers = [], [], []
    for house in houses(rooms):
        scene, true_rooms = as_one_scene(house)
        graph = build(scene, model=model)
        pairs = [(true_rooms[int(o.id)], graph.room_of(o)) for o in graph.objects]
        indices.append(adjusted_rand_index([true.scene.id for true, _ in pairs], [found.id for _, found in pairs]))
        labelled = [(true.truth, Answer(found.type)) for true, found in pairs if true.truth.room_type]
        truths += [truth for truth, _ in labelled]
        answers += [answer for _, answer in labelled]
    said = in_the_benchmarks_classes(answers, truths)
    typed = [
        same_type(t.room_type or "", a.room_type, model.card.room_types) for t, a in zip(truths, said, strict=True)
    ]
    alone = [
        public_scene(room.scene)
        for room, *others in buildings(rooms)
        if not others and room.truth.room_type != "Apartment"
    ]
    alone = [scene for scene in alone if len(select_objects(scene, model.vocabulary)[0])]
    whole = [len(build(structs.replace(s, up_known=True, units_known=True), model=model).rooms) <= 1 for s in alone]
    return {
        "houses": len(indices),
        "adjusted_rand_index": round(mean(indices), 3) if indices else None,
        "object_room_type_accuracy": percent(sum(typed), len(typed)),
        "single_rooms": len(whole),
        "single_rooms_kept_whole": percent(sum(whole), len(whole)),
    }
