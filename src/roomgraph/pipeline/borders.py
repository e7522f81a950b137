"""Where rooms end: each takes its cell, or its share of an open plan."""

from collections.abc import Sequence

import numpy as np
import shapely

from roomgraph.core.scene import SceneRoom
from roomgraph.geometry.outlines import share_out
from roomgraph.geometry.tiles import groups
from roomgraph.pipeline.clusters import Evidence
from roomgraph.pipeline.config import Config
from roomgraph.pipeline.layout import OPEN
from roomgraph.pipeline.open_plans import centres_by_cell
from roomgraph.pipeline.spaces import Space
from roomgraph.pipeline.standing import footing
from roomgraph.vocabulary.things import role

MOSTLY_INSIDE = 0.6
"""A room that has this share of its objects in one cell takes its border from that cell."""
ALL_LISTED = 0.75
"""A source whose outlines hold this share of the objects has listed every room."""
OVERLAP = 0.3
"""A cell of which another room covers this share is not an empty room."""


def draw_borders(
    spaces: Sequence[Space], room: np.ndarray, evidence: Evidence, given: Sequence[SceneRoom], config: Config
) -> list[Space]:
    """Give the spaces their borders, and give a new one for each empty cell. `room` is each object's space."""
    cells = evidence.layout.cells
    if not cells:
        return []
    sites: dict[int, dict[int, np.ndarray]] = {}  # by cell and then by space, the points that are surely that space's
    for rows in groups(room):
        numbers, counts = np.unique(evidence.cell[rows], return_counts=True)
        cell = int(numbers[counts.argmax()])
        if cell != OPEN and counts.max() >= MOSTLY_INSIDE * len(rows):
            sites.setdefault(cell, {})[room[rows[0]]] = _sites(rows[evidence.cell[rows] == cell], evidence)
    for cell, numbers in centres_by_cell(evidence, given, config).items():
        for number in numbers.tolist() if cell != OPEN else ():
            sites.setdefault(cell, {}).setdefault(number, np.array([given[number].center])[:, :2])

    for cell, points in sites.items():
        outline, level, _ = cells[cell]
        for number, border in zip(points, share_out(outline, list(points.values())), strict=True):
            space = spaces[number]
            space.border, space.level, space.cell = space.border or border, level, outline

    _level_the_empty(spaces, sorted({cell.level for cell in cells}))
    is_outlined = np.array([len(room.outline) > 2 for room in given] + [False])  # the last is for NO_ROOM
    if is_outlined.sum() > 1 and is_outlined[evidence.known].mean() > ALL_LISTED:
        return []  # what a plan with all its rooms leaves out is a shaft or a void
    nothing, in_use = (
        evidence.furniture[np.arange(0)],
        np.bincount(evidence.cell[evidence.cell != OPEN], minlength=len(cells)),
    )
    empty = [
        cell
        for n, cell in enumerate(cells)
        if n not in sites
        and in_use[n] < config.rooms.fewest_objects
        and cell.outline.area >= config.rooms.empty_room_area
    ]
    others = [space for space in spaces if space.cell is None and space.floor_height() is not None]
    tree, heights = shapely.STRtree([s.outline() for s in others]), np.array([s.floor_height() for s in others])
    found = []
    for outline, level, _ in sorted(empty, key=lambda cell: round(cell.outline.area, 3)):
        near = tree.query(outline)
        covered = shapely.area(
            shapely.intersection(tree.geometries[near[np.abs(heights[near] - level) < 1.5]], outline)
        )
        if covered.sum() < OVERLAP * outline.area:
            found.append(Space(nothing, None, outline, level, cell=outline))
    return found


def _level_the_empty(spaces: Sequence[Space], levels: Sequence[float]) -> None:
    """A room of which the source gives only an outline is as high as the others of its floor."""
    floors = sorted({space.stated.floor or 0 for space in spaces if space.stated})
    level_of = dict(zip(floors, levels, strict=False))
    level_of |= {
        s.stated.floor or 0: s.level for s in spaces if s.stated and s.stated.floor is not None and s.level is not None
    }
    for space in spaces:
        if space.stated and space.border and space.floor_height() is None:
            space.level = level_of.get(space.stated.floor or 0)


def _sites(rows: np.ndarray, evidence: Evidence) -> np.ndarray:
    """The objects' places, and the corners of those that stand, so that a border goes round them. Doors are on it."""
    objects = evidence.furniture[rows]
    is_door = objects.are(role("door"))
    if is_door.all():
        return evidence.places[rows, :2]
    middles = evidence.places[rows, None, :2]
    corners = (middles + 0.8 * (objects.boxes.corners() - middles))[~is_door & footing(objects).stands]
    return np.concatenate([middles[~is_door, 0], corners.reshape(-1, 2)])
