"""The spaces that walls enclose on one storey."""

from typing import NamedTuple

import numpy as np
import shapely

from roomgraph.geometry.tiles import groups
from roomgraph.geometry.walls import PARALLEL, Walls


class EnclosureConfig(NamedTuple):
    """In metres."""

    crack: float = 0.2
    """Walls are thickened by this on each side, which seals gaps of twice as much."""
    doorway: float = 1.4
    """The widest gap between a wall's free end and the next wall that still parts two rooms."""
    wide_doorway: float = 2.4
    """The same, between two walls that run on in one line."""
    touching: float = 0.3
    """A wall's end this near another wall meets it."""
    embedded: float = 0.45
    """A thing in a wall, such as a window, belongs to a space that is this near,"""
    overhang: float = 0.08
    """and any other thing to one that is this near, which is less than through a wall."""
    smallest_area: float = 0.7


SMOOTHING = 0.03
DOOR_DEPTH = 0.2
"""In metres. A door that is this much nearer to one space than to another is in the first."""
JAMB = 0.6
"""In metres. A piece this short across a wall's end is its cap, and makes no corner."""


def find_gaps(walls: Walls, fillings: Walls, config: EnclosureConfig) -> np.ndarray:
    """Lines (n, 2, 2) that carry each wall's free end on to the wall that it points at, one for each doorway.

    `fillings` are the doors and windows, which end a gap but start none.
    """
    pieces = walls + fillings
    bodies = pieces.bodies()
    tree = shapely.STRtree(bodies)
    along, length = pieces.directions(), pieces.lengths()
    owner = np.repeat(np.flatnonzero(length[: len(walls)] >= np.minimum(2 * walls.thickness, 1)), 2)
    is_last = np.arange(len(owner)) % 2
    ends, outward = pieces.lines[owner, is_last], along[owner] * (2 * is_last - 1)[:, None]

    end, other = tree.query(shapely.points(ends), "dwithin", config.touching)
    is_across = np.abs(_cross(outward[end], along[other])) > PARALLEL
    goes_on = ((pieces.lines[other] - ends[end, None]) * outward[end, None]).sum(2).max(1) > 2 * config.crack
    free = np.setdiff1d(np.arange(len(ends)), end[(is_across & (length[other] > JAMB)) | goes_on])

    rays = ends[free, None] + outward[free, None] * np.array([[2 * config.crack], [config.wide_doorway]])
    ray, other = tree.query(shapely.linestrings(rays), "dwithin", config.crack)
    gaps = shapely.get_coordinates(shapely.shortest_line(shapely.points(ends[free[ray]]), bodies[other]))
    gaps = gaps.reshape(-1, 2, 2)
    ahead = ((gaps[:, 1] - gaps[:, 0]) * outward[free[ray]]).sum(1)
    width = np.hypot(*(gaps[:, 1] - gaps[:, 0]).T)
    width[(ahead < 0.7 * width) | (width < 2 * config.crack)] = np.inf
    best = np.array([rows[width[rows].argmin()] for rows in groups(ray)], int)
    meets_a_side = np.abs(_cross(outward[free[ray[best]]], along[other[best]])) > PARALLEL
    meets_a_side &= length[other[best]] > JAMB
    is_narrow = width[best] <= np.where(meets_a_side, config.doorway, config.wide_doorway) + config.crack
    best, meets_a_side = best[is_narrow], meets_a_side[is_narrow]

    # The ways round both ends of a screen are no doorways, unless each faces the end of another wall.
    wall = owner[free[ray[best]]]
    is_screen = np.bincount(wall[meets_a_side], minlength=len(pieces))[wall] == 2
    return _one_a_doorway(gaps[best[~is_screen]])


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


def _one_a_doorway(gaps: np.ndarray) -> np.ndarray:
    """Both sides of a doorway, and both faces of its wall, each find it."""
    middles = shapely.points(gaps.mean(1))
    later, earlier = shapely.STRtree(middles).query(middles, "dwithin", 0.35)
    return np.delete(gaps, later[later > earlier], 0)


def find_enclosures(walls: Walls, config: EnclosureConfig) -> list[shapely.Polygon]:
    """The holes in the thickened walls, grown back to the walls' faces."""
    solid = shapely.union_all(walls.bodies(config.crack))
    parts = [part for part in shapely.get_parts(solid) if part.interiors]
    holes = np.array([shapely.Polygon(ring) for part in parts for ring in part.interiors], object)
    blocks = np.array([shapely.Polygon(part.exterior) for part in parts], object)
    for hole, block in shapely.STRtree(blocks).query(holes, "contains").T.tolist():  # a corridor around other rooms
        holes[hole] = holes[hole].difference(blocks[block])
    spaces = [hole.buffer(config.crack, join_style="mitre", mitre_limit=2).simplify(SMOOTHING) for hole in holes]
    return [space for space in spaces if space.area >= config.smallest_area and isinstance(space, shapely.Polygon)]


def locate(xy: np.ndarray, is_door: np.ndarray, outlines: list[shapely.Polygon], reach: np.ndarray) -> np.ndarray:
    """The outline that each point is in, or within its `reach` of; -1 for the rest."""
    points = shapely.points(xy)
    point, outline = shapely.STRtree(outlines).query(points, "dwithin", reach)
    shapes = np.array(outlines, object)[outline]
    distance = shapely.distance(points[point], shapes)
    least = np.full(len(xy), np.inf)
    np.minimum.at(least, point, distance)
    # A door in a wall stands in two spaces. It goes to the emptier, so that a bare hallway comes to be seen as one.
    crowd = np.bincount(outline[~is_door[point] & (distance == least[point])], minlength=len(outlines))
    door_cost = np.where(distance > least[point] + DOOR_DEPTH, np.inf, crowd[outline])
    cost = np.where(is_door[point], door_cost, distance.round(4))
    # Where one space lies inside another, the smaller is meant.
    worst_first = np.lexsort((shapely.area(shapes).round(4), cost))[::-1]
    found = np.full(len(xy), -1)
    found[point[worst_first]] = outline[worst_first]  # of a point's candidates, the last one written stays
    return found
