"""The model of where things are kept. A thing, a room and a piece of furniture each get a vector; dot products rank."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from roomgraph import knowledge
from roomgraph.knowledge import Thing
from roomgraph.model import BUNDLED
from roomgraph.model.features import Boxes, geometry
from roomgraph.model.lexicon import lexicon
from roomgraph.model.session import open_network

THINGS, PLACES = "search_things.onnx", "search_places.onnx"
HOLDERS = tuple(name for row in knowledge.table("holders.txt") for name in knowledge.items(row[0]))
_BY_RANK = (1.0, 0.6, 0.4, 0.3, 0.25)


class Priors:
    """What the table of things says of any label: its own row, or a blend of its nearest neighbours' rows."""

    def __init__(self, things: Mapping[str, Thing]) -> None:
        self.rows = {name: row for row, name in enumerate(things)}
        self.meanings = lexicon().meanings(things)
        rooms = knowledge.room_types()
        self.facts = np.zeros((len(things), len(rooms) + len(HOLDERS)), np.float32)
        columns = {name: i for i, name in enumerate(HOLDERS, len(rooms))}
        for row, thing in zip(self.facts, things.values(), strict=True):
            for room, weight in zip(thing.rooms, _BY_RANK, strict=False):
                row[rooms.index(room)] = weight
            for holder, weight in zip(thing.holders, _BY_RANK, strict=False):
                if holder in columns:
                    row[columns[holder]] = weight

    def nearest(self, label: str) -> tuple[np.ndarray, np.ndarray]:
        """The rows that speak for the label, and how alike each is."""
        for form in knowledge.forms(knowledge.usual_name(label)):
            if form in self.rows:
                return np.array([self.rows[form]]), np.ones(1, np.float32)
        likeness = self.meanings @ lexicon().meanings([label])[0]
        rows = np.argpartition(-likeness, 8)[:8]
        return rows, likeness[rows]

    def thing_inputs(self, labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        blends = [(rows, np.exp(10 * likeness)) for rows, likeness in map(self.nearest, labels)]
        return lexicon().encode(labels), np.array(
            [weights @ self.facts[rows] / weights.sum() for rows, weights in blends]
        )


def place_inputs(boxes: Boxes, types: np.ndarray) -> tuple[np.ndarray, ...]:
    """Label vectors, geometry, how much each object is each of HOLDERS, and the chances of the 24 room types."""
    kinds = np.array([_holder_kinds(label) for label in boxes.labels])
    return lexicon().encode(boxes.labels), geometry(boxes), kinds, types.astype(np.float32)


def type_chances(types: Sequence[tuple[str, float]]) -> np.ndarray:
    chances = np.zeros(len(knowledge.room_types()), np.float32)
    for name, chance in types:
        for meant in (meanings := knowledge.standard_types(name)):
            chances[knowledge.room_types().index(meant)] += chance / len(meanings)
    return chances


@lru_cache(maxsize=16_384)
def _holder_kinds(label: str) -> np.ndarray:
    thing = knowledge.thing_named(label)
    likeness = lexicon().meanings(thing.names if thing else [label]) @ _holder_meanings().T
    return ((likeness.max(0) - 0.5) * 2).clip(0, 1) ** 2


@cache
def _holder_meanings() -> np.ndarray:
    return lexicon().meanings(HOLDERS)


class SearchModel:
    def __init__(self, folder: Path, things: Mapping[str, Thing]) -> None:
        self.priors = Priors(things)
        self._things, self._places = open_network(folder / THINGS), open_network(folder / PLACES)

    def thing(self, label: str) -> tuple[np.ndarray, np.ndarray]:
        """Its vectors to multiply with rooms' and with furniture's."""
        for_rooms, for_holders = self._things(*self.priors.thing_inputs([label]))
        return for_rooms[0], for_holders[0]

    def place(self, boxes: Boxes, types: np.ndarray) -> list[np.ndarray]:
        """The room's vector, and one for each object."""
        return self._places(*place_inputs(boxes, types))


@cache
def bundled_search() -> SearchModel:
    return SearchModel(BUNDLED, knowledge.things())
