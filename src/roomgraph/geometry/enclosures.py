"""The spaces that walls enclose on one storey."""

from typing import NamedTuple

import numpy as np
import shapely

from roomgraph.geometry.tiles import groups


class EnclosureConfig(NamedTuple):
    """In metres."""

    crack: float = 0.2
    """Walls are thickened by this on each side, which seals gaps of twice as much."""
    doorway: float = 1.4
    """The widest gap between a wall's free end and the next wall that still parts two rooms."""
    touching: float = 0.3
    """A wall's end this near another wall meets it, and an object this near a space is in it."""
    smallest_area: float = 0.7


SMOOTHING = 0.03


def find_gaps(lines: np.ndarray, config: EnclosureConfig) -> np.ndarray:
    """Lines (n, 2, 2) that carry each wall's free end on to the wall that it points at."""
    walls = shapely.linestrings(lines)
    tree = shapely.STRtree(walls)
    ends = lines.reshape(-1, 2)  # those of wall i are 2i and 2i + 1
    outward = (lines - lines[:, ::-1]).reshape(-1, 2)
    outward = outward / np.hypot(*outward.T)[:, None]

    end, wall = tree.query(shapely.points(ends), "dwithin", config.touching)
    free = np.setdiff1d(np.arange(len(ends)), end[wall != end // 2])
    rays = np.stack([ends[free] + outward[free] * 2 * config.crack, ends[free] + outward[free] * config.doorway], 1)
    ray, wall = tree.query(shapely.linestrings(rays), "dwithin", config.crack)
    gaps = shapely.shortest_line(shapely.points(ends[free[ray]]), walls[wall])
    shortest = [rows[shapely.length(gaps[rows]).argmin()] for rows in groups(ray)]
    return shapely.get_coordinates(gaps[shortest]).reshape(-1, 2, 2)


def find_enclosures(lines: np.ndarray, config: EnclosureConfig) -> list[shapely.Polygon]:
    """The holes in the thickened lines (n, 2, 2), grown back to the lines themselves."""
    solid = shapely.union_all(shapely.buffer(shapely.linestrings(lines), config.crack, cap_style="square"))
    holes = [shapely.Polygon(ring) for part in shapely.get_parts(solid) for ring in part.interiors]
    spaces = [hole.buffer(config.crack, join_style="mitre", mitre_limit=2).simplify(SMOOTHING) for hole in holes]
    return [space for space in spaces if space.area >= config.smallest_area and isinstance(space, shapely.Polygon)]


def share_out(outlines: list[shapely.Polygon], centers: np.ndarray) -> list[shapely.Polygon]:
    """The outlines, with each that holds several of the `centers` (n, 2) cut into the parts nearest to each."""
    shares = []
    for outline in outlines:
        inside = np.unique(centers[shapely.contains_xy(outline, centers)], axis=0)
        if len(inside) < 2:
            shares.append(outline)
            continue
        for cell in shapely.voronoi_polygons(shapely.multipoints(inside), extend_to=outline).geoms:
            shares.append(max(shapely.get_parts(cell.intersection(outline)), key=shapely.area))
    return shares


def locate(xy: np.ndarray, is_door: np.ndarray, outlines: list[shapely.Polygon], reach: float) -> np.ndarray:
    """The outline that each point is in, or within `reach` of; -1 for the rest."""
    points = shapely.points(xy)
    point, outline = shapely.STRtree(outlines).query(points, "dwithin", reach)
    shapes = np.array(outlines, object)[outline]
    distance = shapely.distance(points[point], shapes)
    # A door stands in two spaces. It goes to the emptier, which is how a bare hallway comes to be seen as one.
    crowd = np.bincount(outline[~is_door[point] & (distance == 0)], minlength=len(outlines))
    cost = np.where(is_door[point], crowd[outline], distance.round(4))
    # Where one space lies inside another, the smaller is meant.
    worst_first = np.lexsort((shapely.area(shapes).round(4), cost))[::-1]
    found = np.full(len(xy), -1)
    found[point[worst_first]] = outline[worst_first]  # of a point's candidates, the last one written stays
    return found
