"""A room's outline on the floor plan, and its centre."""

from collections.abc import Sequence

import numpy as np
import shapely

from roomgraph.core.scene import Box, Point, Vec3
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.tiles import nearest

CENTER_HEIGHT = 1.2
"""A room's centre is this far above its floor, at the height of a chest."""
FOOT_STEP, LOOKS = 0.4, 24
"""For `share_out`: the metres between points along the walls, and how many sites each tries."""
STRAIGHTENING = 1.2, 0.8, 0.4, 0.2


def hull(points: np.ndarray) -> shapely.Polygon:
    """The convex hull of points (..., 2)."""
    return shapely.convex_hull(shapely.linestrings(points.reshape(-1, 2)))


def area_within(outline: Sequence[Point]) -> shapely.Geometry:
    """A valid shape, which is empty if there are under three corners."""
    return shapely.Polygon(outline if len(outline) > 2 else None).buffer(0)


def triangles_in(outline: Sequence[Point]) -> np.ndarray:
    """(n, 3, 2): anticlockwise triangles that fill it."""
    pieces = shapely.orient_polygons(shapely.get_parts(shapely.constrained_delaunay_triangles(area_within(outline))))
    return shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3]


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


def share_out(outline: shapely.Polygon, sites: Sequence[np.ndarray]) -> list[shapely.Polygon | None]:
    """For each set of points (n, 2), the part of the outline that is nearest to it, if there is one.

    The foot of each wall goes to the nearest point that can see it, so that no share leaks through a wall.
    """
    if len(sites) == 1:
        return [outline]
    points, owner = np.concatenate(sites), np.repeat(np.arange(len(sites)), [len(own) for own in sites])
    feet = shapely.get_coordinates(outline.buffer(-0.05, join_style="mitre").segmentize(FOOT_STEP))
    near = nearest(points, feet, min(LOOKS, len(points))).reshape(len(feet), min(LOOKS, len(points)))
    shapely.prepare(outline)
    sees = shapely.covers(outline, shapely.linestrings(np.stack(np.broadcast_arrays(feet[:, None], points[near]), 2)))
    owner = np.append(owner, owner[near[np.arange(len(feet)), sees.argmax(1)]])
    points, first = np.unique(np.concatenate([points, feet]).round(2), axis=0, return_index=True)
    points += np.random.default_rng(0).uniform(-0.002, 0.002, points.shape)  # GEOS fails on four points of one circle
    patches = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(points), extend_to=outline, ordered=True))
    shares = [shapely.union_all(shapely.make_valid(patches[owner[first] == n])) for n in range(len(sites))]
    pieces = [_polygons(share.intersection(outline), own) for share, own in zip(shares, sites, strict=True)]
    parts = np.array([own[0] if own else None for own in pieces])
    for stray in (piece for own in pieces for piece in own[1:]):  # it goes to the neighbour that it touches most
        best = np.nanargmax(shapely.area(shapely.intersection(parts, stray.buffer(0.01))))
        whole = parts[best].union(stray)
        parts[best] = whole if isinstance(whole, shapely.Polygon) else parts[best]
    found = np.flatnonzero(~shapely.is_missing(parts))
    parts[found] = _straightened(parts[found], [sites[number] for number in found.tolist()])
    return parts.tolist()


def _straightened(parts: np.ndarray, sites: Sequence[np.ndarray]) -> np.ndarray:
    """With the borders between the parts as straight as they can be while each keeps its points."""

    def held(shapes: np.ndarray) -> int:
        return sum(shapely.intersects_xy(shape, own).sum() for shape, own in zip(shapes, sites, strict=True))

    tries = (shapely.coverage_simplify(parts, tolerance, simplify_boundary=False) for tolerance in STRAIGHTENING)
    return next((shapes for shapes in tries if shapely.is_valid(shapes).all() and held(shapes) >= held(parts)), parts)


def _polygons(shape: shapely.Geometry, points: np.ndarray) -> list[shapely.Polygon]:
    """Those of the shape, from the one that holds most of the points."""
    parts = [part for part in shapely.get_parts(shape) if isinstance(part, shapely.Polygon) and part.area > 0]
    return sorted(parts, key=lambda part: (-shapely.intersects_xy(part, points).sum(), -part.area))


def center_and_corners(outline: shapely.Polygon, level: float, convex: bool = True) -> tuple[Vec3, tuple[Point, ...]]:
    """To a millimetre. `level` is the floor's height. A `convex` outline saves the test that an L needs."""
    middle = shapely.centroid(outline)
    if not convex and not outline.contains(middle):
        middle = outline.representative_point()
    ring = outline if convex else outline.exterior
    *corners, _first_again, (x, y) = shapely.get_coordinates([ring, middle]).round(3).tolist()
    return (x, y, round(level + CENTER_HEIGHT, 3)), tuple(map(tuple, corners))
