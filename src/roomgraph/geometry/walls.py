"""Walls as lines on the floor plan."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from roomgraph.core.scene import Box
from roomgraph.geometry.tiles import nearest, sample

THIN, THICKEST = 0.5, 2.0
"""In metres. Between these a box is a wall if nothing stands in it. If not, it is a box around several walls."""
EMBEDDED = 0.2
"""How deep in a wall a socket or a picture may seem to lie."""
LOWEST = 1.2
SHORTEST = 0.05
PARALLEL = 0.35
"""The sine of the widest angle between two walls that run the same way."""
CLEARLY_ASIDE = 0.25
"""How far from a wall a point must be to count as on one side of it."""
MOST_QUICK_PAIRS = 100_000
WAIST = 1.1
"""A wall is one of each storey on which it is in the way at this height."""
LEEWAY = 0.2
"""A wall parts things that are up to this far below its base, or above its top."""
IN_A_WALL = 0.02
"""A wall this near to a thing's centre is not between it and anything: the thing is in the wall."""

MANY, CELL, SAMPLES = 100, 0.1, 64
"""Among more walls than this, repeats are dropped, by the cells of this size that so many points of each fall in."""
CROWD, PROBES, MOST_PAIRS = 4, 256, 300_000
"""Walls lie thick if a sample of paths each come near more than CROWD. That matters past MOST_PAIRS in all."""
MARKS, NEARBY = 8, 12

_AS_COMPLEX = np.array([1, 1j])


def wall_lines(o: Box, thickest: float = THIN) -> Sequence[Sequence[float]]:
    """The lines (x1, y1, x2, y2) along which an upright, flat thing runs. Any other thing has none."""
    if not o.size:
        return ()
    if o.trace:
        return [line for line in o.trace if line[:2] != line[2:]]
    thickness, length = sorted(o.size[:2])
    if thickness > thickest or length < SHORTEST or (thickness > THIN and o.yaw is None and length < 2 * thickness):
        return ()
    direction = cmath.exp(1j * (o.yaw or 0)) * (1 if o.size[0] >= o.size[1] else 1j)
    half, (x, y, _) = length / 2 * direction, o.center
    return [(x - half.real, y - half.imag, x + half.real, y + half.imag)]


