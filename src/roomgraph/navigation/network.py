"""The free floors of a building as one network, joined by stairs and by inferred passages."""

import cmath
import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra

from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Object, Passage
from roomgraph.core.scene import Point, Vec3
from roomgraph.navigation.spots import FreeFloor, Spots, core_of

GUESS = 1e6
"""In metres: the cost of an inferred passage, so that any sure way comes first."""
FIRST_STEP = 0.06
"""Of a flight's rise."""
LONG_FLIGHT = 1.8
"""A straight flight is this many times as long as it is wide."""


class Spot(NamedTuple):
    floor: int
    node: int
    xy: Point


class Crossing(NamedTuple):
    """A step that leaves the free floor."""

    start: Spot
    end: Spot
    passage: Passage


class Leg(NamedTuple):
    waypoints: list[Vec3]
    floors: list[int | None]
    """Each waypoint's, or None on a crossing."""
    crossed: list[Passage]
    end: Spot


class Network:
    def __init__(self, graph: GraphData, floors: Mapping[int, FreeFloor]) -> None:
        self.floors = floors
        sizes = [len(free.mesh.places) for free in floors.values()]
        self.first_node = dict(zip(floors, np.cumsum([0, *sizes]).tolist(), strict=False))
        found = [crossing for passage in graph.passages for crossing in self._crossings(passage, graph)]
        # Of two between the same nodes, the surer is written last, and stays.
        found.sort(key=lambda crossing: crossing.passage.kind != "inferred")
        ways = {tuple(sorted((way.start.node, way.end.node))): way for way in found}
        self.crossings = {(way.start.node, way.end.node): way for way in ways.values()}
        self.crossings |= {(b, a): Crossing(way.end, way.start, way.passage) for (a, b), way in self.crossings.items()}

        edges = [free.mesh.edges + self.first_node[number] for number, free in floors.items()]
        costs = [free.mesh.lengths() + 1e-9 for free in floors.values()]
        a, b = np.concatenate([*edges, np.array(list(ways), int).reshape(-1, 2)]).T
        cost = np.concatenate([*costs, [_cost(way) for way in ways.values()]])
        self.costs = coo_array((np.tile(cost, 2), (np.r_[a, b], np.r_[b, a])), (sum(sizes), sum(sizes))).tocsr()
        _, self.piece = connected_components(self.costs, directed=False)

    def joined(self, starts: Spots, goals: Spots) -> Spot | None:
        """The first of the starts from which one of the goals can be reached."""
        rows = np.flatnonzero(np.isin(self.piece[self._nodes(starts)], self.piece[self._nodes(goals)]))
        return self._spot(starts, rows[0]) if len(rows) else None

    def leg(self, start: Spot, goals: Spots) -> Leg | None:
        """To the first of the goals among those that take the fewest inferred passages."""
        costs, before = dijkstra(self.costs, indices=start.node, return_predecessors=True)
        guesses = np.floor(costs[self._nodes(goals)] / GUESS)
        if not np.isfinite(guesses).any():
            return None
        end = self._spot(goals, int(guesses.argmin()))
        nodes = [end.node]
        while nodes[-1] != start.node:
            nodes.append(int(before[nodes[-1]]))
        nodes.reverse()

        leg, first = Leg([], [], [], end), 0
        for number in range(1, len(nodes)):
            if way := self.crossings.get((nodes[number - 1], nodes[number])):
                self._walk(start, nodes[first:number], way.start, leg)
                via = self._over(way)
                leg.waypoints.extend(via)
                leg.floors.extend([None] * len(via))
                leg.crossed.append(way.passage)
                start, first = way.end, number
        self._walk(start, nodes[first:], end, leg)
        return leg

    def _walk(self, start: Spot, nodes: list[int], end: Spot, leg: Leg) -> None:
        line = self.floors[start.floor].mesh.taut(start.xy, np.array(nodes) - self.first_node[start.floor], end.xy)
        leg.waypoints.extend((x, y, self._level(start)) for x, y in line)
        leg.floors.extend([start.floor] * len(line))

    def _over(self, way: Crossing) -> list[Vec3]:
        """The points between a crossing's ends: onto the stairs and off them, or through the passage."""
        low, high = self._level(way.start), self._level(way.end)
        stairs = self.floors[way.start.floor].terrain.stairs(way.passage.position)
        if not stairs or way.passage.kind != "stairs":
            return [(*way.passage.position[:2], (low + high) / 2)]
        on, off = (shapely.shortest_line(core_of(stairs), shapely.Point(s.xy)).coords[0] for s in (way.start, way.end))
        return [(on[0], on[1], low + FIRST_STEP * (high - low)), (off[0], off[1], high - FIRST_STEP * (high - low))]

    def _level(self, spot: Spot) -> float:
        return self.floors[spot.floor].terrain.level

    def _nodes(self, spots: Spots) -> np.ndarray:
        return spots.triangle + self.first_node[spots.floor]

    def _spot(self, spots: Spots, row: int) -> Spot:
        x, y = spots.xy[row].tolist()
        return Spot(spots.floor, int(self._nodes(spots)[row]), (x, y))

    def _crossings(self, passage: Passage, graph: GraphData) -> Iterator[Crossing]:
        rooms = sorted(map(graph.room, passage.rooms), key=lambda room: room.floor)
        if passage.kind not in ("stairs", "inferred") or not all(r.floor in self.floors and r.outline for r in rooms):
            return
        low, high = (self.floors[room.floor] for room in rooms)
        if low is high and (low.terrain.has_map or not low.terrain.is_known):
            return  # a map is believed over a guess, and with no walls there is none to cross
        stairs = low.terrain.stairs(passage.position) if passage.kind == "stairs" else None
        sides = _foot_and_head(stairs, low, high) if stairs else None
        if stairs and (not sides or (stairs.size and min(stairs.size[:2]) < 2 * low.radius)):
            return
        first, second = sides or (
            low.inside(rooms[0], passage.position[:2]),
            high.inside(rooms[1], passage.position[:2]),
        )
        first, second = low.one_an_island(first), high.one_an_island(second)
        for start, end in product(range(len(first.xy)), range(len(second.xy))):
            if low is not high or low.island[first.triangle[start]] != low.island[second.triangle[end]]:
                yield Crossing(self._spot(first, start), self._spot(second, end), passage)


def _cost(way: Crossing) -> float:
    length = sum(math.dist(spot.xy, way.passage.position[:2]) for spot in (way.start, way.end))
    return length + 1 + GUESS * (way.passage.kind == "inferred")


def _foot_and_head(stairs: Object, low: FreeFloor, high: FreeFloor) -> tuple[Spots, Spots] | None:
    """A box doesn't say which way its stairs rise. A long flight starts at the end where the floor below is free, and
    arrives at the other. Stairs that turn are taken from any side."""
    width, depth, _ = stairs.size or (0, 0, 0)
    is_long = max(width, depth) > LONG_FLIGHT * min(width, depth)
    half = (width / 2 if width > depth else 1j * depth / 2) * cmath.exp(1j * (stairs.yaw or 0)) * is_long
    ends = [(stairs.center[0] + step.real, stairs.center[1] + step.imag) for step in (half, -half)]
    choices = []
    for foot, head in (ends, ends[::-1]):
        below, above = low.beside(stairs, foot), high.beside(stairs, head)
        if len(below.xy) and len(above.xy):
            miss = math.dist(low.without_pockets(below).xy[0], foot) + math.dist(
                high.without_pockets(above).xy[0], head
            )
            choices.append((miss, below, above))
    return min(choices, key=lambda choice: choice[0])[1:] if choices else None
