"""One room's type and regions, from a model's probabilities."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from roomgraph.labels import is_structure
from roomgraph.model.features import Boxes
from roomgraph.model.rooms import Model, Opinion
from roomgraph.understand.tiles import tiles

TILE = 256
"""The most objects that go through the network together."""

# How far a room's type is believed with no, one and two understood objects: training has too few such rooms to tell.
_BELIEF = (0.1, 0.45, 0.9)


class Group(NamedTuple):
    affordance: str
    confidence: float
    rows: list[int]


class Interpretation(NamedTuple):
    types: list[tuple[str, float]]
    """The likeliest room types, best first."""
    regions: list[Group]


def interpret(boxes: Boxes, model: Model, opinion: Opinion | None = None) -> Interpretation:
    """What the room is, and its regions. Pass the model's `opinion` of these boxes if it is already known."""
    card = model.card
    is_object = [not is_structure(label) for label in boxes.labels]
    room = np.zeros(max(len(card.room_types), 1))
    understood = [
        counts and model.labels.understands(text) for text, counts in zip(boxes.labels, is_object, strict=True)
    ]
    regions = []
    for rows, seen in [(range(len(boxes)), opinion)] if opinion else _look(boxes, is_object, model):
        room += seen.room * (len(rows) / len(boxes))
        for members in _link(seen.same_region, [is_object[row] for row in rows]) if card.affordances else ():
            votes = seen.affordance[members[0]] if len(members) == 1 else seen.affordance.take(members, 0).sum(0)
            best, found = votes.argmax(), [rows[i] for i in members]
            confidence = float(votes[best]) / len(members)
            if not any(understood[row] for row in found):
                confidence *= _BELIEF[1]
            regions.append(Group(card.affordances[best], confidence, found))
    scale = (_BELIEF[evidence] if (evidence := sum(understood)) < len(_BELIEF) else 1) / (room.sum() or 1)
    ranked = sorted(zip(card.room_types, (room * scale).tolist(), strict=False), key=lambda pair: -pair[1])
    return Interpretation(ranked, regions)


def _look(boxes: Boxes, is_object: list[bool], model: Model) -> Iterator[tuple[Sequence[int], Opinion]]:
    shown = np.arange(len(boxes)) if model.card.reads_structure else np.flatnonzero(is_object)
    for tile in tiles(boxes.center[shown], TILE) if len(shown) else ():
        yield shown[tile].tolist(), model(boxes[shown[tile]])


def _link(same: np.ndarray, wanted: list[bool]) -> list[list[int]]:
    """Average linkage: join groups for as long as their members more likely than not share a region."""
    count = len(same)
    members = {i: [i] for i in range(count) if wanted[i]}
    link = same.copy()
    link.flat[:: count + 1] = -np.inf
    if len(members) < count:
        unwanted = np.logical_not(wanted)
        link[unwanted] = link[:, unwanted] = -np.inf
    while True:
        a, b = divmod(int(link.argmax()), count)
        if not link[a, b] > 0.5:
            return list(members.values())
        share = len(members[a]) / (len(members[a]) + len(members[b]))
        link[a] = link[:, a] = link[a] * share + link[b] * (1 - share)
        link[b] = link[:, b] = -np.inf
        members[a] += members.pop(b)
