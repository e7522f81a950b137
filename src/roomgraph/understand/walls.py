"""Rooms from walls: the spaces that they enclose on each storey."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from roomgraph.labels import is_passage, kind_of
from roomgraph.model.features import Boxes
from roomgraph.scene import Box, RoomMark
from roomgraph.understand.floors import storey_of, storeys
from roomgraph.understand.tiles import groups

THICKEST = 0.5  # metres; a thicker "wall" is a box around several, and says nothing about where they run
LOWEST = 1.2
CRACK = 0.2  # walls are thickened by this on each side, which seals gaps of twice as much
DOORWAY = 1.4  # the widest gap between a wall's free end and the next wall that still parts two rooms
SMALLEST_SPACE = 0.7  # square metres
_AS_COMPLEX = np.array([1, 1j])


class Walls(NamedTuple):
    lines: np.ndarray  # (n, 2 ends, 2)
    base: np.ndarray  # (n,)
    drawn: bool
    """Whether the source gives the walls' directions, as a floor plan does, and not just boxes around them."""

    def divide(self, xy: np.ndarray) -> bool:
        """Whether any wall might have points in front and behind. It is quick, and False for most single rooms."""
        if len(self.lines) < 5 or len(self.lines) * len(xy) > 100_000:
            return len(self.lines) >= 5  # it takes five to enclose two rooms
        start, end = (self.lines @ _AS_COMPLEX).T
        seen = ((xy @ _AS_COMPLEX)[:, None] - start) / (end - start)  # along each wall from 0 to 1, and across it
        side = seen.imag * np.abs(end - start) * (np.abs(seen.real - 0.5) < 0.5)
        return bool((np.minimum(side.max(0), -side.min(0)) > 0.25).any())


class Spaces(NamedTuple):
    outlines: list[shapely.Polygon]
    levels: list[float]
    """The height of each space's floor."""
    of_object: np.ndarray
    """The space that each object is in, or -1."""
    doorways: list[tuple[np.ndarray, float]]
    """Gaps in the walls: their two ends, and the floor's height."""


def walls_of(objects: Sequence[Box]) -> Walls | None:
    """The lines of the walls, and of the doors that fill gaps in them. None if there are no usable walls."""
    pieces = [(line, o) for o in objects if kind_of(o.label) == "wall" for line in lines_of(o)]
    if not pieces:
        return None
    pieces += [(line, o) for o in objects if is_passage(o.label) for line in lines_of(o)]
    base = [o.center[2] - o.size[2] / 2 for _, o in pieces if o.size]
    return Walls(np.array([line for line, _ in pieces]).reshape(-1, 2, 2), np.array(base), pieces[0][1].yaw is not None)


def lines_of(o: Box) -> Sequence[Sequence[float]]:
    """Where an upright, flat thing runs on the floor plan."""
    if not o.size or o.size[2] < LOWEST:
        return ()
    if o.trace:
        return [line for line in o.trace if line[:2] != line[2:]]
    short, long = sorted(o.size[:2])
    if short > THICKEST or long < max(2 * short, 0.05):
        return ()
    half = long / 2 * np.exp(1j * (o.yaw or 0)) * (1 if o.size[0] >= o.size[1] else 1j)
    x, y, _ = o.center
    return [(x - half.real, y - half.imag, x + half.real, y + half.imag)]


def enclosed_spaces(walls: Walls, boxes: Boxes, marks: Sequence[RoomMark]) -> Spaces:
    """A space in which several `marks` stand is shared out among them."""
    levels = storeys(walls.base, np.full(len(walls.base), 1.0))
    wall_storey, object_storey = storey_of(walls.base, levels, 0.9), storey_of(boxes.center[:, 2], levels, 0.1)
    centers = np.array([mark.center for mark in marks]).reshape(-1, 3)
    spaces = Spaces([], [], np.full(len(boxes), -1), [])
    for storey, level in enumerate(levels.tolist()):
        lines = walls.lines[wall_storey == storey]
        doorways = _doorways(lines)
        outlines = _enclosures(np.concatenate([lines, doorways]))
        outlines = _share_out(outlines, centers[storey_of(centers[:, 2], levels, 0.1) == storey, :2])
        rows = np.flatnonzero(object_storey == storey)
        space = _locate(boxes[rows], outlines)
        spaces.of_object[rows] = np.where(space < 0, -1, space + len(spaces.outlines))
        spaces.outlines.extend(outlines)
        spaces.levels.extend([level] * len(outlines))
        spaces.doorways.extend((ends, level) for ends in doorways)
    return spaces


