"""Other ways that a room could have been scanned and labelled."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from roomgraph.geometry.boxes import Boxes, aligned_extent, turn
from roomgraph.models.room_network import TRAINED_OBJECTS
from roomgraph.research.datasets.own_tables import roomplan_class
from roomgraph.research.training.room_network.examples import UNKNOWN, Example
from roomgraph.vocabulary.labels import is_structure
from roomgraph.vocabulary.things import thing_named

_NONSENSE = ["".join(word) for word in np.random.default_rng(0).choice(list("bcdfghjkqvwxz"), (500, 7))]


def rescan(example: Example, rng: Generator, other_scanners: bool) -> Example:
    """Lose some objects, and perhaps the structure or the sizes; stretch, shake and turn the rest."""
    keep = rng.random(len(example)) >= (rng.uniform(-0.15, 0.3) if rng.random() < 0.94 else 0.55)
    keep[_anchors(example)] = True  # without its table, a dining chair would be labelled as a seat
    if rng.random() < 0.4 * other_scanners:
        keep &= [not is_structure(label) for label in example.boxes.labels]
    rows = np.flatnonzero(keep) if keep.any() else np.arange(len(example))
    view = example[rng.permutation(rows)[:TRAINED_OBJECTS]]
    view.boxes = shake(view.boxes, rng, size_loss=0.25 * other_scanners, loose=0.35 * other_scanners)
    return view


def _anchors(example: Example) -> np.ndarray:
    """The row of the largest object in each region that has several."""
    by_size = np.argsort(-example.boxes.size[:, :2].prod(1), kind="stable")
    regions, firsts, counts = np.unique(example.region[by_size], return_index=True, return_counts=True)
    return by_size[firsts[(regions != UNKNOWN) & (counts > 1)]]


def shake(boxes: Boxes, rng: Generator, size_loss: float, loose: float = 0.35) -> Boxes:
    scale = np.exp(rng.normal(0, (0.07, 0.07, 0.03)))
    noise = rng.normal(0, rng.uniform(0, 0.05), (2, len(boxes), 3))
    center = (boxes.center - boxes.center[0]) * scale + noise[0]
    size, yaw = boxes.size * scale * np.exp(2 * noise[1]), boxes.yaw
    if rng.random() < loose:  # a scan that is not lined up with the walls, and so has loose boxes
        angle = rng.uniform(0, np.pi / 2)
        center[:, :2] = turn(center[:, :2], angle)
        size[:, :2], yaw = aligned_extent(size, yaw + angle), yaw * 0
    if rng.random() < size_loss:
        size, yaw = size * 0, yaw * 0
    return Boxes(boxes.labels, center, size, yaw, center)


def relabel(example: Example, rng: Generator) -> Example:
    """Label the objects as another detector might have."""
    labels, draw = example.boxes.labels, rng.random()
    if draw < 0.05:
        seen = [_roomplan_class(label) for label in labels]
        if any(seen):
            example, labels = example[np.flatnonzero([bool(name) for name in seen])], [name for name in seen if name]
    elif draw < 0.15:
        labels = example.coarse.tolist()
    elif draw < 0.45:
        picks = rng.integers(0, 1000, len(labels)).tolist()
        labels = [(names := _synonyms(label))[pick % len(names)] for label, pick in zip(labels, picks, strict=True)]
    if rng.random() < 0.25:  # objects that it could not name, or named wrongly
        wrong = ["object", "item", _NONSENSE[rng.integers(len(_NONSENSE))], labels[rng.integers(len(labels))]]
        picks = rng.integers(0, 40, len(labels)).tolist()
        labels = [wrong[p] if p < 4 and not is_structure(old) else old for old, p in zip(labels, picks, strict=True)]
    return replace(example, boxes=replace(example.boxes, labels=labels))


_roomplan_class = lru_cache(maxsize=None)(roomplan_class)


@lru_cache(maxsize=16_384)
def _synonyms(label: str) -> tuple[str, ...]:
    thing = thing_named(label)
    return (label, *thing.names) if thing else (label,)


def with_neighbours(example: Example, neighbours: Sequence[Example], rng: Generator) -> Example:
    """The room with the nearest others of its house."""
    others = neighbours[: rng.choice([1, 1, 2, 2, 3, 4, 6, 10, 50])]
    joined = example.join(others)
    sizes = np.array([len(part) for part in (example, *others)])
    joined.several_rooms = 1 if sizes.sum() - sizes.max() >= 5 else UNKNOWN
    joined.room, joined.any_of = example.room * 0, False
    if len(others) == 1 and example.room.any() and others[0].room.any():  # as in an open plan, it is both
        shares = np.sqrt(sizes) / np.sqrt(sizes).sum()
        joined.room = shares @ [part.room / part.room.sum() for part in (example, others[0])]
    return joined


def enlarged(example: Example, rng: Generator) -> Example:
    """One hall, with the room's furniture over and over."""
    pitch = (np.ptp(example.boxes.center, axis=0) + 1) * rng.uniform(0.8, 2.5) * [1, 1, 0]
    shifts = [pitch * [x, y, 0] for x in range(rng.integers(1, 6)) for y in range(rng.integers(2, 6))]
    copies = [replace(example, boxes=replace(example.boxes, center=example.boxes.center + s)) for s in shifts]
    return copies[0].join(copies[1:])


def spread_out(example: Example, rng: Generator) -> Example:
    """The same regions in a far larger room."""
    center = example.boxes.center.copy()
    stretch = rng.uniform(0.3, 3)
    for region in np.unique(example.region):
        center[example.region == region, :2] += center[example.region == region, :2].mean(0) * stretch
    return replace(example, boxes=replace(example.boxes, center=center))


def tipped(example: Example, rng: Generator) -> Example:
    """The room in a frame whose z is level. Nothing else is learned from it."""
    axes, signs = [[0, 2, 1], [2, 1, 0]][rng.integers(2)], rng.choice([-1, 1], 3)
    boxes = example.boxes
    center = boxes.center[:, axes] * signs
    turned = Boxes(boxes.labels, center, boxes.size[:, axes], boxes.yaw * 0, center)
    unknown = np.full(len(example), UNKNOWN)
    return Example(turned, example.coarse, unknown, unknown, example.room * 0, several_rooms=UNKNOWN, tipped=1)


def garbled(example: Example, rng: Generator) -> Example:
    """The room with labels that mean nothing, from which no type follows."""
    names = dict(zip(dict.fromkeys(example.boxes.labels), rng.choice(_NONSENSE, len(example)).tolist(), strict=False))
    boxes = replace(example.boxes, labels=[names[label] for label in example.boxes.labels])
    return replace(example, boxes=boxes, room=np.full_like(example.room, 1 / len(example.room)), any_of=False)
