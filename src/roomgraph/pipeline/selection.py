"""Which of a scene's objects go into the graph, and what their labels are read as."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData, SceneObject, Skipped, id_order
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.walls import Walls
from roomgraph.pipeline.config import MIN_SCORE
from roomgraph.vocabulary.vocabulary import Reading, Vocabulary


@dataclass(slots=True)
class Objects:
    """Objects in the order of their ids, so that the input's order can't matter."""

    items: list[SceneObject]
    readings: list[Reading]
    boxes: Boxes
    """Its labels are the readings' names."""

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, rows: np.ndarray) -> "Objects":
        listed = rows.tolist()
        return Objects([self.items[row] for row in listed], [self.readings[row] for row in listed], self.boxes[rows])

    def is_structure(self) -> np.ndarray:
        return np.array([reading.kind != "object" for reading in self.readings], bool)

    def without_structure(self) -> "Objects":
        return self[np.flatnonzero(~self.is_structure())]

    def doors(self) -> list[SceneObject]:
        return [o for o, reading in zip(self.items, self.readings, strict=True) if reading.is_passage]

    def walls(self) -> Walls | None:
        walls = [o for o, reading in zip(self.items, self.readings, strict=True) if reading.kind == "wall"]
        return Walls.of(walls, self.doors()) if walls else None


def select_objects(
    scene: SceneData, vocabulary: Vocabulary, min_score: float = MIN_SCORE
) -> tuple[Objects, list[Skipped]]:
    """The objects to use, and the others with the reason."""
    kept, readings, skipped = [], [], list(scene.skipped)
    for o in sorted(scene.objects, key=lambda o: id_order(o.id)):
        reading = vocabulary.read(o.read_as or o.label)
        if reading.kind == "unlabelled":
            skipped.append(Skipped(id=o.id, label=o.label, reason="unlabelled", center=o.center))
        elif o.score is not None and o.score < min_score:
            skipped.append(Skipped(id=o.id, label=o.label, reason=f"score under {min_score:g}", center=o.center))
        else:
            kept.append(o)
            readings.append(reading)
    skipped.sort(key=lambda o: id_order(o.id))
    return Objects(kept, readings, Boxes.of(kept, [reading.name for reading in readings])), skipped


def check_any(objects: Objects, skipped: Sequence[Skipped]) -> None:
    """A scene of which nothing is left has no graph."""
    if not len(objects):
        reasons = Counter(o.reason for o in skipped)
        why = ", ".join(f"{count} {reason}" for reason, count in reasons.items()) or "it is empty"
        advice = "; `min_score=` keeps lower scores" if any(reason.startswith("score") for reason in reasons) else ""
        raise RoomgraphError(f"the scene has no named object ({why}){advice}")
