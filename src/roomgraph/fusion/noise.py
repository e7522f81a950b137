"""How far off a detector's boxes are, learned from its own matches."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

USUAL_MISFIT = 2.37
"""The median of a sum of three squared errors, each in units of its spread."""
MEMORY = 40
"""It takes about so many matches that are all too far, or all too near, to change an estimate by a factor of e."""

Spread = Annotated[float, Meta(gt=0, le=1)]


class Noise(Struct):
    place: Spread = 0.1
    """Of a centre along one axis, in metres."""
    of_length: Spread = 0.03
    """Views of a part of a thing move its centre too, by this share of its length."""
    size: Spread = 0.2
    """Of the logarithm of a side."""

    def variance(self, length: np.ndarray) -> np.ndarray:
        return self.place**2 + (self.of_length * length) ** 2

    def learn(self, misfit: np.ndarray, length: np.ndarray, size_misfit: np.ndarray) -> None:
        """Each estimate moves until half of the misfits are over the usual, so that wrong matches hardly count."""
        is_over, share = np.sign(misfit - USUAL_MISFIT), self.place**2 / self.variance(length)
        self.place = _stepped(self.place, is_over * share, 0.02, 0.5)
        self.of_length = _stepped(self.of_length, is_over * (1 - share), 0.01, 0.15)
        self.size = _stepped(self.size, np.sign(size_misfit - USUAL_MISFIT), 0.08, 0.5)


def _stepped(estimate: float, votes: np.ndarray, least: float, most: float) -> float:
    return min(max(estimate * math.exp(votes.sum() / (MEMORY + len(votes))), least), most)
