"""The model of a room: its type, and each object's region."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from roomgraph.errors import RoomgraphError, blaming
from roomgraph.files import StrPath
from roomgraph.labels import normalize
from roomgraph.model import BUNDLED
from roomgraph.model.card import NETWORK, Card, read_card
from roomgraph.model.features import Boxes, geometry
from roomgraph.model.lexicon import lexicon
from roomgraph.model.session import Network, open_network

GLANCE = 96
"""The most objects that the network sees at once in training, and when it judges a whole scene."""


class Opinion(NamedTuple):
    """Probabilities for one set of n objects."""

    room: np.ndarray  # (room types,)
    affordance: np.ndarray  # (n, affordances)
    same_region: np.ndarray  # (n, n)
    checks: np.ndarray  # (2,): that they span several rooms, and that z is not up. Only the bundled model learns these.


class LabelEncoder:
    def __init__(self, card: Card) -> None:
        self.numbers = card.vocabulary and {label: i for i, label in enumerate(card.vocabulary, 1)}
        self.own = frozenset(card.vocabulary or card.own_labels)

    def __call__(self, labels: Sequence[str]) -> np.ndarray:
        if not self.numbers:
            return lexicon().encode(labels)
        return np.array([[self.numbers.get(normalize(label), 0)] for label in labels], np.float32)

    def understands(self, label: str) -> bool:
        return (not self.numbers and lexicon().read(label).understood) or normalize(label) in self.own


class Model:
    def __init__(self, card: Card, network: Network) -> None:
        self.card = card
        self.network = network
        self.labels = LabelEncoder(card)

    def __call__(self, boxes: Boxes) -> Opinion:
        return Opinion(*self.network(self.labels(boxes.labels), geometry(boxes)))


def load_model(folder: StrPath) -> Model:
    """Open a folder that `roomgraph train` wrote."""
    with blaming(folder):
        card = read_card(Path(folder))
        model = Model(card, open_network(Path(folder) / NETWORK))
        size = np.ones((2, 3))
        trial = model.network(model.labels(["bed", "lamp"]), geometry(Boxes(["", ""], size, size, size[:, 0], size)))
        shapes = [(max(len(card.room_types), 1),), (2, max(len(card.affordances), 1)), (2, 2), (2,)]
        if [output.shape for output in trial] != shapes:
            raise RoomgraphError("the model is damaged: its network doesn't fit its classes")
        if not all(np.isfinite(output).all() for output in trial):
            raise RoomgraphError("the model is damaged: its weights are not all finite numbers")
    return model


@cache
def bundled_model() -> Model:
    return load_model(BUNDLED)
