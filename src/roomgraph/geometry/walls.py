"""Walls as lines on the floor plan."""

import cmath
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from roomgraph.core.scene import Box
from roomgraph.geometry.tiles import nearest, sample

THICKEST = 0.5
"""In metres. A thicker "wall" is a box around several, and says nothing about where they run."""
LOWEST = 1.2
SHORTEST = 0.05
FEWEST_FOR_TWO_ROOMS = 5
CLEARLY_ASIDE = 0.25
"""How far from a wall a point must be to count as on one side of it."""
MOST_QUICK_PAIRS = 100_000
STOREY_SPAN = -0.2, 2.5
"""The heights, from a wall's base, at which it is in the way."""

MANY, CELL, SAMPLES = 100, 0.1, 64
"""Among more walls than this, repeats are dropped, by the cells of this size that so many points of each fall in."""
CROWD, PROBES = 4, 256
"""Walls lie thick if a sample of paths each come near more than this many."""
MARKS, NEARBY = 8, 12

_AS_COMPLEX = np.array([1, 1j])


def wall_lines(o: Box) -> Sequence[Sequence[float]]:
    """The lines (x1, y1, x2, y2) along which an upright, flat thing runs. Any other thing has none."""
    if not o.size or o.size[2] < LOWEST:
        return ()
    if o.trace:
        return [line for line in o.trace if line[:2] != line[2:]]
    thickness, length = sorted(o.size[:2])
    if thickness > THICKEST or length < max(2 * thickness, SHORTEST):
        return ()
    direction = cmath.exp(1j * (o.yaw or 0)) * (1 if o.size[0] >= o.size[1] else 1j)
    half, (x, y, _) = length / 2 * direction, o.center
    return [(x - half.real, y - half.imag, x + half.real, y + half.imag)]


class Walls(NamedTuple):
    lines: np.ndarray  # (n, 2 ends, 2)
    base: np.ndarray  # (n,): the height of each one's underside
    are_drawn: bool
    """Whether the source gives the walls' directions, as a floor plan does, and not just boxes around them."""

    @classmethod
    def of(cls, walls: Sequence[Box], doors: Sequence[Box]) -> "Walls | None":
        """The lines of the walls, and of the doors that fill gaps in them. None if there are no usable walls."""
        pieces = [(line, o) for o in walls for line in wall_lines(o)]
        if not pieces:
            return None
        are_drawn = pieces[0][1].yaw is not None
        pieces += [(line, o) for o in doors for line in wall_lines(o)]
        lines = np.array([line for line, _ in pieces]).reshape(-1, 2, 2)
        base = np.array([o.center[2] - o.size[2] / 2 for _, o in pieces if o.size])
        rows = _without_repeats(lines, base) if len(lines) > MANY else slice(None)
        return cls(lines[rows], base[rows], are_drawn)

    def may_divide(self, xy: np.ndarray) -> bool:
        """Whether the walls might part the points. It is quick, and False for most single rooms."""
        if self.are_drawn:
            return True
        if len(self.lines) < FEWEST_FOR_TWO_ROOMS:
            return False
        if len(self.lines) * len(xy) > MOST_QUICK_PAIRS:
            return True
        # As complex numbers, one division puts each point in each wall's frame: along it from 0 to 1, and across it.
        start, end = (self.lines @ _AS_COMPLEX).T
        local = ((xy @ _AS_COMPLEX)[:, None] - start) / (end - start)
        is_alongside = np.abs(local.real - 0.5) < 0.5
        aside = local.imag * np.abs(end - start) * is_alongside
        return bool((np.minimum(aside.max(0), -aside.min(0)) > CLEARLY_ASIDE).any())

    def crossed_by(self, points: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Which straight paths, from rows `a` of the points (n, 3) to rows `b`, go through a wall of their storey."""
        tree, probes = shapely.STRtree(shapely.linestrings(self.lines)), sample(len(a), PROBES)
        if tree.query(_paths(points, a[probes], b[probes])).shape[1] > CROWD * len(probes):
            return self._crossed_nearby(points, a, b)
        path, wall = tree.query(_paths(points, a, b), "crosses")
        return np.isin(np.arange(len(a)), path[self._is_level(wall, points[a[path], 2])])

    def _crossed_nearby(self, points: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Where walls lie thick, as in a tower or a heap of scans, a path tries only those nearest to its start."""
        marks = _along(self.lines, MARKS).reshape(-1, 2)
        heights = np.repeat(self.base + np.mean(STOREY_SPAN), MARKS)
        nearby = nearest(np.column_stack([marks, heights]), points, min(NEARBY, len(marks))) // MARKS
        xy, ends = points[:, :2] @ _AS_COMPLEX, self.lines @ _AS_COMPLEX
        start, end, is_crossed = xy[a], xy[b], np.zeros(len(a), bool)
        for walls in nearby.T:
            wall = walls[a]
            first, last = ends[wall].T
            crosses = _on_both_sides(first, last, start, end) & _on_both_sides(start, end, first, last)
            is_crossed |= crosses & self._is_level(wall, points[a, 2])
        return is_crossed

    def _is_level(self, wall: np.ndarray, height: np.ndarray) -> np.ndarray:
        above_base = height - self.base[wall]
        return (above_base > STOREY_SPAN[0]) & (above_base < STOREY_SPAN[1])


def _paths(points: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return shapely.linestrings(np.stack([points[a, :2], points[b, :2]], 1))


def _along(lines: np.ndarray, count: int) -> np.ndarray:
    """(lines, count, 2): points spread evenly along each."""
    return lines[:, :1] + (lines[:, 1:] - lines[:, :1]) * np.linspace(0, 1, count)[:, None]


def _on_both_sides(start: np.ndarray, end: np.ndarray, p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Whether the line through start and end parts p from q. All are complex numbers."""
    back = (end - start).conjugate()
    return ((p - start) * back).imag * ((q - start) * back).imag < 0


def _without_repeats(lines: np.ndarray, base: np.ndarray) -> np.ndarray:
    """The rows of the walls that cover some cell which no longer wall of their direction and level does.

    A mapper may list a wall once for each frame that saw it, and all the work on pairs of those would be quadratic.
    """
    along = lines[:, 1] - lines[:, 0]
    longest_first = np.argsort(-np.hypot(*along.T), kind="stable")
    lines, along, base = lines[longest_first], along[longest_first], base[longest_first]
    points = _along(lines, SAMPLES)
    x, y = np.floor((points - lines[0, 0]) / CELL + 0.5).astype(np.int64).transpose(2, 0, 1)
    direction = np.round(np.arctan2(along[:, 1], along[:, 0]) / np.pi * 8).astype(np.int64) % 8
    level = np.round(base - base[0]).astype(np.int64)
    cells = ((x << 24) + y << 16) + (level * 8 + direction)[:, None]  # one number each, which wraps after 1,000 km
    _, first = np.unique(cells, return_index=True)
    return np.unique(longest_first[first // SAMPLES])
