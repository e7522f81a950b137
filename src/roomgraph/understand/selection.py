"""Which of a scene's objects go into the graph."""

from collections.abc import Iterable

from roomgraph.labels import kind_of
from roomgraph.scene import SceneObject

MIN_SCORE = 0.5


def select(
    objects: Iterable[SceneObject], min_score: float = MIN_SCORE
) -> tuple[list[SceneObject], list[tuple[SceneObject, str]]]:
    """The objects to use, and the others with the reason. Both are sorted by id, so the input's order can't matter."""
    kept, skipped = [], []
    for o in sorted(objects, key=lambda o: (isinstance(o.id, str), o.id)):
        if kind_of(o.label) == "unlabelled":
            skipped.append((o, "unlabelled"))
        elif o.score is not None and o.score < min_score:
            skipped.append((o, f"score under {min_score:g}"))
        else:
            kept.append(o)
    return kept, skipped
