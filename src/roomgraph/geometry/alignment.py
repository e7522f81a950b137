"""The turn and shift that bring one scan of a place onto another."""

import numpy as np

from roomgraph.geometry.frames import shifted

TRIES, AGREES, LEAST_APART, FEWEST = 3000, 0.4, 1.0, 4
"""Pairs of pairs to try; and in metres, how near a pair must come to agree, and how far apart the two must be."""


def align(old: np.ndarray, new: np.ndarray) -> np.ndarray | None:
    """(4, 4): the turn about z and the shift that take most of the points `old` (n, 3) to the same rows of `new`.

    Most rows may be wrongly paired. Gives None if too few agree.
    """
    if len(old) < FEWEST:
        return None
    start, end = old[:, :2] @ [1, 1j], new[:, :2] @ [1, 1j]  # as x + iy, so that a turn is one product
    rise = new[:, 2] - old[:, 2]
    a, b = np.random.default_rng(0).integers(len(old), size=(2, TRIES))
    span, new_span = start[b] - start[a], end[b] - end[a]
    fits = (abs(span) > LEAST_APART) & (abs(abs(span) - abs(new_span)) < AGREES) & (abs(rise[a] - rise[b]) < AGREES)
    if not fits.any():
        return None
    a, turns = a[fits, None], np.exp(1j * np.angle(new_span[fits] / span[fits]))[:, None]
    agree = np.hypot(abs((start - start[a]) * turns + end[a] - end), rise - rise[a]) < AGREES
    rows = agree[agree.sum(1).argmax()]
    if rows.sum() < FEWEST:
        return None
    angle = np.angle(np.vdot(start[rows] - start[rows].mean(), end[rows] - end[rows].mean()))
    frame = np.eye(4)
    frame[:2, :2] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    frame[:3, 3] = (new[rows] - shifted(old[rows], frame)).mean(0)
    return frame