def _doorways(lines: np.ndarray) -> np.ndarray:
    """Lines (n, 2, 2) that carry each wall's free end on to the wall that it points at."""
    walls = shapely.linestrings(lines)
    tree = shapely.STRtree(walls)
    ends, outward = lines.reshape(-1, 2), (lines - lines[:, ::-1]).reshape(-1, 2)
    outward = outward / np.hypot(*outward.T)[:, None]
    end, wall = tree.query(shapely.points(ends), "dwithin", 1.5 * CRACK)
    free = np.setdiff1d(np.arange(len(ends)), end[wall != end // 2])
    rays = np.stack([ends[free] + outward[free] * 2 * CRACK, ends[free] + outward[free] * DOORWAY], 1)
    ray, wall = tree.query(shapely.linestrings(rays), "dwithin", CRACK)
    gaps = shapely.shortest_line(shapely.points(ends[free[ray]]), walls[wall])
    nearest = [rows[shapely.length(gaps[rows]).argmin()] for rows in groups(ray)]
    return shapely.get_coordinates(gaps[nearest]).reshape(-1, 2, 2)


def _enclosures(lines: np.ndarray) -> list[shapely.Polygon]:
    solid = shapely.union_all(shapely.buffer(shapely.linestrings(lines), CRACK, cap_style="square"))
    holes = [shapely.Polygon(ring) for part in shapely.get_parts(solid) for ring in part.interiors]
    spaces = [hole.buffer(CRACK, join_style="mitre", mitre_limit=2).simplify(0.03) for hole in holes]
    return [space for space in spaces if space.area >= SMALLEST_SPACE and isinstance(space, shapely.Polygon)]


def _share_out(outlines: list[shapely.Polygon], centers: np.ndarray) -> list[shapely.Polygon]:
    shares = []
    for outline in outlines:
        inside = np.unique(centers[shapely.contains_xy(outline, centers)], axis=0)
        if len(inside) < 2:
            shares.append(outline)
            continue
        for cell in shapely.voronoi_polygons(shapely.multipoints(inside), extend_to=outline).geoms:
            shares.append(max(shapely.get_parts(cell.intersection(outline)), key=shapely.area))
    return shares


def _locate(boxes: Boxes, outlines: list[shapely.Polygon]) -> np.ndarray:
    """The space that each object is in, or just outside of; -1 for the rest."""
    space, points = np.full(len(boxes), -1), shapely.points(boxes.center[:, :2])
    row, near = shapely.STRtree(outlines).query(points, "dwithin", 1.5 * CRACK)
    shapes = np.array(outlines, object)[near]
    distance = shapely.distance(points[row], shapes)
    # A door stands in two spaces. It goes to the emptier, which is how a bare hallway comes to be seen as one.
    is_door = np.array([is_passage(label) for label in boxes.labels], bool)[row]
    crowd = np.bincount(near[~is_door & (distance == 0)], minlength=len(outlines))
    # Where one space lies inside another, the smaller is meant.
    order = np.lexsort((shapely.area(shapes).round(4), np.where(is_door, crowd[near], distance.round(4))))[::-1]
    space[row[order]] = near[order]
    return space


def crossed(walls: Walls, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Which of the straight paths between points (n, 3) go through a wall of their own storey."""
    paths = shapely.linestrings(np.stack([start[:, :2], end[:, :2]], 1))
    path, wall = shapely.STRtree(shapely.linestrings(walls.lines)).query(paths, "crosses")
    above = start[path, 2] - walls.base[wall]
    return np.unique(path[(above > -0.2) & (above < 2.5)])
