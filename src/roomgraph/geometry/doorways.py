"""Where doors open the walls that they stand in."""

from collections.abc import Sequence

import numpy as np
import shapely

from roomgraph.core.scene import Box
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.tiles import groups
from roomgraph.geometry.walls import PARALLEL, THIN, Walls, wall_lines

BESIDE = 0.15
"""In metres: how far from its wall a door's box may be."""
NARROWEST, USUAL_WIDTH = 0.4, 0.85
HIGHEST_SILL = 0.9
"""A door whose underside is higher than this over the floor is a hatch."""
HINGE = 0.25


def standing_open(doors: Sequence[Box], walls: Walls) -> np.ndarray:
    """Which doors hang on the end of a wall, and stick out from it into the room."""
    is_open = np.zeros(len(doors), bool)
    flat = [row for row, o in enumerate(doors) if not o.trace and wall_lines(o, HINGE)]
    leaves = Walls.of([doors[row] for row in flat], lowest=0)
    tips, pieces = shapely.points(leaves.lines.reshape(-1, 2)), walls + leaves
    heights = np.repeat((leaves.base + leaves.top) / 2, 2)

    tip, piece = shapely.STRtree(pieces.bodies()).query(tips, "dwithin", NARROWEST)
    is_other = (
        (piece != len(walls) + tip // 2) & (pieces.base[piece] < heights[tip]) & (heights[tip] < pieces.top[piece])
    )
    is_free = np.bincount(tip[is_other], minlength=len(tips)) == 0
    tip, end = shapely.STRtree(shapely.points(walls.lines.reshape(-1, 2))).query(tips, "dwithin", HINGE)
    is_across = np.abs((leaves.directions()[tip // 2] * walls.directions()[end // 2]).sum(1)) < 0.85
    is_along = np.bincount(tip[~is_across], minlength=len(tips)) > 0
    hinges = tip[is_across & ~is_along[tip] & is_free[tip ^ 1]]
    is_open[np.array(flat, int)[hinges // 2]] = True
    return is_open


def doorways(doors: Sequence[Box], walls: Walls) -> Walls:
    """For each door, its line along its wall, with that wall's thickness.

    A box that holds a door's swing is square, and takes the direction of the wall that it overlaps most. Where nothing
    shows the direction, the line is a point.
    """
    boxes = Boxes.of(doors)
    center, length, depth = boxes.center, boxes.size[:, :2].max(1), boxes.size[:, :2].min(1)
    heading = boxes.yaw + np.pi / 2 * (boxes.size[:, 1] > boxes.size[:, 0])
    along = np.column_stack([np.cos(heading), np.sin(heading)])
    is_flat = (depth <= THIN) & (length >= np.maximum(1.5 * depth, NARROWEST))
    lines = center[:, None, :2] + (along * (is_flat * length / 2)[:, None])[:, None] * [[-1], [1]]
    thickness = depth * is_flat

    corners, bodies = boxes.corners(0.01), walls.bodies()
    footprints = shapely.polygons(corners)
    corners[length == 0] = boxes.corners(USUAL_WIDTH)[length == 0]
    door, wall = shapely.STRtree(bodies).query(footprints, "dwithin", BESIDE)
    start, direction = walls.lines[wall, 0], walls.directions()[wall]
    reach = ((corners[door] - start[:, None]) * direction[:, None]).sum(2)
    first, last = reach.min(1), reach.max(1)
    overlap = np.minimum(last, walls.lengths()[wall]) - np.maximum(first, 0)
    aside = shapely.distance(footprints[door], bodies[wall])
    is_level = (center[door, 2] > walls.base[wall]) & (center[door, 2] < walls.top[wall])
    is_parallel = np.abs((along[door] * direction[:, ::-1] * [1, -1]).sum(1)) < PARALLEL
    hosts = np.flatnonzero(is_level & (overlap >= NARROWEST) & (is_parallel | ~is_flat[door]))
    for rows in groups(door[hosts]):
        best = hosts[rows[(overlap - 4 * aside)[hosts[rows]].argmax()]]
        lines[door[best]] = start[best] + direction[best] * [[first[best]], [last[best]]]
        thickness[door[best]] = walls.thickness[wall[best]]
    return Walls(lines, thickness, center[:, 2] - boxes.size[:, 2] / 2, center[:, 2] + boxes.size[:, 2] / 2)
