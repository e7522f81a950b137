"""Where to do something, from the affordances of regions and objects."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from roomgraph.core.classes import areas
from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Object, Region
from roomgraph.query.wording import content_words
from roomgraph.vocabulary.word_vectors import WordVectors

LEAST_FIT = 0.62
NEAR_THE_BEST = 0.15
"""A phrase that fits worse than the best by more than this is not what was meant."""


class Match(NamedTuple):
    object: Object
    fit: float
    purpose: str


@lru_cache(maxsize=4096)
def _word_meanings(phrase: str, words: WordVectors) -> np.ndarray:
    return words.meanings(content_words(phrase, words) or [phrase])


def _fit(task: np.ndarray, phrase: np.ndarray) -> float:
    """How well each one's words are matched by the other's."""
    likeness = task @ phrase.T
    return float(0.6 * likeness.max(1).mean() + 0.4 * likeness.max(0).mean())


def _tasks_of(region: Region) -> tuple[str, ...]:
    return areas()[region.affordance].tasks if region.affordance in areas() else ()


class Uses:
    """Everything that a graph's regions and objects are for."""

    def __init__(self, graph: GraphData, words: WordVectors) -> None:
        self.graph = graph
        self.words = words
        self.regions_by_phrase: dict[str, list[int]] = {}
        for number, region in enumerate(graph.regions):
            of_objects = [use for o in graph.children(region) for use in o.affordances]
            for phrase in dict.fromkeys([region.affordance, *_tasks_of(region), *of_objects]):
                self.regions_by_phrase.setdefault(phrase, []).append(number)

    def matches(self, task: Sequence[str]) -> list[Match]:
        """For a task's words, an object of each region that serves it, best first."""
        meanings = self.words.meanings(task)
        fits = {phrase: _fit(meanings, _word_meanings(phrase, self.words)) for phrase in self.regions_by_phrase}
        least = max(LEAST_FIT, max(fits.values(), default=0) - NEAR_THE_BEST)
        numbers = {number for phrase in fits if fits[phrase] >= least for number in self.regions_by_phrase[phrase]}
        regions = [self.graph.regions[number] for number in sorted(numbers)]
        matches = [self._match(region, fits) for region in regions if self.graph.children(region)]
        return sorted(matches, key=lambda match: -match.fit)

    def _match(self, region: Region, fits: Mapping[str, float]) -> Match:
        """The region's object that fits best, or else its largest. It scores more where region and object agree."""

        def own_fit(o: Object) -> float:
            fit = max((fits[use] for use in o.affordances), default=0)
            return round(fit, 2) if fit >= LEAST_FIT else 0

        tasks = _tasks_of(region)
        best = max(self.graph.children(region), key=lambda o: (own_fit(o), sum(o.size or ())))
        as_object, as_region = own_fit(best), max(fits[phrase] for phrase in (region.affordance, *tasks))
        fit = 0.8 * max(as_region, as_object) + 0.2 * min(as_region * region.confidence, as_object or LEAST_FIT)
        if as_object > as_region:
            return Match(best, fit, f"the {best.label} is for {max(best.affordances, key=fits.__getitem__)}")
        if tasks:
            return Match(best, fit, f"the {region.area} is where to {max(tasks, key=fits.__getitem__)}")
        return Match(best, fit, region.affordance)
