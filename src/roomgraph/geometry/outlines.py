"""A room's outline on the floor plan, and its centre."""

from collections.abc import Sequence
from itertools import pairwise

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
    *corners, _first_again = shapely.get_coordinates(outline if convex else outline.exterior).tolist()
    x, y = _centroid(corners)
    if not convex and not shapely.contains_xy(outline, x, y):
        x, y = outline.representative_point().coords[0]
    return (_mm(x), _mm(y), round(level + CENTER_HEIGHT, 3)), tuple((_mm(x), _mm(y)) for x, y in corners)


def _centroid(corners: list[list[float]]) -> Point:
    """The mean of the triangles that fan out from the first corner, by their areas. Shapely's call takes longer."""
    origin, *others = (complex(x, y) for x, y in corners)
    total, moment = 0.0, 0j
    for a, b in pairwise(corner - origin for corner in others):
        area = (a.conjugate() * b).imag
        total, moment = total + area, moment + area * (a + b) / 3
    center = origin + moment / (total or 1)
    return center.real, center.imag


def _mm(metres: float) -> float:
    return round(metres * 1000) / 1000
