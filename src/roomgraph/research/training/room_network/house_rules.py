"""What a user's rooms consistently say against a model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from roomgraph.core.classes import standard_types
from roomgraph.models.card import Card
from roomgraph.models.room_network import RoomNetwork
from roomgraph.pipeline.selection import select_objects
from roomgraph.research.datasets.labelled import LabelledRoom
from roomgraph.research.evaluation.predictors import from_network
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.things import thing_named

OVERRULED = 0.6
"""A rule is a label, or a room type, about which the model is wrong this often, and at least twice."""


class Sighting(NamedTuple):
    label: str
    affordance: str
    is_wrong: bool
    companions: set[str]


class Rules(NamedTuple):
    labels: list[str]
    meanings: Tensor  # (labels, word width)
    affordances: Tensor  # (labels, affordances): how the user's regions share out each label
    apart: Tensor  # (labels,): how often its region holds nothing that isn't under a rule too
    room_types: Tensor  # (room types,): whether the user overrules that answer


def house_rules(network: RoomNetwork, rooms: Sequence[LabelledRoom], card: Card, device: torch.device) -> Rules:
    predict = from_network(network)
    seen: dict[str, list[Sighting]] = defaultdict(list)
    types: dict[str, list[bool]] = defaultdict(list)
    for room in rooms:
        answer, (objects, _) = predict(room.scene), select_objects(room.scene, network.vocabulary)
        labels = {o.id: normalize(name) for o, name in zip(objects.items, objects.shown_to(card).labels, strict=True)}
        said = {id: region.affordance for region in answer.regions for id in region.objects}
        for region in room.truth.regions:
            kinds = {id: _names(labels[id])[0] for id in region.objects if id in said}
            for id, kind in kinds.items():
                seen[kind].append(
                    Sighting(labels[id], region.affordance, said[id] != region.affordance, set(kinds.values()))
                )
        if answer.room_type and (name := room.truth.room_type):
            types[answer.room_type].append(answer.room_type not in (name, *standard_types(name)))

    ruled = {kind: cases for kind, cases in seen.items() if _is_overruled([case.is_wrong for case in cases])}
    names, shares, apart = [], [], []
    for kind, cases in ruled.items():
        votes = Counter(case.affordance for case in cases)
        for label in dict.fromkeys([*_names(kind), *(case.label for case in cases)]):
            names.append(label)
            shares.append([votes[affordance] / len(cases) for affordance in card.affordances])
            apart.append(np.mean([case.companions <= ruled.keys() for case in cases]))
    overruled = [_is_overruled(types[name]) for name in card.room_types] or [False]
    arrays = (
        network.vocabulary.words.meanings(names),
        np.reshape(shares, (len(names), max(len(card.affordances), 1))),
        apart,
        overruled,
    )
    return Rules(names, *(torch.tensor(np.array(array, np.float32), device=device) for array in arrays))


def _names(label: str) -> tuple[str, ...]:
    thing = thing_named(label)
    return thing.names if thing else (label,)


def _is_overruled(wrong: Sequence[bool]) -> bool:
    return sum(wrong) >= max(2, OVERRULED * len(wrong))
