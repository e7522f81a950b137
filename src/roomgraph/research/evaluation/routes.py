"""How well routes are found in generated buildings. The judge shares no geometry with the planner: it uses a grid."""

import time
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from roomgraph.api.graph import SceneGraph, build
from roomgraph.api.scene import public_scene
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.nodes import Object
from roomgraph.core.scene import Id, SceneData, Vec3
from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.outlines import CENTER_HEIGHT
from roomgraph.models.model import Model
from roomgraph.navigation.answers import RADIUS, Route
from roomgraph.navigation.obstacles import ROBOT_HEIGHT, SUNKEN
from roomgraph.navigation.spots import REACH
from roomgraph.research.evaluation.metrics import adjusted_rand_index, percent
from roomgraph.research.generator.walled import without_answers
from roomgraph.vocabulary.things import role

CELL = 0.02


def evaluate_routes(buildings: Iterable[SceneData], model: Model) -> dict[str, Any]:
    """From the widest free spot of the ground floor to each piece of furniture, in buildings that have true rooms."""
    count, seconds, indices = Counter[str](), [], []
    for building in buildings:
        graph = build(public_scene(without_answers(building)), model=model)
        room_of = {o.id: o.room for o in building.objects if o.room is not None}
        found = [graph.room_of(graph.object(o.id)).id for o in graph.objects if o.id in room_of]
        indices.append(adjusted_rand_index([room_of[o.id] for o in graph.objects if o.id in room_of], found))
        judge, own_seconds = Judge(building, graph), []
        for o in judge.furniture:
            began = time.perf_counter()
            route = _route(graph, judge.start, o.id)
            own_seconds.append(time.perf_counter() - began)
            is_reached, is_reachable = bool(route and route.checked), judge.can_reach(o, room_of[o.id])
            count.update(furniture=1, reached=is_reached, reachable=is_reachable, both=is_reached and is_reachable)
            count.update(touching=bool(route and route.checked and judge.touches(route)))
        seconds += own_seconds[1:]
    return {
        "adjusted_rand_index": round(float(np.mean(indices)), 3),
        "furniture": count["furniture"],
        "reached": percent(count["reached"], count["furniture"]),
        "reachable": percent(count["reachable"], count["furniture"]),
        "reached_of_reachable": percent(count["both"], count["reachable"]),
        "routes_that_touch": count["touching"],
        "median_ms": round(1000 * float(np.median(seconds)), 1),
        "ms_of_99_in_100": round(1000 * float(np.percentile(seconds, 99)), 1),
    }


def _route(graph: SceneGraph, start: Vec3, id: Id) -> Route | None:
    try:
        return graph.route(start, id)
    except RoomgraphError:
        return None


class Judge:
    """It takes from the graph only what each label means."""

    def __init__(self, building: SceneData, graph: SceneGraph) -> None:
        self.outlines = {room.id: shapely.Polygon(room.outline) for room in building.rooms}
        self.level = {room.id: round(room.center[2] - CENTER_HEIGHT, 3) for room in building.rooms if room.center}
        self.levels = sorted(set(self.level.values()))
        solid = [*(o for o in graph.objects if o.thing not in role("door") | role("mat")), *graph.structure]
        boxes = Boxes.of(solid)
        base, top = (boxes.center[:, 2] + side * boxes.size[:, 2] / 2 for side in (-1, 1))
        footprints = shapely.polygons(boxes.corners(0.001))
        self.obstacles = {z: footprints[(base < z + ROBOT_HEIGHT) & (top > z + SUNKEN)] for z in self.levels}
        stands = (np.abs(base[:, None] - self.levels).min(1) < 0.1) & (boxes.size[:, 2] > 0.3)
        self.furniture = [o for o, on in zip(solid, stands, strict=True) if on and isinstance(o, Object)]

        x0, y0, x1, y1 = shapely.total_bounds(list(self.outlines.values()))
        self.grid = np.stack(np.meshgrid(np.arange(x0, x1, CELL), np.arange(y0, y1, CELL), indexing="ij"), 2)
        clearance = {z: self._clearance(z) for z in self.levels}
        self.islands = {z: ndimage.label(clearance[z] > RADIUS + CELL / 2)[0] for z in self.levels}
        ground = self.islands[self.levels[0]]
        largest = np.bincount(ground[ground > 0]).argmax()
        cell = np.unravel_index((clearance[self.levels[0]] * (ground == largest)).argmax(), ground.shape)
        self.start: Vec3 = (*self.grid[cell].tolist(), self.levels[0])  # type: ignore[assignment]
        self.reachable = self._joined_by_stairs(building).subset((self.levels[0], largest))

    def can_reach(self, o: Object, room: Id) -> bool:
        """From within its room."""
        near = shapely.Polygon(Boxes.of([o]).corners(0.001)[0]).buffer(REACH + RADIUS).intersection(self.outlines[room])
        return not self.reachable.isdisjoint(self._islands_in(near, self.level[room]))

    def touches(self, route: Route) -> bool:
        for a, b in pairwise(route.waypoints):
            level = min(self.levels, key=lambda z: abs(z - a[2]))
            if (
                a[2] == b[2]
                and shapely.distance(shapely.LineString([a[:2], b[:2]]), self.obstacles[level]).min() < RADIUS
            ):
                return True
        return False

    def _clearance(self, level: float) -> np.ndarray:
        floor = shapely.union_all([outline for id, outline in self.outlines.items() if self.level[id] == level])
        solid = shapely.buffer(self.obstacles[level], CELL / 2, join_style="mitre")
        free = floor.difference(shapely.union_all(solid))
        shapely.prepare(free)
        return ndimage.distance_transform_edt(np.pad(shapely.contains_xy(free, *self.grid.T).T, 1))[1:-1, 1:-1] * CELL

    def _islands_in(self, shape: shapely.Geometry, level: float) -> set[tuple[float, int]]:
        low, high = ((np.reshape(shape.bounds, (2, 2)) - self.grid[0, 0]) / CELL).astype(int).clip(0)
        window = slice(low[0], high[0] + 1), slice(low[1], high[1] + 1)
        islands = self.islands[level][window][shapely.contains_xy(shape, *self.grid[window].T).T]
        return {(level, island) for island in np.unique(islands).tolist() if island}

    def _joined_by_stairs(self, building: SceneData) -> DisjointSet:
        """A flight fills its room, so it joins what lies outside that room's doors."""
        pieces = DisjointSet((z, island) for z in self.levels for island in range(self.islands[z].max() + 1))
        doors = [o for o in building.objects if o.label == "door"]
        landings = set()
        for room in (room for room in building.rooms if room.type == "stairs"):
            for door in doors:
                point = shapely.Point(door.center[:2])
                if 0 < door.center[2] - self.level[room.id] < 2 and self.outlines[room.id].distance(point) < 0.01:
                    landings |= self._islands_in(point.buffer(0.3), self.level[room.id])
        for a, b in pairwise(landings):
            pieces.merge(a, b)
        return pieces
