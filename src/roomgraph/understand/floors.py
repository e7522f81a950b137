"""Storeys, from the heights at which rooms or walls stand."""

import numpy as np

STOREY = 2.1
"""Levels closer than this, in metres, are one storey: a split level or a landing."""


def storeys(heights: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The storeys' heights, from the lowest. Each is where most weight stands, at least STOREY from the others."""
    order = np.argsort(heights)
    heights, running = heights[order], np.append(0, np.cumsum(weights[order]))
    support = (
        running[np.searchsorted(heights, heights + 0.4, "right")] - running[np.searchsorted(heights, heights - 0.4)]
    )
    levels = []
    while support.max() > 0:
        levels.append(level := heights[support.argmax()])
        # A lamp or two that hang high in a room make no storey of their own.
        support[np.abs(heights - level) < np.where(support < 3, STOREY + 0.6, STOREY)] = 0
    return np.sort(levels)


def storey_of(heights: np.ndarray, levels: np.ndarray, below: float) -> np.ndarray:
    """The storey that each height stands on, allowing it to lie `below` that storey's level."""
    return np.maximum(np.searchsorted(levels, heights + below, "right") - 1, 0)
