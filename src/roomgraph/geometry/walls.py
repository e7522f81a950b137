"""Walls as lines on the floor plan."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from roomgraph.core.scene import Box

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
    direction = np.exp(1j * (o.yaw or 0)) * (1 if o.size[0] >= o.size[1] else 1j)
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
        return cls(lines, np.array([o.center[2] - o.size[2] / 2 for _, o in pieces if o.size]), are_drawn)

    def may_divide(self, xy: np.ndarray) -> bool:
        """Whether any wall might have points in front and behind. It is quick, and False for most single rooms."""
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

    def crossed_by(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The rows of the straight paths between points (n, 3) that go through a wall of their own storey."""
        paths = shapely.linestrings(np.stack([start[:, :2], end[:, :2]], 1))
        path, wall = shapely.STRtree(shapely.linestrings(self.lines)).query(paths, "crosses")
        above_base = start[path, 2] - self.base[wall]
        return np.unique(path[(above_base > STOREY_SPAN[0]) & (above_base < STOREY_SPAN[1])])
