"""From a mesh to a box, to a wall's lines, or to an outline."""

import math
from itertools import pairwise

import numpy as np
import shapely
from msgspec import structs
from numpy.typing import ArrayLike

from roomgraph.core.scene import Id, SceneObject, Segment, check_finite
from roomgraph.geometry.boxes import turn
from roomgraph.geometry.frames import vec3
from roomgraph.geometry.walls import LOWEST, THIN

TIGHTER = 0.9
"""A box leaves the object's own axes only for others along which it covers this share of the ground, or less."""
KNEE, STOREY = 0.5, 3.0
"""In metres. Walls are cut so far above their feet, under the windows, and again a storey higher."""

_CUBE = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], float)
_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def box_corners(low: ArrayLike, high: ArrayLike) -> np.ndarray:
    """(8, 3)."""
    return np.add(low, _CUBE * np.subtract(high, low))


def box_faces(corners: np.ndarray) -> np.ndarray:
    """(12, 3, 3): the triangles of a box from `box_corners`, which face outward."""
    return corners[[face for a, b, c, d in _SIDES for face in ((a, b, c), (a, c, d))]]


def box_around(id: Id, label: str, points: np.ndarray, yaw: float = 0) -> SceneObject:
    """The upright box around points (n, 3). `yaw` is the turn of the object's own axes."""
    low, high = _bounds(points, yaw)
    check_finite(id, "mesh", (*low, *high))
    area = (high[0] - low[0]) * (high[1] - low[1])
    if area > 1e-6 and not _fills(points, yaw, low, high):
        envelope = shapely.oriented_envelope(shapely.linestrings(points[:, :2]))
        if envelope.length > 0 and envelope.area < TIGHTER * area:
            (x1, y1), (x2, y2) = shapely.get_coordinates(envelope)[:2].tolist()
            yaw = (math.atan2(y2 - y1, x2 - x1) + math.pi / 4) % (math.pi / 2) - math.pi / 4
            low, high = _bounds(points, yaw)
    middle = (low + high) / 2
    return SceneObject(id, label, vec3([*turn(middle[:2], yaw), middle[2]]), vec3(high - low), round(yaw, 6))


def _fills(points: np.ndarray, yaw: float, low: np.ndarray, high: np.ndarray) -> bool:
    """Whether they are just the corners of these bounds, as an upright box's are."""
    half = (high - low)[:2] / 2
    return len(points) == len(_CUBE) and np.abs(np.abs(turn(points[:, :2], -yaw) - low[:2] - half) - half).max() < 1e-4


def _bounds(points: np.ndarray, yaw: float) -> tuple[np.ndarray, np.ndarray]:
    cos, sin = math.cos(yaw), math.sin(yaw)
    along = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ points.T
    return along.min(1), along.max(1)


def yaw_of(frame: np.ndarray) -> float:
    """The turn about z of a transform (3 or 4 square), by the first of its axes that is not upright."""
    x, y, _ = frame[:3, 0] if abs(frame[2, 0]) < math.hypot(frame[0, 0], frame[1, 0]) else frame[:3, 1]
    return math.atan2(y, x)


def is_one_wall(box: SceneObject) -> bool:
    """Whether the box is the wall itself, and not one around a corner, a curve or a whole house's walls."""
    return not box.size or min(box.size[:2]) <= THIN or box.size[2] < LOWEST


def cut_walls(box: SceneObject, triangles: np.ndarray, scale: float = 1) -> list[SceneObject]:
    """The box, with the lines along which its triangles (n, 3, 3) stand: one box for each storey that differs.

    A unit of theirs is `scale` metres.
    """
    base, top = float(triangles[..., 2].min()), float(triangles[..., 2].max())
    count = int(np.clip(round((top - base) * scale / STOREY), 1, 200))
    levels = np.linspace(base, top, count + 1).tolist()
    storeys: list[tuple[float, tuple[Segment, ...]]] = []
    for level in levels[:-1]:
        lines = _section(triangles, level + min(KNEE / scale, (top - base) / 2), scale)
        if not storeys or (lines and lines != storeys[-1][1]):
            storeys.append((level, lines))
    walls, (x, y, _), (width, depth, _) = list[SceneObject](), box.center, box.size or (0, 0, 0)
    for (low, lines), high in zip(storeys, [*(level for level, _ in storeys[1:]), top], strict=True):
        id = f"{box.id} #{len(walls) + 1}" if walls else box.id
        own = {"center": vec3([x, y, (low + high) / 2]), "size": vec3([width, depth, high - low])}
        walls.append(structs.replace(box, id=id, trace=lines or None, **own))
    return walls


def _section(triangles: np.ndarray, height: float, scale: float) -> tuple[Segment, ...]:
    """Where the triangles cross a level, as few straight lines."""
    is_above = triangles[..., 2] > height
    start, is_cut = triangles, is_above != np.roll(is_above, -1, 1)
    start, end = start[is_cut], np.roll(triangles, -1, 1)[is_cut]  # a triangle that crosses has two such edges
    points = start + (end - start) * ((height - start[:, 2]) / (end[:, 2] - start[:, 2]))[:, None]
    pieces = shapely.linestrings(points[:, :2].reshape(-1, 2, 2))
    merged = shapely.line_merge(shapely.union_all(pieces, grid_size=0.001 / scale)).simplify(0.02 / scale)
    paths = (np.round(part.coords, 6).tolist() for part in shapely.get_parts(merged.normalize()))
    return tuple((*a, *b) for path in paths for a, b in pairwise(path))


def footprint(triangles: np.ndarray) -> shapely.Polygon:
    """The largest piece of the ground that the triangles (n, 3, 3) cover, without its holes."""
    flat = shapely.polygons(triangles[..., :2])
    ground = shapely.union_all(flat[shapely.area(flat) > 1e-6], grid_size=0.001)
    parts = [part for part in shapely.get_parts(ground) if isinstance(part, shapely.Polygon) and part.area]
    return shapely.Polygon(max(parts, key=shapely.area).exterior).simplify(0.01) if parts else shapely.Polygon()
