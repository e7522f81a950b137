"""Where to do something, from the affordances of regions and objects."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from roomgraph import knowledge
from roomgraph.graph import Object, SceneGraph
from roomgraph.model.lexicon import lexicon

FILLER = frozenset(
    [
        "a",
        "an",
        "the",
        "my",
        "our",
        "your",
        "his",
        "her",
        "their",
        "its",
        "some",
        "any",
        "i",
        "we",
        "me",
        "you",
        "is",
        "are",
        "am",
        "be",
        "was",
        "s",
        "m",
        "d",
        "ll",
        "do",
        "does",
        "did",
        "can",
        "could",
        "should",
        "would",
        "will",
        "may",
        "might",
        "where",
        "wheres",
        "what",
        "which",
        "to",
        "for",
        "of",
        "on",
        "in",
        "at",
        "with",
        "and",
        "please",
        "find",
        "locate",
        "need",
        "want",
        "like",
        "somewhere",
        "someplace",
        "place",
        "spot",
        "area",
        "good",
        "have",
        "has",
        "there",
        "it",
        "this",
        "that",
        "oneself",
        "myself",
        "left",
        "put",
    ]
)
FIT = 0.62


class Match(NamedTuple):
    object: Object
    fit: float
    purpose: str


def content_words(text: str) -> list[str]:
    return [word for word in lexicon().read(text).words if word not in FILLER]


@cache
def known_tasks() -> frozenset[str]:
    return frozenset(task for area in knowledge.areas().values() for task in area.tasks)


@cache
def verbs() -> frozenset[str]:
    """Words that begin a task."""
    tasks = {task.split()[0] for task in known_tasks()}
    gerunds = {use.split()[0] for thing in knowledge.things().values() for use in thing.affordances}
    stems = {word.removesuffix("ing") for word in gerunds if word.endswith("ing")}
    return frozenset(
        tasks | gerunds | stems | {stem + "e" for stem in stems} | {s[:-1] for s in stems if s[-1] == s[-2]}
    )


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
