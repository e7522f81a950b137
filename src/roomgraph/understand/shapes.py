"""Where each room is: its outline, its centre, its floor, and the rooms that it connects to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from roomgraph.labels import is_passage
from roomgraph.model.features import Boxes
from roomgraph.scene import Box, Id, Point, Vec3
from roomgraph.understand.floors import storey_of, storeys
from roomgraph.understand.rooms import Layout
from roomgraph.understand.tiles import groups
from roomgraph.understand.walls import lines_of

CENTER_HEIGHT = 1.2
_LEAST_SIDE = 0.2  # of a footprint, so that even one bare centre has an outline
_WALLED_REACH, _OPEN_REACH = 0.4, 1.2  # how far from a door a room may end: at its walls, or at its last furniture


class Shape(NamedTuple):
    floor: int
    center: Vec3
    outline: tuple[Point, ...]
    connections: tuple[Id, ...]


def shapes(layout: Layout, objects: Sequence[Box], boxes: Boxes) -> list[Shape]:
    spaces = layout.spaces
    corners = footprints(boxes)
    outlines = [s.outline or hull(_bounds(corners[s.rows], [objects[row] for row in s.rows.tolist()])) for s in spaces]
    heights = [s.level if s.level is not None else boxes.floor_height(s.rows) for s in spaces]
    floors = [0]
    connections: list[tuple[Id, ...]] = [()]
    if len(spaces) > 1:
        levels = storeys(np.array(heights), np.array([len(s.rows) + 0.1 for s in spaces]))
        storey = storey_of(np.array(heights), levels, 0.9)
        floors = storey.tolist()
        connections = _connections(layout, objects, np.array(outlines, object), storey, levels)
    return [
        Shape(floor if space.floor is None else space.floor, *place_of(outline, height, bool(space.outline)), connected)
        for space, outline, height, floor, connected in zip(spaces, outlines, heights, floors, connections, strict=True)
    ]


def _bounds(corners: np.ndarray, members: Sequence[Box]) -> np.ndarray:
    """The points to draw a room around. Walls traced from points are tighter than boxes along the scan's axes."""
    traces = [line for o in members if o.trace for line in o.trace]
    if not traces:
        return corners
    middles = corners.mean(1, keepdims=True)
    return np.concatenate([np.reshape(traces, (-1, 2)), (middles + (corners - middles) / 4).reshape(-1, 2)])


def footprints(boxes: Boxes) -> np.ndarray:
    return boxes.corners(_LEAST_SIDE)


def hull(corners: np.ndarray) -> shapely.Polygon:
    return shapely.convex_hull(shapely.linestrings(corners.reshape(-1, 2)))


def place_of(outline: shapely.Polygon, floor: float, concave: bool = False) -> tuple[Vec3, tuple[Point, ...]]:
    """A room's centre, at the height of a chest, and its corners. An L's centroid can lie outside it."""
    middle = shapely.centroid(outline)
    if concave and not outline.contains(middle):
        middle = outline.representative_point()
    *corners, _, (x, y) = shapely.get_coordinates([outline.exterior if concave else outline, middle]).round(3).tolist()
    return (x, y, round(floor + CENTER_HEIGHT, 3)), tuple(map(tuple, corners))


def _connections(
    layout: Layout, objects: Sequence[Box], outlines: np.ndarray, storey: np.ndarray, levels: np.ndarray
) -> list[tuple[Id, ...]]:
    """Each door or gap joins the nearest room on one side of it to the nearest on the other."""
    doors = [(_ends(o), o.center[2]) for o in objects if is_passage(o.label)]
    doors += [(ends, level + 1) for ends, level in layout.doorways]
    joined: list[set[int]] = [set() for _ in layout.spaces]
    if doors:
        ends = np.array([ends for ends, _ in doors])
        middle, along = ends.mean(1), ends[:, 1] - ends[:, 0]
        across = along[:, ::-1] * [1, -1] / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
        reach = np.array([_WALLED_REACH if space.outline else _OPEN_REACH for space in layout.spaces])
        door, room = shapely.STRtree(outlines).query(shapely.points(middle), "dwithin", _OPEN_REACH)
        near = storey_of(np.array([height for _, height in doors]), levels, 0)[door] == storey[room]
        near &= shapely.distance(shapely.points(middle[door]), outlines[room]) <= reach[room]
        door, room = door[near], room[near]
        front, back = (
            shapely.distance(shapely.points(middle + way * across)[door], outlines[room]) for way in (0.3, -0.3)
        )
        for rows in groups(door):
            cost = front[rows, None] + back[rows] + np.diag(np.full(len(rows), np.inf))
            a, b = (room[rows[i]] for i in np.unravel_index(cost.argmin(), cost.shape))
            if cost.min() <= (reach[a] + reach[b]) * 0.45:
                joined[a].add(b)
                joined[b].add(a)
    return [tuple(layout.spaces[other].id for other in sorted(others)) for others in joined]


def _ends(door: Box) -> np.ndarray:
    lines = lines_of(door)
    return np.reshape(lines[0] if lines else door.center[:2] * 2, (2, 2))
