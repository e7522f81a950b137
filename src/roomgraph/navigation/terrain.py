"""What is in a robot's way on one floor."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from msgspec import structs

from roomgraph.core.graph import GraphData
from roomgraph.core.lazy import lazy
from roomgraph.core.nodes import Object, Room
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.doorways import doorways
from roomgraph.geometry.maps import MapShapes
from roomgraph.geometry.outlines import CENTER_HEIGHT
from roomgraph.geometry.walls import Walls
from roomgraph.vocabulary.labels import kind_of
from roomgraph.vocabulary.sizes import usual_sizes
from roomgraph.vocabulary.things import role, thing_named

ROBOT_HEIGHT, THRESHOLD = 1.5, 0.04
"""In metres: a robot goes under what hangs higher than the one, and over what is lower than the other."""
SUNKEN_WALL = 0.15
"""A wall of the storey below may stand this far out of the floor."""
WIDEST_SEAM = 1.5
"""Between two rooms' outlines, a gap this narrow is a wall or a doorway, and so indoors."""
AROUND = 2.0
"""How far the floor is taken to go on around rooms that have no walls."""
FACE, BETWEEN_FACES, BETWEEN_LEAVES = 0.06, 0.5, 0.2
"""A wall thinner than FACE is one face of a wall, and a door opens the other up to so far off. It opens a thicker
one, such as the next room's own leaf of the same wall, only if that is nearer."""
ROUNDING, MARGIN = 1.025, 0.001
"""The clearance is this much more than the radius, since its arcs are drawn as chords."""


def level_of(room: Room) -> float:
    return room.center[2] - CENTER_HEIGHT if room.center else 0.0


def thing_of(o: Object) -> str:
    """A graph of version 1 doesn't say what its labels were read as."""
    known = None if o.thing else thing_named(o.label)
    return o.thing or (known.names[0] if known else "")


def footprints(objects: Sequence[Object]) -> np.ndarray:
    """A thing with no size is taken to be a square of about its usual size."""
    return shapely.polygons(Boxes.of([_sized(o) for o in objects]).corners(0.02))


def _sized(o: Object) -> Object:
    if o.size:
        return o
    usual = usual_sizes().get(thing_of(o))
    side = 0.6 * math.sqrt(max(usual.diagonal**2 - usual.height**2, 0)) if usual else 0.2
    return structs.replace(o, size=(side, side, usual.height if usual else 0.2))


def _opened(walls: Walls, ways: Walls) -> np.ndarray:
    """The walls' footprints, with a hole for each doorway that a wall runs across."""
    bodies, ways = walls.bodies(), ways[ways.lengths() > 0]
    lines = shapely.linestrings(ways.lines)
    way, wall = shapely.STRtree(bodies).query(lines, "dwithin", ways.thickness / 2 + BETWEEN_FACES)
    is_parallel = np.abs((ways.directions()[way] * walls.directions()[wall]).sum(1)) > 0.7
    way, wall = way[is_parallel], wall[is_parallel]
    depth = ways.thickness[way] / 2 + np.where(walls.thickness[wall] < FACE, BETWEEN_FACES, BETWEEN_LEAVES)
    holes = shapely.buffer(lines[way], depth, cap_style="flat")
    across = 2 * shapely.minimum_bounding_radius(shapely.intersection(holes, bodies[wall]))
    is_walled_up = np.bincount(way, across, len(ways)) > ways.lengths() / 2  # if not, it stands in a gap already
    for number, hole in zip(wall[is_walled_up[way]].tolist(), holes[is_walled_up[way]], strict=True):
        bodies[number] = bodies[number].difference(hole)
    return bodies[~shapely.is_empty(bodies)]


