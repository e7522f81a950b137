"""The model of where things are kept. A thing, a room and a piece of furniture each get a vector; dot products rank."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from roomgraph.core.classes import broader_types, room_types, standard_types
from roomgraph.core.tables import items, read_table
from roomgraph.geometry.boxes import Boxes
from roomgraph.models.features import geometry
from roomgraph.models.session import open_network
from roomgraph.vocabulary.things import Thing, thing_named
from roomgraph.vocabulary.vocabulary import Vocabulary

TypeChances = Sequence[tuple[str, float]]

THINGS, PLACES = "search_things.onnx", "search_places.onnx"
HOLDERS = tuple(name for row in read_table(Path(__file__).with_name("holders.txt")) for name in items(row[0]))
WEIGHT_BY_RANK = (1.0, 0.6, 0.4, 0.3, 0.25)
LIKENESS, FULLNESS = 5, 0.3
SHARPNESS = 10
"""How much more a close neighbour counts than a distant one, for a label that the table of things lacks."""


class SearchFeatures:
    """The inputs of the two search networks, in training and in use alike."""

    def __init__(self, vocabulary: Vocabulary, knows_workplaces: bool = True) -> None:
        self.vocabulary = vocabulary
        self.stand_ins = {} if knows_workplaces else broader_types()
        self.types = [name for name in room_types() if name not in self.stand_ins]
        self.words = vocabulary.words
        self._holder_meanings = self.words.meanings(HOLDERS)
        self._holder_kinds = lru_cache(maxsize=16_384)(self._likeness_to_holders)

    def of_things(self, labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Label vectors, and what the table of things says of each label's rooms and holders."""
        return self.words.encode(labels), np.array([self._priors(label) for label in labels], np.float32)

    def of_place(self, boxes: Boxes, types: TypeChances) -> tuple[np.ndarray, ...]:
        """Label vectors, geometry, how much each object is each of HOLDERS, and the chances of the room types."""
        kinds = np.array([self._holder_kinds(label) for label in boxes.labels])
        return self.words.encode(boxes.labels), geometry(boxes), kinds, self._standard(types)

    def _priors(self, label: str) -> np.ndarray:
        nearest = self.vocabulary.nearest(label)
        weights = [np.exp(SHARPNESS * likeness) for _, likeness in nearest]
        return np.average([self._listed_places(thing) for thing, _ in nearest], 0, weights)

    def _likeness_to_holders(self, label: str) -> np.ndarray:
        thing = thing_named(label)
        likeness = self.words.meanings(thing.names if thing else [label]) @ self._holder_meanings.T
        return ((likeness.max(0) - 0.5) * 2).clip(0, 1) ** 2

    def _listed_places(self, thing: Thing) -> list[float]:
        """A weight for each room type, then for each of HOLDERS."""
        known = dict.fromkeys(self.stand_ins.get(name, name) for name in thing.rooms)
        rooms = dict(zip(known, WEIGHT_BY_RANK, strict=False))
        holders = dict(zip(thing.holders, WEIGHT_BY_RANK, strict=False))
        return [rooms.get(name, 0) for name in self.types] + [holders.get(name, 0) for name in HOLDERS]

    def _standard(self, types: TypeChances) -> np.ndarray:
        """The chances of any model's room types, as those of the types that the search knows."""
        chances = np.zeros(len(self.types), np.float32)
        for name, chance in types:
            meanings = standard_types(name)
            for meant in meanings:
                chances[self.types.index(self.stand_ins.get(meant, meant))] += chance / len(meanings)
        return chances


class SearchModel:
    def __init__(self, folder: Path, vocabulary: Vocabulary, version: int = 2) -> None:
        self.vocabulary = vocabulary
        self.features = SearchFeatures(vocabulary, knows_workplaces=version > 1)
        self.version = version
        self._things, self._places = open_network(folder / THINGS, outputs=2), open_network(folder / PLACES, outputs=2)

    def thing(self, label: str) -> tuple[np.ndarray, np.ndarray]:
        """Its vectors to multiply with rooms' and with furniture's."""
        for_rooms, for_holders = self._things(*self.features.of_things([label]))
        return for_rooms[0], for_holders[0]

    def clues(self, label: str, meanings: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """What to add to each room's score: things are kept with their like, and where there is much else.

        Generated rooms show too little of both. `meanings` are the objects', room by room from the rows `starts`.
        """
        if self.version < 2:
            return np.zeros(len(starts))
        likeness = np.maximum.reduceat(meanings @ self.vocabulary.words.meanings([label])[0], starts)
        return LIKENESS * likeness + FULLNESS * np.log(np.diff(starts, append=len(meanings)))

    def place(self, boxes: Boxes, types: TypeChances) -> list[np.ndarray]:
        """The room's vector, and one for each object."""
        return self._places(*self.features.of_place(boxes, types))
