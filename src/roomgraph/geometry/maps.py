"""An occupancy map as shapes on the floor plan."""

from copy import copy
from typing import Literal

import numpy as np
import shapely

from roomgraph.core.occupancy import FREE, TAKEN, Occupancy
from roomgraph.geometry.boxes import turn
from roomgraph.geometry.walls import Walls

SKIN = 0.1
"""In metres: how far outside its box a map may show a piece of furniture."""
NOOK = 0.6
"""What the robot could not see between pieces of furniture is floor, if it is less than twice this wide."""
CLUTTER = 1.2
"""What stands free and is shorter than this is no wall."""
MOST_CORNERS = 1500
SHORTEST, SURE_LINE, LONGEST_HIDDEN = 0.05, 0.4, 5.0


class MapShapes:
    def __init__(self, occupancy: Occupancy) -> None:
        cells, self.resolution = occupancy.cells(), occupancy.resolution
        self.free, self.taken = (_area_of(cells == state, occupancy) for state in (FREE, TAKEN))
        self._smooth = _area_of(_without_fringes(cells == FREE), occupancy).simplify(self.resolution)

    def wall_lines(self, furniture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Both (n, 2, 2): the faces of the walls, which are what is left when the `furniture`'s footprints are cleared;
        and the frontier, where free cells just give way to unknown ones."""
        free, taken = copy(self._smooth), copy(self.taken)  # threads can't share prepared shapes
        shapely.prepare([free, taken])
        footprints = shapely.union_all(furniture[shapely.dwithin(free, furniture, NOOK)])
        known_floor = free.union(footprints)
        floor = grown(grown(known_floor, NOOK), -NOOK)
        parts = shapely.get_parts(floor.difference(taken.difference(grown(footprints, SKIN))))
        open_floor = grown(known_floor, -SKIN)
        shapely.prepare([footprints, open_floor])
        rings = shapely.get_rings(shapely.simplify(parts[shapely.intersects(open_floor, parts)], 1.5 * self.resolution))
        rings = rings[2 * shapely.minimum_bounding_radius(rings) >= CLUTTER]
        points, ring = shapely.get_coordinates(rings, return_index=True)
        lines = np.stack([points[:-1], points[1:]], 1)[ring[:-1] == ring[1:]]
        lines = lines[np.hypot(*(lines[:, 1] - lines[:, 0]).T) >= SHORTEST]
        middles, reach = shapely.points(lines.mean(1)), 2 * self.resolution + SKIN
        is_wall = shapely.dwithin(taken, middles, reach) | shapely.dwithin(footprints, middles, reach)
        return np.concatenate([lines[is_wall], _carried_on(lines[is_wall], open_floor, floor)]), lines[~is_wall]


def _without_fringes(is_free: np.ndarray) -> np.ndarray:
    """Without the single cells and rays that make a laser's map ragged, which would each be four corners."""
    from scipy import ndimage  # slow to import, and only a map needs it

    return ndimage.binary_opening(is_free, np.ones((3, 3), bool))


def _carried_on(lines: np.ndarray, open_floor: shapely.Geometry, floor: shapely.Geometry) -> np.ndarray:
    """A wall goes on behind the furniture that hides it, as far as the next open floor."""
    walls = Walls.along(lines, 0, 0)
    walls = walls[walls.lengths() >= SURE_LINE]
    ends, outward = walls.lines.reshape(-1, 2), np.stack([-walls.directions(), walls.directions()], 1).reshape(-1, 2)
    probes = ends[:, None] + outward[:, None] * np.arange(SKIN, LONGEST_HIDDEN, SKIN)[:, None]
    x, y = probes.transpose(2, 0, 1)
    is_hidden = ~shapely.contains_xy(open_floor, x, y) & shapely.contains_xy(grown(floor, SKIN), x, y)
    steps = is_hidden.cumprod(1).sum(1)
    rows = np.flatnonzero(steps >= 3)
    return np.stack([ends[rows], probes[rows, steps[rows] - 1]], 1)


def grown(shape: shapely.Geometry, distance: float, corners: Literal["mitre", "round"] = "mitre") -> shapely.Geometry:
    """A buffer. GEOS takes quadratic time on many corners, so a large shape is done in halves."""
    x0, y0, x1, y1 = shape.bounds
    rim = 2 * abs(distance) + 0.01
    if shapely.get_num_coordinates(shape) < MOST_CORNERS or max(x1 - x0, y1 - y0) < 8 * rim:
        return shape.buffer(distance, quad_segs=8, join_style=corners, mitre_limit=2)
    whole, axis = np.array([x0 - rim, y0 - rim, x1 + rim, y1 + rim]), int(y1 - y0 > x1 - x0)
    low, high = whole.copy(), whole.copy()
    low[axis + 2] = high[axis] = (whole[axis] + whole[axis + 2]) / 2
    halves = []
    for half in (low, high):
        piece = shape.intersection(shapely.box(*(half + rim * np.array([-1, -1, 1, 1]))))
        halves.append(grown(piece, distance, corners).intersection(shapely.box(*half)))
    parts = shapely.get_parts(halves)
    return shapely.union_all(parts[shapely.area(parts) > 0])


def _area_of(is_in: np.ndarray, occupancy: Occupancy) -> shapely.Geometry:
    """The union of the cells, by way of each row's runs."""
    row, column = np.nonzero(np.diff(is_in, prepend=False, append=False))
    area = shapely.union_all(shapely.box(column[::2], row[::2], column[1::2], row[::2] + 1)).simplify(0)
    *corner, yaw = occupancy.origin
    return shapely.transform(area, lambda xy: turn(xy * occupancy.resolution, yaw) + corner)
