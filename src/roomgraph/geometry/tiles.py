"""Cutting many objects into compact pieces, so that work on pairs stays local."""

import numpy as np


def tiles(xyz: np.ndarray, most: int) -> list[np.ndarray]:
    """Row numbers of each piece. Cuts go through the widest gap near the middle of the longest side."""
    done, pending = [], [np.arange(len(xyz))]
    while pending:
        rows = pending.pop()
        if len(rows) <= most:
            done.append(rows)
            continue
        points = xyz[rows]
        along = points[:, np.ptp(points, axis=0).argmax()]
        order = np.argsort(along, kind="stable")
        third = len(rows) // 3
        cut = third + 1 + np.diff(along[order[third:-third]]).argmax()
        pending += [np.sort(rows[order[:cut]]), np.sort(rows[order[cut:]])]
    return done


def groups(numbers: np.ndarray) -> list[np.ndarray]:
    """The rows that share each number, in the numbers' order."""
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1) if len(order) else []


def nearest(among: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each of the points, the row of the nearest one `among` others."""
    from scipy.spatial import cKDTree  # slow to import, and one room doesn't need it

    return cKDTree(among).query(points)[1]
