"""Which rooms lie near a place, and near each other. The work grows with the rooms, however they overlap."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely

from roomgraph.geometry.tiles import groups, nearest
from roomgraph.pipeline.spaces import Space

STEP, FEWEST_MARKS, MOST_MARKS = 1.0, 4, 200
"""Each outline is marked about every metre."""
LOOKS = 24
FAR = 1e6


class Neighbourhood:
    """The arrays have a row a space. One that has no place has no outline, and is near nothing."""

    def __init__(self, spaces: Sequence[Space]) -> None:
        self.spaces = spaces
        self.outlines = np.array([space.outline() for space in spaces], object)
        self.floor = np.array([space.floor or 0 for space in spaces])
        self.level = np.array([space.floor_height() or 0 for space in spaces])
        self.is_bounded = np.array([space.border is not None for space in spaces])
        placed = np.flatnonzero(~shapely.is_missing(self.outlines))
        rims = shapely.get_exterior_ring(self.outlines[placed])
        counts = np.clip(shapely.length(rims) // STEP, FEWEST_MARKS, MOST_MARKS).astype(int)
        shares = np.concatenate([np.zeros(0), *(np.arange(count) / count for count in counts)])
        self.marks = shapely.get_coordinates(
            shapely.line_interpolate_point(rims.repeat(counts), shares, normalized=True)
        )
        self.owner = placed.repeat(counts)

    def near(self, xy: np.ndarray, floor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs, in order, of a point's row and a room of its floor whose outline is among the nearest to it."""
        if not len(xy):
            return np.zeros(0, int), np.zeros(0, int)
        count = min(LOOKS, len(self.marks))
        marks = nearest(np.column_stack([self.marks, FAR * self.floor[self.owner]]), np.c_[xy, FAR * floor], count)
        point, room = np.unique([np.arange(len(xy)).repeat(count), self.owner[marks].ravel()], axis=1)
        is_level = floor[point] == self.floor[room]
        return point[is_level], room[is_level]

    def side_by_side(self) -> np.ndarray:
        """(n, 2): pairs of rooms of one floor that have no other between them. They join each floor into one piece."""
        from scipy.spatial import Delaunay  # slow to import, and one room doesn't need it

        pairs = [np.zeros((0, 2), int)]
        for rows in groups(self.floor[self.owner]):
            corners = self.owner[rows[Delaunay(self.marks[rows] - self.marks[rows[0]], qhull_options="QJ").simplices]]
            pairs += [corners[:, [0, 1]], corners[:, [1, 2]], corners[:, [2, 0]]]
        return _different(np.concatenate(pairs))

    def over_each_other(self) -> np.ndarray:
        """(n, 2): pairs of rooms that lie near each other on the plan, on one floor and the next."""
        pairs = [np.zeros((0, 2), int)]
        for below, above in pairwise(groups(self.floor[self.owner])):
            marks = nearest(self.marks[below], self.marks[above], FEWEST_MARKS)
            pairs.append(np.column_stack([self.owner[above].repeat(FEWEST_MARKS), self.owner[below[marks]].ravel()]))
        return _different(np.concatenate(pairs))


def _different(pairs: np.ndarray) -> np.ndarray:
    return np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], 1), axis=0)
