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
from roomgraph.pipeline.history import History, as_before, earlier_regions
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
    is_settled: bool = False
    """Whether it is taken over from an earlier graph, and is not to be weighed again."""


def find_regions(space: Space, model: Model, config: RegionConfig, checked: Prediction | None = None) -> Interpretation:
    """`checked` is what the scene check's network said of these very objects, which saves running it again."""
    limits.check(len(space.objects), limits.ROOM_OBJECTS, "objects in a room")

    def run(network: RoomNetwork) -> Interpretation:
        if not len(space.objects):
            return Interpretation([("other", 0.0)], [])
        is_checked = network is model.network_for("scene check")
        return interpret(space.objects, network, config, checked if is_checked else None)

    for_types, for_regions = model.network_for("room types"), model.network_for("regions")
    found = run(for_types)
    return found if for_regions is for_types else found._replace(regions=run(for_regions).regions)


def settled_regions(space: Space, history: History) -> Interpretation | None:
    """What the earlier graph said, if this is one of its settled rooms, with the very same objects."""
    pairs = zip(space.objects.before or (), space.objects.readings, strict=False)
    members = [(row, before) for row, (before, reading) in enumerate(pairs) if reading.kind == "object"]
    first = members[0][1] if members else None
    if not first or first.room.id not in history.settled or len(members) != history.sizes[first.room.id]:
        return None
    groups: dict[str, Group] = {}
    for row, before in members:
        if not before or before.room is not first.room:
            return None
        region = before.region
        groups.setdefault(region.id, Group(region.affordance, region.confidence, [])).rows.append(row)
    types = [(first.room.type, first.room.confidence), *((own.type, own.confidence) for own in first.room.alternatives)]
    return Interpretation(types, list(groups.values()), is_settled=True)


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
        same_region, head_start = piece.same_region, None
        if objects.before:
            before, each = [objects.before[row] for row in rows], np.arange(len(rows))
            same_region = as_before(same_region, each[:, None], each, earlier_regions(before), config.inertia)
            were = np.array([own.region.affordance if own else "" for own in before])
            head_start = config.lead_to_change * (were[:, None] == np.array(card.affordances))
        groups = link_all_pairs(same_region, [is_object[row] for row in rows], config.link_cut)
        for members, (affordance, confidence) in zip(groups, _votes(piece.affordance, groups, head_start), strict=True):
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


def _votes(chances: np.ndarray, groups: list[list[int]], head_start: np.ndarray | None) -> list[tuple[int, float]]:
    """For each group, the affordance to which its members give most probability, and their mean for it.

    `head_start` is added to the chances for the choice alone.
    """
    if not groups:
        return []
    rows, starts = list(chain(*groups)), list(accumulate(map(len, groups), initial=0))[:-1]
    sums = np.add.reduceat(chances.take(rows, 0), starts)
    best = (sums if head_start is None else sums + np.add.reduceat(head_start[rows], starts)).argmax(1).tolist()
    return [(best[number], sums.item(number, best[number]) / len(members)) for number, members in enumerate(groups)]
