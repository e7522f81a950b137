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


def nearest(among: np.ndarray, points: np.ndarray, count: int = 1) -> np.ndarray:
    """For each of the points, the row of the nearest one `among` others, or those of the nearest `count`."""
    from scipy.spatial import cKDTree  # slow to import, and one room doesn't need it

    return cKDTree(among).query(points, count)[1]


def sample(count: int, most: int) -> np.ndarray:
    """Some row numbers, always the same, that don't fall in step with repeating furniture."""
    return np.sort(np.random.RandomState(0).permutation(count)[:most]) if count > most else np.arange(count)


def patches(xyz: np.ndarray, count: int, size: int) -> np.ndarray:
    """(count, size): the rows nearest to each of a sample, out of more than `size`."""
    distances = (np.square(xyz - xyz[row]).sum(1) for row in sample(len(xyz), count))
    return np.array([np.sort(np.argpartition(distance, size)[:size]) for distance in distances])


def typical_gap(xyz: np.ndarray) -> float:
    """From a point to its second nearest neighbour, among three or more."""
    distances = (np.linalg.norm(xyz - xyz[row], axis=1) for row in sample(len(xyz), 15))
    return float(np.median([np.partition(distance, 2)[2] for distance in distances]))
