"""An occupancy map as shapes on the floor plan."""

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
SHORTEST, SURE_LINE, LONGEST_HIDDEN = 0.05, 0.4, 5.0


class MapShapes:
    def __init__(self, occupancy: Occupancy) -> None:
        cells, self.resolution = occupancy.cells(), occupancy.resolution
        self.free, self.taken = (_area_of(cells == state, occupancy) for state in (FREE, TAKEN))
        shapely.prepare([self.free, self.taken])

    def wall_lines(self, furniture: np.ndarray) -> np.ndarray:
        """(n, 2, 2): the faces of the walls. They are what is left when the `furniture`'s footprints are cleared.

        Where free cells just give way to unknown ones, the robot has not been yet, and there is no wall.
        """
        footprints = shapely.union_all(furniture[shapely.dwithin(self.free, furniture, NOOK)])
        seen_walls = self.taken.difference(_grown(footprints, SKIN))
        floor = _grown(_grown(self.free.union(footprints), NOOK), -NOOK).difference(seen_walls)
        parts = shapely.get_parts(floor)
        parts = parts[shapely.intersects(self.free, shapely.buffer(parts, -self.resolution / 4))]
        rings = shapely.get_rings(shapely.simplify(parts, 1.5 * self.resolution))
        rings = rings[2 * shapely.minimum_bounding_radius(rings) >= CLUTTER]
        points, ring = shapely.get_coordinates(rings, return_index=True)
        lines = np.stack([points[:-1], points[1:]], 1)[ring[:-1] == ring[1:]]
        lines = lines[np.hypot(*(lines[:, 1] - lines[:, 0]).T) >= SHORTEST]
        middles, reach = shapely.points(lines.mean(1)), 2 * self.resolution + SKIN
        shapely.prepare(footprints)
        lines = lines[shapely.dwithin(self.taken, middles, reach) | shapely.dwithin(footprints, middles, reach)]
        return np.concatenate([lines, _carried_on(lines, _grown(self.free.union(footprints), -SKIN), floor)])


def _carried_on(lines: np.ndarray, open_floor: shapely.Geometry, floor: shapely.Geometry) -> np.ndarray:
    """A wall goes on behind the furniture that hides it, as far as the next open floor."""
    walls = Walls.along(lines, 0, 0)
    walls = walls[walls.lengths() >= SURE_LINE]
    ends, outward = walls.lines.reshape(-1, 2), np.stack([-walls.directions(), walls.directions()], 1).reshape(-1, 2)
    probes = ends[:, None] + outward[:, None] * np.arange(SKIN, LONGEST_HIDDEN, SKIN)[:, None]
    x, y = probes.transpose(2, 0, 1)
    is_hidden = ~shapely.contains_xy(open_floor, x, y) & shapely.contains_xy(_grown(floor, SKIN), x, y)
    steps = is_hidden.cumprod(1).sum(1)
    rows = np.flatnonzero(steps >= 3)
    return np.stack([ends[rows], probes[rows, steps[rows] - 1]], 1)


def _grown(shape: shapely.Geometry, distance: float) -> shapely.Geometry:
    return shape.buffer(distance, join_style="mitre", mitre_limit=2)


def _area_of(is_in: np.ndarray, occupancy: Occupancy) -> shapely.Geometry:
    """The union of the cells, by way of each row's runs."""
    row, column = np.nonzero(np.diff(is_in, prepend=False, append=False))
    area = shapely.union_all(shapely.box(column[::2], row[::2], column[1::2], row[::2] + 1)).simplify(0)
    *corner, yaw = occupancy.origin
    return shapely.transform(area, lambda xy: turn(xy * occupancy.resolution, yaw) + corner)
