"""What the walls, the doors and a map say of a floor, before anything is known of its rooms."""

from typing import NamedTuple

import numpy as np
import shapely

from roomgraph.core.scene import SceneObject
from roomgraph.geometry.doorways import standing_open
from roomgraph.geometry.enclosures import EnclosureConfig, find_enclosures, find_gaps, locate
from roomgraph.geometry.storeys import storey_of
from roomgraph.geometry.walls import LOWEST, THIN, WAIST, Walls
from roomgraph.pipeline.config import Config
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import Floor
from roomgraph.pipeline.standing import THICKEST_SLAB, footing
from roomgraph.vocabulary.things import role

OPEN = -1
"""In place of a cell's number, for what no walls close in."""
BELOW_FLOOR = 0.1
"""In metres: how far under its storey's level an object's centre may be."""
MAP_HEIGHT = 2.6
"""How high a map's walls are taken to be."""
CAVITY = 0.75
"""A narrower space with nothing in it lies between the two faces of a wall."""
BY_A_WALL = 2.5
LINTEL = 1.8, 2.5
AROUND_FURNITURE = 1.0
INSET = 0.05
"""How far into its cell a thing in a wall is taken to be."""


class Cell(NamedTuple):
    """A space that walls close in. It is one room, or an open plan of several."""

    outline: shapely.Polygon
    level: float
    top: float


class Layout(NamedTuple):
    floor: int | None
    walls: Walls
    """With the doors and windows in them, and a map's walls."""
    gaps: Walls
    """The doorways that have no door."""
    cells: list[Cell]
    is_rough: bool = False
    """Whether many walls are boxes around several, as in a segmented scan. Then all are loose, and close nothing."""

    def locate(self, points: np.ndarray, is_door: np.ndarray, reach: np.ndarray) -> np.ndarray:
        """The number of the cell that each point (n, 3) is in, or OPEN. Over a void, it is the cell below."""
        found = np.full(len(points), OPEN)
        levels, tops = np.array([(cell.level, cell.top) for cell in self.cells]).reshape(-1, 2).T
        for level in np.unique(levels)[::-1]:
            here = np.flatnonzero(levels == level)
            is_over = (points[:, 2] > level - BELOW_FLOOR) | (level == levels.min())
            rows = np.flatnonzero((found == OPEN) & is_over & (points[:, 2] < tops[here].max()))
            cell = locate(points[rows, :2], is_door[rows], [self.cells[n].outline for n in here], reach[rows])
            is_in = (cell >= 0) & (points[rows, 2] < tops[here[cell]])
            found[rows[is_in]] = here[cell[is_in]]
        return found

    def cells_of(self, furniture: Objects, config: EnclosureConfig) -> np.ndarray:
        center, in_a_wall = furniture.boxes.center, furniture.are(role("door") | role("window"))
        if self.cells:
            wall, row = shapely.STRtree(shapely.points(center[:, :2])).query(self.walls.bodies(), "intersects")
            in_a_wall[row[(center[row, 2] > self.walls.base[wall]) & (center[row, 2] < self.walls.top[wall])]] = True
        return self.locate(center, furniture.are(role("door")), np.where(in_a_wall, config.embedded, config.overhang))

    def out_of_the_walls(self, points: np.ndarray, cell: np.ndarray) -> np.ndarray:
        """The points (n, 3), with those that lie in a wall moved to the side of it that their `cell` is on."""
        rows, moved = np.flatnonzero(cell != OPEN), points.copy()
        insides = shapely.buffer([own.outline for own in self.cells], -INSET)[cell[rows]]
        ways = shapely.shortest_line(insides, shapely.points(points[rows, :2]))
        ends, way = shapely.get_coordinates(ways, return_index=True)
        moved[rows[way[::2]], :2] = ends[::2]
        return moved


def find_layout(floor: Floor, walls: Walls, config: Config) -> Layout:
    """`walls` are the boxes that can be walls by their shapes."""
    objects, no_walls = floor.objects, Walls.of([])
    if not floor.map and not objects.named({"wall"}):
        return Layout(floor.number, no_walls, no_walls, [])
    fittings = role("door") | role("window")
    is_furniture = ~objects.is_structure() & ~objects.are(fittings)
    walls = walls.without_hollow(objects.boxes.center[is_furniture])
    is_rough = not floor.map and _is_rough(objects, walls, config)
    walls = walls.without_repeats()
    doors = objects.named(role("door"))
    shut = [o for o, is_open in zip(doors, standing_open(doors, walls), strict=True) if not is_open]
    fillings = Walls.of(shut + objects.named(role("window")), THIN, lowest=0).without_repeats()
    if not floor.map:  # one stray wall doesn't make every door and window of the house a piece of wall
        fillings = fillings[
            np.unique(shapely.STRtree(walls.bodies()).query(fillings.bodies(), "dwithin", BY_A_WALL)[0])
        ]
    if is_rough:
        return Layout(floor.number, walls + Walls.of(doors, THIN).without_repeats(), no_walls, [], is_rough=True)
    mapped, frontier = _mapped_walls(floor, is_furniture)
    walls += mapped

    levels, gaps, cells = footing(objects).levels(config.storeys), no_walls, []
    for level, next_level in zip(levels.tolist(), [*levels[1:].tolist(), np.inf], strict=True):
        own, own_fillings = walls.at(level), fillings.at(level)
        if not len(own):
            continue
        lintels = Walls.of(_lintels(objects, level), lowest=0).lines
        ends = own_fillings + Walls.along(lintels, 0, 0) + frontier.at(level)
        lines = np.concatenate([lintels, find_gaps(own, ends, config.enclosures)])
        own_gaps = Walls.along(lines, level, level + 2 * WAIST)
        outlines = find_enclosures(own + own_fillings + own_gaps, config.enclosures)
        is_here = is_furniture & (
            storey_of(objects.boxes.center[:, 2], levels, BELOW_FLOOR) == levels.searchsorted(level)
        )
        contents = shapely.STRtree(shapely.points(objects.boxes.center[is_here, :2]))
        if floor.map and floor.map.level == level:
            makers = objects.boxes.center[is_here & objects.are(role("makes a room")), :2]
            outlines += _up_to_the_frontier(outlines, own + own_fillings + own_gaps + frontier, makers, config)
            # The faces of a map's walls also close in what is solid.
            outlines = [outline for outline in outlines if floor.map.shapes.free.intersects(outline.buffer(-0.2))]
        outlines = [own for own in outlines if own.buffer(-CAVITY / 2) or len(contents.query(own, "contains"))]
        if level > levels[0]:
            outlines = _with_a_floor(outlines, level, own, objects, config)
        top = max(min(next_level - BELOW_FLOOR, own.top.max() + THICKEST_SLAB), own.top.max())
        cells += [Cell(outline, level, top) for outline in outlines]
        gaps += own_gaps
    return Layout(floor.number, walls + fillings, gaps, cells)


