"""Where to do something, from the affordances of regions and objects."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from roomgraph import knowledge
from roomgraph.graph import Object, SceneGraph
from roomgraph.model.lexicon import lexicon
from roomgraph.query.wording import content_words

FIT = 0.62


class Match(NamedTuple):
    object: Object
    fit: float
    purpose: str


@lru_cache(maxsize=4096)
def _vectors(phrase: str) -> np.ndarray:
    return lexicon().meanings(content_words(phrase) or [phrase])


def _fit(task: np.ndarray, phrase: str) -> float:
    """How well each one's words are matched by the other's."""
    likeness = task @ _vectors(phrase).T
    return float(0.6 * likeness.max(1).mean() + 0.4 * likeness.max(0).mean())


class Uses:
    """Everything that a graph's regions and objects are for."""

    def __init__(self, graph: SceneGraph) -> None:
        self.graph = graph
        self.regions: dict[str, list[int]] = {}
        for number, region in enumerate(graph.regions):
            area = knowledge.areas().get(region.affordance)
            own = [use for o in graph.children(region) for use in o.affordances]
            for phrase in dict.fromkeys([region.affordance, *(area.tasks if area else ()), *own]):
                self.regions.setdefault(phrase, []).append(number)

    def matches(self, words: Sequence[str]) -> list[Match]:
        task = lexicon().meanings(words)
        fits = {phrase: _fit(task, phrase) for phrase in self.regions}
        least = max(FIT, max(fits.values(), default=0) - 0.15)
        numbers = {number for phrase, fit in fits.items() if fit >= least for number in self.regions[phrase]}
        return sorted((m for number in sorted(numbers) for m in self._match(number, fits)), key=lambda m: -m.fit)

    def _match(self, number: int, fits: dict[str, float]) -> Iterator[Match]:
        region = self.graph.regions[number]
        area = knowledge.areas().get(region.affordance)
        as_region = max(fits[phrase] for phrase in (region.affordance, *(area.tasks if area else ())))

        def merit(o: Object) -> tuple[float, float]:
            fit = max((fits[use] for use in o.affordances), default=0)
            return round(fit, 2) if fit >= FIT else 0, sum(o.size or ())

        if members := self.graph.children(region):
            best = max(members, key=merit)
            as_object = merit(best)[0]
            fit = 0.8 * max(as_region, as_object) + 0.2 * min(as_region * region.confidence, as_object or FIT)
            purpose = (
                f"the {region.area} is where to {max(area.tasks, key=lambda t: fits[t])}"
                if area and area.tasks
                else region.affordance
            )
            if as_object > as_region:
                purpose = f"the {best.label} is for {max(best.affordances, key=lambda use: fits[use])}"
            yield Match(best, fit, purpose)
