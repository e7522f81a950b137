"""One room's type and regions, from a network's probabilities."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from roomgraph.core import limits
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.linkage import link_all_pairs
from roomgraph.geometry.tiles import tiles
from roomgraph.models.model import Model
from roomgraph.models.room_network import MOST_OBJECTS, Prediction, RoomNetwork
from roomgraph.pipeline.config import RegionConfig
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import Space
from roomgraph.vocabulary.labels import is_vague


class Group(NamedTuple):
    """A region, before it has an id."""

    affordance: str
    confidence: float
    rows: list[int]


class Interpretation(NamedTuple):
    types: list[tuple[str, float]]
    """The room types with their chances, best first."""
    regions: list[Group]


def find_regions(space: Space, model: Model, config: RegionConfig, checked: Prediction | None = None) -> Interpretation:
    """`checked` is what the scene check's network said of these very objects, which saves running it again."""
    limits.check(len(space.objects), limits.ROOM_OBJECTS, "objects in a room")

    def run(network: RoomNetwork) -> Interpretation:
        if not len(space.objects):
            return Interpretation([("other", 0.0)], [])
        is_checked = network is model.network_for("scene check")
        return interpret(space.objects, network, config, checked if is_checked else None)

    for_types, for_regions = model.network_for("room types"), model.network_for("regions")
    types, regions = run(for_types)
    if for_regions is not for_types:
        regions = run(for_regions).regions
    return Interpretation(types, regions)


def interpret(
    objects: Objects, network: RoomNetwork, config: RegionConfig, prediction: Prediction | None = None
) -> Interpretation:
    """What one network says of a room. Pass its `prediction` for these objects if that is already known."""
    card, boxes = network.card, objects.shown_to(network.card)
    is_object = [reading.kind == "object" for reading in objects.readings]
    is_known = objects.known_to(network)
    pieces = [(range(len(objects)), prediction)] if prediction else _predict_in_pieces(boxes, is_object, network)

    type_chances, regions = np.zeros(max(len(card.room_types), 1)), []
    for rows, piece in pieces:
        type_chances += piece.room * (len(rows) / len(objects))
        if not card.affordances:
            continue
        groups = link_all_pairs(piece.same_region, [is_object[row] for row in rows], config.link_cut)
        for members, (affordance, confidence) in zip(groups, _votes(piece.affordance, groups), strict=True):
            member_rows = [rows[member] for member in members]
            if not any(is_known[row] or is_vague(objects.items[row].label) for row in member_rows):
                confidence *= config.unknown_region_belief
            regions.append(Group(card.affordances[affordance], confidence, member_rows))

    evidence = sum(is_known)
    belief = config.type_belief[evidence] if evidence < len(config.type_belief) else 1
    if card.reads_things and objects.are_mostly_unknown(is_known):
        belief = min(belief, config.mostly_unknown_belief)
    type_chances *= belief / (type_chances.sum() or 1)
    types = zip(card.room_types, type_chances.tolist(), strict=False)
    return Interpretation(sorted(types, key=lambda pair: -pair[1]), regions)


def _predict_in_pieces(
    boxes: Boxes, is_object: list[bool], network: RoomNetwork
) -> Iterator[tuple[Sequence[int], Prediction]]:
    shown = np.arange(len(boxes)) if network.card.reads_structure else np.flatnonzero(is_object)
    if len(shown):
        for tile in tiles(boxes.center[shown], MOST_OBJECTS):
            yield shown[tile].tolist(), network(boxes[shown[tile]])


def _votes(chances: np.ndarray, groups: list[list[int]]) -> list[tuple[int, float]]:
    """For each group, the affordance to which its members give most probability, and their mean for it."""
    if not groups:
        return []
    starts = list(accumulate(map(len, groups), initial=0))[:-1]
    sums = np.add.reduceat(chances.take(list(chain(*groups)), 0), starts)
    best = zip(sums.argmax(1).tolist(), sums.max(1).tolist(), groups, strict=True)
    return [(affordance, total / len(members)) for affordance, total, members in best]
