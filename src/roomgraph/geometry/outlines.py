"""A room's outline on the floor plan, and its centre."""

from collections.abc import Sequence

import numpy as np
import shapely

from roomgraph.core.scene import Box, Point, Vec3
from roomgraph.geometry.boxes import Boxes

CENTER_HEIGHT = 1.2
"""A room's centre is this far above its floor, at the height of a chest."""


def hull(points: np.ndarray) -> shapely.Polygon:
    """The convex hull of points (..., 2)."""
    return shapely.convex_hull(shapely.linestrings(points.reshape(-1, 2)))


def outline_around(objects: Sequence[Box], boxes: Boxes) -> shapely.Polygon:
    """The hull of the objects' footprints. `boxes` are the same objects."""
    corners = boxes.corners()
    traces = [line for o in objects if o.trace for line in o.trace]
    if not traces:
        return hull(corners)
    # Walls traced from points are tighter than boxes along the scan's axes, so only the boxes' cores count.
    middles = corners.mean(1, keepdims=True)
    cores = middles + (corners - middles) / 4
    return hull(np.concatenate([np.reshape(traces, (-1, 2)), cores.reshape(-1, 2)]))


def center_and_corners(outline: shapely.Polygon, level: float, convex: bool = True) -> tuple[Vec3, tuple[Point, ...]]:
    """To a millimetre. `level` is the floor's height. A `convex` outline saves the test that an L needs."""
    middle = shapely.centroid(outline)
    if not convex and not outline.contains(middle):
        middle = outline.representative_point()
    ring = outline if convex else outline.exterior
    *corners, _first_again, (x, y) = shapely.get_coordinates([ring, middle]).round(3).tolist()
    return (x, y, round(level + CENTER_HEIGHT, 3)), tuple(map(tuple, corners))
