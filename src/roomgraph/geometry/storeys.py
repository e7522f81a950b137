"""Storeys, from the heights at which rooms or walls stand."""

from typing import NamedTuple

import numpy as np


class StoreyConfig(NamedTuple):
    """In metres."""

    least_height: float = 2.1
    """Levels closer than this are one storey: a split level or a landing."""
    least_for_many: float = 1.7
    """The same, for a level on which MANY things stand."""
    unevenness: float = 0.4
    """Heights within this of a level speak for it."""
    sunken: float = 0.9
    """How far a room or a wall may stand below its storey's level."""


FEW = 3
"""A thing or two that stand high in a room make no storey of their own, unless they are HEADROOM higher still."""
HEADROOM = 0.6
MANY = 15


def storey_levels(heights: np.ndarray, weights: np.ndarray, config: StoreyConfig) -> np.ndarray:
    """The storeys' heights, from the lowest. Each is where most weight stands, well apart from the others."""
    order = np.argsort(heights)
    heights, weight_below = heights[order], np.append(0, np.cumsum(weights[order]))
    first = np.searchsorted(heights, heights - config.unevenness)
    last = np.searchsorted(heights, heights + config.unevenness, "right")
    support = weight_below[last] - weight_below[first]
    levels = []
    while support.max() > 0:
        best = support.argmax()
        middle = (weight_below[first[best]] + weight_below[last[best]]) / 2
        level = heights[np.searchsorted(weight_below, middle) - 1]
        support[best] = 0
        levels.append(level)
        least_apart = np.select(
            [support < FEW, support < MANY],
            [config.least_height + HEADROOM, config.least_height],
            config.least_for_many,
        )
        support[np.abs(heights - level) < least_apart] = 0
    return np.sort(levels)


def storey_of(heights: np.ndarray, levels: np.ndarray, below: float) -> np.ndarray:
    """The storey that each height stands on, allowing it to lie `below` that storey's level."""
    return np.maximum(np.searchsorted(levels, heights + below, "right") - 1, 0)
