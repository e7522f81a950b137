"""The one scorer. Figures are in percent, pooled over rooms, on the objects that have a true region."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import comb
from typing import Any

import numpy as np
from msgspec import structs

from roomgraph.core.classes import broader_affordances, broader_types, room_types, standard_types
from roomgraph.models.room_network import RoomNetwork
from roomgraph.research.datasets.labelled import Answer, LabelledRoom
from roomgraph.research.evaluation.predictors import Predictor, with_neighbours

Confusion = Counter[tuple[str, str | None]]  # (true, predicted)


def percent(part: float, whole: float) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def evaluate(predictor: Predictor, rooms: Sequence[LabelledRoom], classes: Collection[str] = ()) -> dict[str, Any]:
    """Score a predictor. `classes` are its room types, where they are known."""
    rooms = [room for room in rooms if room.truth.room_type or room.truth.regions]
    return score([room.truth for room in rooms], [predictor(room.scene) for room in rooms], classes)


def evaluate_network(network: RoomNetwork, rooms: Sequence[LabelledRoom]) -> dict[str, Any]:
    return score([room.truth for room in rooms], with_neighbours(network, rooms), network.card.room_types)


def score(truths: Sequence[Answer], answers: Sequence[Answer], classes: Collection[str] = ()) -> dict[str, Any]:
    classes = set(classes) or _own_types(answers)
    answers = in_the_benchmarks_classes(answers, truths)
    rooms: Confusion = Counter()
    objects: Confusion = Counter()
    room_bets, object_bets, per_room = [], [], []
    pairs, wholes = np.zeros(3), np.zeros(3)  # matched, true, predicted
    for truth, answer in zip(truths, answers, strict=True):
        if truth.room_type:
            true_type, predicted = _comparable(truth.room_type, answer.room_type, classes)
            rooms[true_type, predicted] += 1
            room_bets.append((answer.confidence, true_type == predicted))
        number_of = {member: number for number, region in enumerate(answer.regions) for member in region.objects}
        shared = Counter((t, number_of.get(member)) for t, true in enumerate(truth.regions) for member in true.objects)
        if not shared:
            continue
        sizes: Counter[int] = Counter()
        right = 0
        for (t, p), both in shared.items():
            affordance, said = truth.regions[t].affordance, None if p is None else answer.regions[p].affordance
            objects[affordance, said] += both
            right += both * (affordance == said)
            if p is not None:
                sizes[p] += both
                object_bets += [(answer.regions[p].confidence, affordance == said)] * both
        per_room.append(right / shared.total())
        overlaps = [(truth.regions[t], p, both) for (t, p), both in shared.items() if p is not None]
        true_sizes = [len(true.objects) for true in truth.regions if true.objects]
        pairs += [_pairs(both for _, _, both in overlaps), _pairs(true_sizes), _pairs(sizes.values())]
        matches = sum(
            true.affordance == answer.regions[p].affordance and both / (len(true.objects) + sizes[p] - both) > 0.5
            for true, p, both in overlaps
        )
        wholes += [matches, len(true_sizes), len(sizes)]
    room_iou, region_iou = _iou(rooms), _iou(objects)
    return {
        "rooms": rooms.total(),
        "objects": objects.total(),
        "room_accuracy": _accuracy(rooms),
        "room_miou": percent(sum(room_iou.values()), 100 * len(room_iou)),
        "region_accuracy": _accuracy(objects),
        "region_accuracy_per_room": percent(sum(per_room), len(per_room)),
        "region_miou": percent(sum(region_iou.values()), 100 * len(region_iou)),
        "pair_f1": percent(2 * float(pairs[0]), float(pairs[1:].sum())),
        "region_f1": percent(2 * float(wholes[0]), float(wholes[1:].sum())),
        "room_ece": calibration_error(room_bets),
        "region_ece": calibration_error(object_bets),
        "room_iou": room_iou,
        "region_iou": region_iou,
        "room_confusion": [[*pair, count] for pair, count in rooms.most_common()],
        "region_confusion": [[*pair, count] for pair, count in objects.most_common()],
    }


def in_the_benchmarks_classes(answers: Sequence[Answer], truths: Sequence[Answer]) -> list[Answer]:
    """A benchmark that has none of the workplaces' types, or of their affordances, has a broader class for each."""
    true_types = {truth.room_type for truth in truths}
    true_affordances = {region.affordance for truth in truths for region in truth.regions}
    types = broader_types() if true_types.isdisjoint(broader_types()) else {}
    affordances = broader_affordances() if true_affordances.isdisjoint(broader_affordances()) else {}
    mapped = []
    for answer in answers:
        regions = (structs.replace(r, affordance=affordances.get(r.affordance, r.affordance)) for r in answer.regions)
        mapped.append(Answer(types.get(answer.room_type or "", answer.room_type), tuple(regions), answer.confidence))
    return mapped


def _own_types(answers: Sequence[Answer]) -> set[str]:
    """A predictor's types, if it speaks in a data set's own. A stray word among the standard ones doesn't count."""
    said = [answer.room_type for answer in answers if answer.room_type]
    return set(said) if sum(name not in room_types() for name in said) > 0.15 * len(said) else set()


def same_type(true: str, predicted: str | None, classes: Collection[str]) -> bool:
    return len(set(_comparable(true, predicted, classes))) == 1


def _comparable(true: str, predicted: str | None, classes: Collection[str]) -> tuple[str, str | None]:
    """The two types in one set of names: the predictor's own if the truth is among them, or else the standard ones."""
    allowed = standard_types(true)
    if not allowed or (true in classes and not set(classes) <= set(room_types())):
        return true, predicted
    meant = standard_types(predicted or "")
    predicted = meant[0] if len(meant) == 1 else predicted
    return " or ".join(allowed), " or ".join(allowed) if predicted in allowed else predicted


def _pairs(sizes: Iterable[int]) -> int:
    return sum(comb(size, 2) for size in sizes)


def _accuracy(confusion: Confusion) -> float | None:
    return percent(sum(count for (true, predicted), count in confusion.items() if true == predicted), confusion.total())


def _iou(confusion: Confusion) -> dict[str, float]:
    """For each class that is present in the true labels."""
    union: Counter[str | None] = Counter()
    for pair, count in confusion.items():
        union.update(dict.fromkeys(pair, count))
    return {name: percent(confusion[name, name], union[name]) or 0.0 for name in sorted({t for t, _ in confusion})}


def calibration_error(bets: Sequence[tuple[float | None, bool]]) -> float | None:
    """Expected calibration error of (confidence, was right) pairs, over ten bins of equal width."""
    confidence, right = np.array([bet for bet in bets if bet[0] is not None], float).reshape(-1, 2).T
    gaps = np.bincount(np.clip(np.nan_to_num(confidence) * 10, 0, 9).astype(int), confidence - right)
    return percent(float(np.abs(gaps).sum()), len(right))


def adjusted_rand_index(true: Sequence[object], predicted: Sequence[object]) -> float:
    both = _pairs(Counter(zip(true, predicted, strict=True)).values())
    a, b = _pairs(Counter(true).values()), _pairs(Counter(predicted).values())
    chance = a * b / max(comb(len(true), 2), 1)
    return 1.0 if (a + b) / 2 == chance else (both - chance) / ((a + b) / 2 - chance)


def headline(scores: dict[str, Any]) -> dict[str, Any]:
    """The single figures, without the per-class tables."""
    return {key: value for key, value in scores.items() if isinstance(value, int | float)}
