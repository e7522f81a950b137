"""What a label is read as."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from roomgraph.core.lazy import lazy
from roomgraph.vocabulary.labels import Kind, is_passage, kind_of
from roomgraph.vocabulary.sizes import Usual, usual_sizes
from roomgraph.vocabulary.things import Thing, all_things, forms, thing_named, usual_name
from roomgraph.vocabulary.word_vectors import WordVectors

CLOSE = 0.62
"""How alike two labels must be for one to borrow from the other."""
NEIGHBOURS = 8


class Reading(NamedTuple):
    name: str
    """The words that the networks are given."""
    kind: Kind
    thing: Thing | None
    is_passage: bool
    """Whether one can walk through it into another room."""
    usual: Usual | None


class Vocabulary:
    """The table of things, reached through word vectors."""

    def __init__(self, words: WordVectors, things: Mapping[str, Thing] | None = None) -> None:
        self.words = words
        self.things = things or all_things()
        self.read = lru_cache(maxsize=16_384)(self._read)

    def nearest(self, label: str) -> list[tuple[Thing, float]]:
        """The things that speak for the label, and how alike each is, best first: itself, or else its neighbours."""
        for form in forms(usual_name(label)):
            if form in self.things:
                return [(self.things[form], 1.0)]
        likeness = self._meanings @ self.words.meanings([label])[0]
        listed = list(self.things.values())
        return [(listed[row], float(likeness[row])) for row in np.argsort(-likeness, kind="stable")[:NEIGHBOURS]]

    def _read(self, label: str) -> Reading:
        kind = kind_of(label)
        thing = self._closest_thing(label) if kind == "object" else None
        return Reading(label, kind, thing, is_passage(label), usual_sizes().get(thing.names[0] if thing else kind))

    def _closest_thing(self, label: str) -> Thing | None:
        if thing := thing_named(label.casefold()):
            return thing
        words, _, understood = self.words.read(label)
        if not understood:
            return None
        # "red office chair" is an office chair.
        starts = [0] if "of" in words or "with" in words else range(len(words))
        for start in starts:
            if thing := thing_named(" ".join(words[start:])):
                return thing
        thing, likeness = self.nearest(label)[0]
        return thing if likeness >= CLOSE else None

    @lazy
    def _meanings(self) -> np.ndarray:
        return self.words.meanings(self.things)