class Terrain:
    def __init__(self, graph: GraphData, floor: int) -> None:
        self.graph, self.floor = graph, floor
        self.rooms = [room for room in graph.rooms if room.floor == floor and len(room.outline) > 2]
        self.outlines = shapely.make_valid(np.array([shapely.Polygon(room.outline) for room in self.rooms], object))
        self.is_bounded = np.array([room.bounded for room in self.rooms], bool)
        self.tree = shapely.STRtree(self.outlines)
        self.level = float(np.median([level_of(room) for room in self.rooms] or [0]))
        self.objects = [o for room in graph.rooms if room.floor == floor for o in graph.objects_in(room)]
        self.has_map = graph.occupancy is not None and graph.occupancy.floor == floor

    @property
    def is_known(self) -> bool:
        """Whether walls or a map say where a robot can go."""
        return self.has_map or bool(len(self.walls))

    def free(self, radius: float) -> shapely.Geometry:
        """Where the middle of a round robot can be."""
        taken = shapely.union_all([*self.walls, *self.furniture, *self._stairwells()])
        if self.map:  # its cells' corners make many small steps
            return self.map.free.difference(taken).buffer(-radius * ROUNDING - 0.01, quad_segs=8).simplify(0.008)
        return self._floor_area(radius).difference(taken).buffer(-radius * ROUNDING - MARGIN, quad_segs=8)

    def is_hidden(self, spots: np.ndarray, point: Sequence[float]) -> np.ndarray:
        """Which of the spots (n, 2) have a wall between them and a point. A wall that the point is in doesn't count."""
        sights = shapely.linestrings(np.stack(np.broadcast_arrays(spots, np.array(point[:2])), 1))
        spot, wall = self._barriers.query(sights, "intersects")
        around = self._barriers.query(shapely.Point(point[:2]), "dwithin", 0.06 if self.map else 0.001)
        return np.bincount(spot[~np.isin(wall, around)], minlength=len(spots)) > 0

    def are_blocked(self, lines: np.ndarray) -> np.ndarray:
        """Which of the lines go through a wall."""
        return np.bincount(self._barriers.query(lines, "intersects")[0], minlength=len(lines)) > 0

    @lazy
    def map(self) -> MapShapes | None:
        return MapShapes(self.graph.occupancy) if self.graph.occupancy and self.has_map else None

    @lazy
    def indoors(self) -> shapely.Geometry:
        """The rooms that have their own outlines, and the doorways between them."""
        rooms = shapely.union_all(shapely.buffer(self.outlines[self.is_bounded], WIDEST_SEAM / 2, join_style="mitre"))
        return rooms.buffer(-WIDEST_SEAM / 2, join_style="mitre")

    @lazy
    def furniture(self) -> np.ndarray:
        """The footprints of what is in the way."""
        solid, passable = [], role("door") | role("mat")
        for o in map(_sized, self.objects):
            above, height = o.center[2] - level_of(self.graph.room_of(o)), o.size[2] if o.size else 0
            if above - height / 2 < ROBOT_HEIGHT and above + height / 2 > THRESHOLD and thing_of(o) not in passable:
                solid.append(o)
        for o in self.graph.objects:  # and what rises through the floor
            top = o.center[2] + o.size[2] / 2 if o.size else -math.inf
            if o.center[2] < self.level < top - SUNKEN_WALL and thing_of(o) not in passable:
                solid += [o] if level_of(self.graph.room_of(o)) < self.level - ROBOT_HEIGHT else []
        return footprints(solid)

    @lazy
    def walls(self) -> np.ndarray:
        """Their footprints, with the doorways cut out."""
        boxes = [
            o for o in self.graph.structure if kind_of(o.thing or o.label) == "wall" and o.floor in (None, self.floor)
        ]
        walls = Walls.of(boxes, lowest=0)
        walls = walls[(walls.base < self.level + ROBOT_HEIGHT) & (walls.top > self.level + SUNKEN_WALL)]
        fittings = role("door") | role("window")
        walls = walls.without_hollow(Boxes.of([o for o in self.objects if thing_of(o) not in fittings]).center)
        return _opened(walls, doorways(self._doors(walls.bodies()), walls))

    def _doors(self, walls: np.ndarray) -> list[Object]:
        """Without those that lie open against a wall, beside the opening that they would close."""
        doors = [o for o in self.objects if thing_of(o) in role("door")]
        places = {o.center for o in doors}
        is_open = {
            p.rooms for p in self.graph.passages if p.kind in ("opening", "open plan") and p.position not in places
        }
        beside = {p.position for p in self.graph.passages if p.kind == "door" and p.rooms in is_open}
        tree = shapely.STRtree(walls)
        return [o for o in doors if o.center not in beside or len(tree.query(shapely.Point(o.center), "dwithin", 0.02))]

    @lazy
    def _barriers(self) -> shapely.STRtree:
        if not self.graph.occupancy or not self.has_map:
            return shapely.STRtree(self.walls)
        mapped = MapShapes(self.graph.occupancy).wall_lines(self.furniture)  # threads can't share prepared shapes
        return shapely.STRtree([*self.walls, *shapely.linestrings(mapped)])

    def stairs(self, position: Sequence[float]) -> Object | None:
        """The stairs of the passage that is at this position."""
        return self._stairs.get(tuple(position))

    @lazy
    def _stairs(self) -> dict[tuple[float, ...], Object]:
        return {o.center: o for o in self.graph.objects if thing_of(o) in role("stairs")}

    def _stairwells(self) -> np.ndarray:
        """The holes in the floor that stairs come up through."""
        ways = (p for p in self.graph.passages if p.kind == "stairs")
        arriving = (p for p in ways if max(self.graph.room(id).floor for id in p.rooms) == self.floor)
        return footprints([stairs for p in arriving if (stairs := self.stairs(p.position))])

    def _floor_area(self, radius: float) -> shapely.Geometry:
        if self.is_bounded.all() and len(self.walls):
            return self.indoors
        is_open = ~self.is_bounded if len(self.walls) else np.ones(len(self.rooms), bool)
        ids = {room.id for room, own in zip(self.rooms, is_open, strict=True) if own}
        ways = [shapely.Point(p.position[:2]) for p in self.graph.passages if not ids.isdisjoint(p.rooms)]
        walls = self.walls[:0] if self.is_bounded.any() else self.walls
        extent = shapely.GeometryCollection([*self.outlines[is_open], *ways, *walls]).convex_hull
        return self.indoors.union(extent.buffer(AROUND + radius, quad_segs=2))
