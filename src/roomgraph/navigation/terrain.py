"""One floor, as a robot meets it."""

from collections.abc import Sequence

import numpy as np
import shapely

from roomgraph.core.graph import GraphData
from roomgraph.core.lazy import lazy
from roomgraph.core.nodes import Object, Room
from roomgraph.core.scene import Id
from roomgraph.geometry.maps import MapShapes, grown
from roomgraph.geometry.walls import Walls
from roomgraph.navigation.obstacles import footprints, furniture_on, level_of, thing_of, walls_on
from roomgraph.vocabulary.things import role

WIDEST_SEAM = 1.5
"""In metres. Between two rooms' outlines, a gap this narrow is a wall or a doorway, and so indoors."""
AROUND = 2.0
"""How far the floor is taken to go on around rooms that have no walls."""
ROUNDING, MARGIN = 1.025, 0.001
"""The clearance is this much more than the radius, since its arcs are drawn as chords."""
SIGHTS, WALLED_IN, PAST_A_ROOM = 24, 0.7, 2.5
"""A room's walls are known if, of so many sights from its middle, this share meet a wall within so far of it."""


class Terrain:
    def __init__(self, graph: GraphData, floor: int) -> None:
        self.graph, self.floor = graph, floor
        self.rooms = [room for room in graph.rooms if room.floor == floor and len(room.outline) > 2]
        self.outlines = shapely.make_valid(np.array([shapely.Polygon(room.outline) for room in self.rooms], object))
        self.is_bounded = np.array([room.bounded for room in self.rooms], bool)
        self.tree = shapely.STRtree(self.outlines)
        self.level = float(np.median([level_of(room) for room in self.rooms] or [0]))
        self.objects = [o for room in graph.rooms if room.floor == floor for o in graph.objects_in(room)]
        self._is_walled_in: dict[Id, bool] = {}
        self.has_map = graph.occupancy is not None and graph.occupancy.floor == floor

    @property
    def is_known(self) -> bool:
        """Whether walls or a map say where a robot can go."""
        return self.has_map or bool(len(self.walls))

    def free(self, radius: float) -> shapely.Geometry:
        """Where the middle of a round robot can be."""
        taken = shapely.union_all([*self.walls, *self.furniture, *self._stairwells()])
        if self.map:  # its cells' corners make many small steps
            return grown(self.map.free.difference(taken), -radius * ROUNDING - 0.01, "round").simplify(0.008)
        return grown(self._floor_area(radius).difference(taken), -radius * ROUNDING - MARGIN, "round")

    def is_walled_in(self, room: Room) -> bool:
        """Whether enough of its walls are known that a route is unlikely to meet one that isn't."""
        if room.id not in self._is_walled_in:
            middle = np.array((room.center or (0, 0))[:2])
            reach = np.hypot(*(np.reshape(room.outline, (-1, 2)) - middle).T).max(initial=0) + PAST_A_ROOM
            ends = np.exp(2j * np.pi * (np.arange(SIGHTS) + 0.5) / SIGHTS).view(float).reshape(-1, 2)
            ends = middle + ends * reach * (10 if room.bounded else 1)  # a share of an open plan may have far walls
            sights = shapely.linestrings(np.stack(np.broadcast_arrays(middle, ends), 1))
            self._is_walled_in[room.id] = self.are_blocked(sights).mean() >= WALLED_IN
        return self._is_walled_in[room.id]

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
        return furniture_on(self.graph, self.floor, self.level, self._walls[0])

    @property
    def walls(self) -> np.ndarray:
        """Their footprints, with the doorways cut out."""
        return self._walls[1]

    @lazy
    def _walls(self) -> tuple[Walls, np.ndarray]:
        return walls_on(self.graph, self.floor, self.level, self.objects)

    @lazy
    def _barriers(self) -> shapely.STRtree:
        mapped = (
            self.map.wall_lines(np.append(self.furniture, self._stairwells()))[0] if self.map else np.zeros((0, 2, 2))
        )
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
