"""Which of a scene's objects go into the graph, and what their labels are read as."""

from bisect import bisect
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import MIN_SCORE, SceneData, SceneObject, Skipped, id_order
from roomgraph.geometry.boxes import Boxes
from roomgraph.models.card import Card
from roomgraph.models.room_network import RoomNetwork
from roomgraph.pipeline.history import Before
from roomgraph.vocabulary.labels import is_vague, kind_of
from roomgraph.vocabulary.vocabulary import Reading, Vocabulary

HIGHEST_BLANKET = 0.7
"""In metres, over the centre of what it lies on."""
DEEPEST_CELLAR, FEW_FALLEN, FALLEN = 8.0, 5, "far below the building"


@dataclass(slots=True)
class Objects:
    """Objects in the order of their ids, so that the input's order can't matter."""

    items: list[SceneObject]
    readings: list[Reading]
    boxes: Boxes
    """Its labels are the readings' names."""
    before: list[Before | None] | None = None
    """Where each was in an earlier graph, if there is one."""

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, rows: np.ndarray) -> "Objects":
        listed = rows.tolist()
        items, readings = [self.items[row] for row in listed], [self.readings[row] for row in listed]
        return Objects(items, readings, self.boxes[rows], self.before and [self.before[row] for row in listed])

    def is_structure(self) -> np.ndarray:
        return np.array([reading.kind != "object" for reading in self.readings], bool)

    def without_structure(self) -> "Objects":
        return self[np.flatnonzero(~self.is_structure())]

    def shown_to(self, card: Card) -> Boxes:
        """With the plain names, or with the labels themselves for a network that learned those."""
        return self.boxes if card.reads_things else replace(self.boxes, labels=[o.label for o in self.items])

    def known_to(self, network: RoomNetwork) -> list[bool]:
        """Which are objects whose labels the network knows the meaning of."""
        encoder, pairs = network.labels, zip(self.items, self.readings, strict=True)
        if not network.card.reads_things:
            return [reading.kind == "object" and encoder.understands(o.label) for o, reading in pairs]
        return [bool(r.thing) or (r.kind == "object" and encoder.has_learned(r.name)) for r in self.readings]

    def are_mostly_unknown(self, is_known: Sequence[bool]) -> bool:
        """A scan's "misc" and "object" say that there is clutter, and don't count while anything else is known."""
        if all(known or r.kind != "object" for known, r in zip(is_known, self.readings, strict=True)):
            return False
        labels = [o.label for o, r in zip(self.items, self.readings, strict=True) if r.kind == "object"]
        return not any(is_known) or 2 * sum(is_known) < sum(not is_vague(label) for label in labels)

    def are(self, names: Collection[str]) -> np.ndarray:
        """Which are one of these things, or of these kinds of structure."""
        return np.array([(r.thing.names[0] if r.thing else r.kind) in names for r in self.readings], bool)

    def named(self, names: Collection[str]) -> list[SceneObject]:
        pairs = zip(self.items, self.readings, strict=True)
        return [o for o, r in pairs if (r.thing.names[0] if r.thing else r.kind) in names]


def select_objects(
    scene: SceneData, vocabulary: Vocabulary, min_score: float = MIN_SCORE, card: Card | None = None
) -> tuple[Objects, list[Skipped]]:
    """The objects to use, and the others with the reason.

    For a network whose `card` says that it learned labels as they are, only a bare "wall" is structure, as it was then.
    """
    kept, readings, skipped = [], [], list(scene.skipped)
    in_order = sorted(scene.objects, key=lambda o: id_order(o.id))
    for o, reading in zip(in_order, _readings(in_order, vocabulary), strict=True):
        if card and not card.reads_things and reading.kind != kind_of(o.read_as or o.label):
            reading = reading._replace(name=o.label, kind="object")
        if reading.kind == "unlabelled":
            skipped.append(
                Skipped(id=o.id, label=o.label, reason="unlabelled", center=o.center, size=o.size, yaw=o.yaw)
            )
        elif o.score is not None and o.score < min_score:
            skipped.append(Skipped(id=o.id, label=o.label, reason=f"score under {min_score:g}", center=o.center))
        else:
            kept.append(o)
            readings.append(reading)
    objects = Objects(kept, readings, Boxes.of(kept, [reading.name for reading in readings]))
    if fallen := _fallen(objects):
        skipped += [
            Skipped(id=o.id, label=o.label, reason=FALLEN, center=o.center) for o in map(kept.__getitem__, fallen)
        ]
        objects = objects[np.setdiff1d(np.arange(len(objects)), fallen)]
    skipped.sort(key=lambda o: id_order(o.id))
    return objects, skipped


def _fallen(objects: Objects) -> list[int]:
    """The rows of a few objects that are farther under the others than any cellar, as when a simulator drops them."""
    heights = objects.boxes.center[:, 2]
    if len(heights) < 3 or heights.max() - heights.min() < DEEPEST_CELLAR:
        return []
    order = np.argsort(heights, kind="stable")
    few = min(max(FEW_FALLEN, len(order) // 10), (len(order) - 1) // 2)
    lowest = heights[order[: few + 1]]
    is_far = np.diff(lowest) > np.maximum(DEEPEST_CELLAR, heights.max() - lowest[1:])
    count = np.flatnonzero(is_far).max(initial=-1) + 1
    return [row for row in order[:count].tolist() if objects.items[row].floor is None]


def _readings(objects: Sequence[SceneObject], vocabulary: Vocabulary) -> list[Reading]:
    """German has one word for a ceiling and a blanket. At the height of a bed's or a sofa's top, it is the blanket."""
    readings = vocabulary.read_all([o.read_as or o.label for o in objects])
    ceilings = [row for row, r in enumerate(readings) if r.kind == "ceiling" and r.way == "translation"]
    if not ceilings:
        return readings
    pairs = zip(objects, readings, strict=True)
    heights = sorted(o.center[2] for o, r in pairs if r.thing and r.thing.region in ("for sleeping", "to rest"))
    for row in ceilings:
        o = objects[row]
        is_on_top = bisect(heights, o.center[2] - HIGHEST_BLANKET) < bisect(heights, o.center[2])
        if is_on_top and "decke" in o.label.casefold():
            readings[row] = vocabulary.read("blanket")
    return readings


def check_any(objects: Objects, skipped: Sequence[Skipped]) -> None:
    """A scene of which nothing is left has no graph."""
    if not len(objects):
        reasons = Counter(o.reason for o in skipped)
        why = ", ".join(f"{count} {reason}" for reason, count in reasons.items()) or "it is empty"
        advice = "; `min_score=` keeps lower scores" if any(reason.startswith("score") for reason in reasons) else ""
        raise RoomgraphError(f"the scene has no named object ({why}){advice}")
