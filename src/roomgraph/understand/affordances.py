"""What an object is for, and the rooms where it is commonly found."""

from functools import cache, lru_cache

import numpy as np

from roomgraph import knowledge
from roomgraph.knowledge import Thing
from roomgraph.labels import normalize
from roomgraph.model.lexicon import lexicon
from roomgraph.model.rooms import Model

CLOSE = 0.62
"""How alike two labels must be for one to borrow from the other."""


@lru_cache(maxsize=16_384)
def facts(label: str, model: Model) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """An object's affordances and common rooms: its own, a close neighbour's, or none."""
    thing, counted = closest_thing(label), model.card.common_rooms
    names = (" ".join(lexicon().read(label).words), normalize(label), *(thing.names if thing else ()))
    listed = tuple(room for room in (thing.rooms if thing else ()) if room in model.card.room_types)
    return thing.affordances if thing else (), next((counted[name] for name in names if name in counted), listed)


@lru_cache(maxsize=16_384)
def closest_thing(label: str) -> Thing | None:
    if thing := knowledge.thing_named(label.casefold()):
        return thing
    words, _, understood = lexicon().read(label)
    if not understood:
        return None
    # "red office chair" is an office chair.
    for start in range(len(words)) if "of" not in words and "with" not in words else [0]:
        if thing := knowledge.thing_named(" ".join(words[start:])):
            return thing
    likeness = _meanings() @ lexicon().meanings([label])[0]
    return list(knowledge.things().values())[likeness.argmax()] if likeness.max() >= CLOSE else None


@cache
def _meanings() -> np.ndarray:
    return lexicon().meanings(knowledge.things())
