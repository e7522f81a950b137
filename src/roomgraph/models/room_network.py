"""The network that gives a room's type, and each object's region."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import Box
from roomgraph.geometry.boxes import Boxes
from roomgraph.models.card import NETWORK, Card
from roomgraph.models.features import geometry
from roomgraph.models.room_context import RoomContext
from roomgraph.models.session import Network, open_network
from roomgraph.vocabulary.labels import normalize_without_marks
from roomgraph.vocabulary.vocabulary import Vocabulary
from roomgraph.vocabulary.word_vectors import WordVectors

TRAINED_OBJECTS = 96
"""The most objects that the network sees at once in training, and so when it checks a whole scene."""
MOST_OBJECTS = 256
"""The most objects that go through a network together."""


class Prediction(NamedTuple):
    """Probabilities for one set of n objects."""

    room: np.ndarray  # (room types,)
    affordance: np.ndarray  # (n, affordances)
    same_region: np.ndarray  # (n, n)
    checks: np.ndarray  # (2,): that they span several rooms, and that z is not up. See `Card.checks_scenes`.


class LabelEncoder:
    """Labels as a network takes them: word vectors, or for the paper's networks, numbers."""

    def __init__(self, card: Card, words: WordVectors) -> None:
        self.words = words if card.keeps_marks else WordVectors(words.path, normalize_without_marks)
        self.numbers = {label: number for number, label in enumerate(card.vocabulary or (), 1)}
        self.own = frozenset(card.vocabulary or card.own_labels)
        self.understands = lru_cache(maxsize=16_384)(self._understands)

    def __call__(self, labels: Sequence[str]) -> np.ndarray:
        if not self.numbers:
            return self.words.encode(labels)
        return np.array([[self.numbers.get(self.words.plain(label), 0)] for label in labels], np.float32)

    def has_learned(self, label: str) -> bool:
        """Whether it is one of the model's own words."""
        return self.words.plain(label) in self.own

    def _understands(self, label: str) -> bool:
        return (not self.numbers and self.words.read(label).understood) or self.has_learned(label)


class RoomNetwork:
    def __init__(
        self, card: Card, network: Network, vocabulary: Vocabulary, context: RoomContext | None = None
    ) -> None:
        self.card = card
        self.network = network
        self.context = context
        self.vocabulary = vocabulary
        self.labels = LabelEncoder(card, vocabulary.words)

    @classmethod
    def open(cls, folder: Path, card: Card, vocabulary: Vocabulary) -> "RoomNetwork":
        """The network in a model's folder, tried on two objects."""
        context = RoomContext.open(folder, len(card.room_types)) if card.reads_context and card.room_types else None
        opened = cls(card, open_network(folder / NETWORK, outputs=4), vocabulary, context)
        trial = opened(Boxes.of([Box(1, "bed", (0, 0, 0)), Box(2, "lamp", (1, 1, 1))]))
        shapes = [(max(len(card.room_types), 1),), (2, max(len(card.affordances), 1)), (2, 2), (2,)]
        if [output.shape for output in trial] != shapes:
            raise RoomgraphError("the model is damaged: its network doesn't fit its classes")
        if not all(np.isfinite(output).all() for output in trial):
            raise RoomgraphError("the model is damaged: its weights are not all finite numbers")
        return opened

    def __call__(self, boxes: Boxes) -> Prediction:
        return Prediction(*self.network(self.labels(boxes.labels), geometry(boxes)))