def _is_rough(objects: Objects, solid: Walls, config: Config) -> bool:
    tall = [o for o in objects.named({"wall"}) if o.size and o.size[2] >= LOWEST]
    thick = sum(not o.trace and min(o.size[:2]) > THIN for o in tall if o.size)
    unsound = thick - (solid.thickness > THIN).sum()
    return bool(unsound > max(config.rooms.rough_share * len(tall), 1))


def _lintels(objects: Objects, level: float) -> list[SceneObject]:
    """The pieces of wall that hang at the height of a doorway's top."""
    boxes = objects.boxes
    above = boxes.center[:, 2] - boxes.size[:, 2] / 2 - level
    is_lintel = objects.are({"wall"}) & (above > LINTEL[0]) & (above < LINTEL[1]) & (boxes.size[:, 2] < LOWEST)
    return [objects.items[row] for row in np.flatnonzero(is_lintel).tolist()]


def _up_to_the_frontier(
    closed: list[shapely.Polygon], walls: Walls, makers: np.ndarray, config: Config
) -> list[shapely.Polygon]:
    """The partly mapped spaces, such as a corridor, that hold none of the furniture (n, 2) which makes rooms."""
    tree, outlines = shapely.STRtree(closed), find_enclosures(walls, config.enclosures)
    new = (outline for outline in outlines if not len(tree.query(outline.representative_point(), "within")))
    return [outline for outline in new if not shapely.contains_xy(outline, makers).any()]


def _mapped_walls(floor: Floor, is_furniture: np.ndarray) -> tuple[Walls, Walls]:
    """The map's walls, and its frontier."""
    if not floor.map:
        return Walls.of([]), Walls.of([])
    level, boxes = floor.map.level, floor.objects.boxes
    is_low = storey_of(boxes.center[:, 2] - boxes.size[:, 2] / 2, np.array([-np.inf, level, level + WAIST]), 0.5) == 1
    is_solid = is_furniture & is_low & ~floor.objects.are(role("mat"))
    lines, frontier = floor.map.shapes.wall_lines(shapely.polygons(boxes.corners()[is_solid]))
    return Walls.along(lines, level, level + MAP_HEIGHT), Walls.along(frontier, level, level + MAP_HEIGHT)


def _with_a_floor(
    outlines: list[shapely.Polygon], level: float, walls: Walls, objects: Objects, config: Config
) -> list[shapely.Polygon]:
    """Walls that rise from the storey below may close in a void, or a mezzanine and a void."""
    starting = shapely.union_all(walls[walls.base > level - config.storeys.sunken].bodies(config.enclosures.crack))
    stands = footing(objects).stand_at(level, config.storeys)
    furniture = shapely.multipoints(objects.boxes.center[stands & ~objects.is_structure(), :2])
    arrives = objects.are(role("stairs")) & (
        np.abs(objects.boxes.center[:, 2] + objects.boxes.size[:, 2] / 2 - level) < 1.2
    )
    in_use = shapely.multipoints(objects.boxes.corners()[(stands & ~objects.is_structure()) | arrives].reshape(-1, 2))
    slabs = shapely.union_all(shapely.polygons(objects.boxes.corners()[stands & objects.are({"floor"})]))
    shapely.prepare([starting, furniture])
    floored = []
    for outline in outlines:
        probes = shapely.get_coordinates(outline.exterior.segmentize(0.5))
        if shapely.contains_xy(starting, probes).mean() > 0.5:
            floored.append(outline)
        elif (slab := outline.intersection(slabs)).area > config.rooms.empty_room_area:
            floored += [part for part in shapely.get_parts(slab) if part.area > config.rooms.empty_room_area]
        elif furniture.intersects(outline):  # with no slab and no wall of its own, the floor is known only where used
            used = in_use.intersection(outline).convex_hull.buffer(
                AROUND_FURNITURE, join_style="mitre", cap_style="square"
            )
            parts = shapely.get_parts(outline if starting.intersects(outline) else outline.intersection(used))
            floored += sorted(parts, key=shapely.area)[-1:]
    return floored
