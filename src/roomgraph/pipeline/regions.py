"""One room's type and regions, from a network's probabilities."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from roomgraph.core import limits
from roomgraph.geometry.linkage import link_all_pairs
from roomgraph.geometry.tiles import tiles
from roomgraph.models.model import Model
from roomgraph.models.room_network import MOST_OBJECTS, Prediction, RoomNetwork
from roomgraph.pipeline.config import RegionConfig
from roomgraph.pipeline.selection import Objects


class Group(NamedTuple):
    """A region, before it has an id."""

    affordance: str
    confidence: float
    rows: list[int]


class Interpretation(NamedTuple):
    types: list[tuple[str, float]]
    """The room types with their chances, best first."""
    regions: list[Group]


def find_regions(
    objects: Objects, model: Model, config: RegionConfig, checked: Prediction | None = None
) -> Interpretation:
    """`checked` is what the scene check's network said of these very objects, which saves running it again."""
    if not len(objects):
        return Interpretation([("other", 0.0)], [])
    limits.check(len(objects), limits.ROOM_OBJECTS, "objects in a room")

    def run(network: RoomNetwork) -> Interpretation:
        return interpret(objects, network, config, checked if network is model.network_for("scene check") else None)

    for_types, for_regions = model.network_for("room types"), model.network_for("regions")
    if for_types is for_regions:
        return run(for_types)
    return Interpretation(run(for_types).types, run(for_regions).regions)


def interpret(
    objects: Objects, network: RoomNetwork, config: RegionConfig, prediction: Prediction | None = None
) -> Interpretation:
    """What one network says of a room. Pass its `prediction` for these objects if that is already known."""
    card, understands = network.card, network.labels.understands
    is_object = [reading.kind == "object" for reading in objects.readings]
    is_understood = [reading.kind == "object" and understands(reading.name) for reading in objects.readings]
    pieces = [(range(len(objects)), prediction)] if prediction else _predict_in_pieces(objects, is_object, network)

    type_chances, regions = np.zeros(max(len(card.room_types), 1)), []
    for rows, piece in pieces:
        type_chances += piece.room * (len(rows) / len(objects))
        if not card.affordances:
            continue
        groups = link_all_pairs(piece.same_region, [is_object[row] for row in rows], config.link_cut)
        for members, (affordance, confidence) in zip(groups, _votes(piece.affordance, groups), strict=True):
            member_rows = [rows[member] for member in members]
            if not any(map(is_understood.__getitem__, member_rows)):
                confidence *= config.unknown_region_belief
            regions.append(Group(card.affordances[affordance], confidence, member_rows))

    evidence = sum(is_understood)
    belief = config.type_belief[evidence] if evidence < len(config.type_belief) else 1
    type_chances *= belief / (type_chances.sum() or 1)
    types = zip(card.room_types, type_chances.tolist(), strict=False)
    return Interpretation(sorted(types, key=lambda pair: -pair[1]), regions)


def _predict_in_pieces(
    objects: Objects, is_object: list[bool], network: RoomNetwork
) -> Iterator[tuple[Sequence[int], Prediction]]:
    shown = np.arange(len(objects)) if network.card.reads_structure else np.flatnonzero(is_object)
    if len(shown):
        for tile in tiles(objects.boxes.center[shown], MOST_OBJECTS):
            yield shown[tile].tolist(), network(objects.boxes[shown[tile]])


def _votes(chances: np.ndarray, groups: list[list[int]]) -> list[tuple[int, float]]:
    """For each group, the affordance to which its members give most probability, and their mean for it."""
    if not groups:
        return []
    starts = list(accumulate(map(len, groups), initial=0))[:-1]
    sums = np.add.reduceat(chances.take(list(chain(*groups)), 0), starts)
    best = zip(sums.argmax(1).tolist(), sums.max(1).tolist(), groups, strict=True)
    return [(affordance, total / len(members)) for affordance, total, members in best]