@dataclass(frozen=True, slots=True)
class Walls:
    """One row a straight piece."""

    lines: np.ndarray  # (n, 2 ends, 2), along the middle
    thickness: np.ndarray
    base: np.ndarray
    top: np.ndarray

    @classmethod
    def of(cls, boxes: Sequence[Box], thickest: float = THICKEST, lowest: float = LOWEST) -> "Walls":
        """Those of the boxes that can be walls, by their shapes."""
        rows = [
            (*line, 0 if o.trace else min(o.size[:2]), o.center[2] - o.size[2] / 2, o.center[2] + o.size[2] / 2)
            for o in boxes
            if o.size and o.size[2] >= lowest
            for line in wall_lines(o, thickest)
        ]
        table = np.array(rows, float).reshape(-1, 7)
        return cls(table[:, :4].reshape(-1, 2, 2), *table[:, 4:].T)

    @classmethod
    def along(cls, lines: np.ndarray, base: float, top: float) -> "Walls":
        return cls(lines, np.zeros(len(lines)), np.full(len(lines), base), np.full(len(lines), top))

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: np.ndarray) -> "Walls":
        return Walls(self.lines[rows], self.thickness[rows], self.base[rows], self.top[rows])

    def __add__(self, other: "Walls") -> "Walls":
        return Walls(*(np.concatenate([getattr(self, name), getattr(other, name)]) for name in self.__slots__))

    def at(self, level: float) -> "Walls":
        """Those of the storey whose floor is at this height."""
        return self[(self.base < level + WAIST) & (self.top > level + WAIST)]

    def lengths(self) -> np.ndarray:
        return np.hypot(*(self.lines[:, 1] - self.lines[:, 0]).T)

    def directions(self) -> np.ndarray:
        return (self.lines[:, 1] - self.lines[:, 0]) / self.lengths()[:, None]

    def bodies(self, wider: float = 0) -> np.ndarray:
        """Each one's footprint, `wider` on all four sides."""
        along = self.directions()
        across = along[:, ::-1] * [-1, 1] * np.maximum(self.thickness / 2 + wider, 0.001)[:, None]
        start, end = self.lines[:, 0] - wider * along, self.lines[:, 1] + wider * along
        return shapely.polygons(np.stack([start - across, end - across, end + across, start + across], 1))

    def without_hollow(self, contents: np.ndarray) -> "Walls":
        """Without the thick boxes in which any of the points (n, 3) lies."""
        thick = np.flatnonzero(self.thickness > THIN)
        box, point = shapely.STRtree(shapely.points(contents[:, :2])).query(self[thick].bodies(-EMBEDDED), "contains")
        wall, height = thick[box], contents[point, 2]
        hollow = wall[(height > self.base[wall]) & (height < self.top[wall])]
        return self[np.setdiff1d(np.arange(len(self)), hollow)]

    def without_repeats(self) -> "Walls":
        return self[_unrepeated(self.lines, self.base)] if len(self) > MANY else self

    def may_divide(self, xy: np.ndarray) -> bool:
        """Whether the walls might part the points. It is quick, and False for most single rooms."""
        if len(self.lines) * len(xy) > MOST_QUICK_PAIRS:
            return True
        # As complex numbers, one division puts each point in each wall's frame: along it from 0 to 1, and across it.
        start, end = (self.lines @ _AS_COMPLEX).T
        local = ((xy @ _AS_COMPLEX)[:, None] - start) / (end - start)
        is_alongside = np.abs(local.real - 0.5) < 0.5
        aside = local.imag * np.abs(end - start) * is_alongside
        return bool((np.minimum(aside.max(0, initial=0), -aside.min(0, initial=0)) > CLEARLY_ASIDE).any())

    def crossed_by(self, points: np.ndarray, a: np.ndarray, b: np.ndarray, clear: float = IN_A_WALL) -> np.ndarray:
        """Which straight paths, from rows `a` of the points (n, 3) to rows `b`, go through a wall of their storey.

        A wall that is not `clear` of a path's ends doesn't count.
        """
        if not len(self):
            return np.zeros(len(a), bool)
        tree, probes = shapely.STRtree(shapely.linestrings(self.lines)), sample(len(a), PROBES)
        walls_a_path = tree.query(_paths(points, a[probes], b[probes], clear)).shape[1] / max(len(probes), 1)
        if walls_a_path > CROWD and walls_a_path * len(a) > MOST_PAIRS:
            return self._crossed_nearby(points, a, b)
        path, wall = tree.query(_paths(points, a, b, clear), "crosses")
        return np.isin(np.arange(len(a)), path[self._is_level(wall, points[a[path], 2])])

    def _crossed_nearby(self, points: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Where walls lie thick, as in a tower or a heap of scans, a path tries only those nearest to its start."""
        marks = _along(self.lines, MARKS).reshape(-1, 2)
        heights = np.repeat((self.base + self.top) / 2, MARKS)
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
        return (height > self.base[wall] - LEEWAY) & (height < self.top[wall] + LEEWAY)


def _paths(points: np.ndarray, a: np.ndarray, b: np.ndarray, clear: float) -> np.ndarray:
    start, end = points[a, :2], points[b, :2]
    step = (end - start) * (clear / np.maximum(np.hypot(*(end - start).T), 2.01 * clear))[:, None]
    return shapely.linestrings(np.stack([start + step, end - step], 1))


def _along(lines: np.ndarray, count: int) -> np.ndarray:
    """(lines, count, 2): points spread evenly along each."""
    return lines[:, :1] + (lines[:, 1:] - lines[:, :1]) * np.linspace(0, 1, count)[:, None]


def _on_both_sides(start: np.ndarray, end: np.ndarray, p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Whether the line through start and end parts p from q. All are complex numbers."""
    back = (end - start).conjugate()
    return ((p - start) * back).imag * ((q - start) * back).imag < 0


def _unrepeated(lines: np.ndarray, base: np.ndarray) -> np.ndarray:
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
