"""Answers questions about the way through one graph, and keeps what it worked out for the next."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from numbers import Integral, Real

import numpy as np
import shapely

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.graph import GraphData
from roomgraph.core.lazy import lazy
from roomgraph.core.nodes import Object, Passage, Room
from roomgraph.core.scene import Id, Vec3
from roomgraph.geometry.frames import vec3
from roomgraph.navigation.answers import Approach, Route
from roomgraph.navigation.locating import as_position, floor_at, room_at
from roomgraph.navigation.network import Leg, Network
from roomgraph.navigation.obstacles import footprints
from roomgraph.navigation.room_chain import RoomChains
from roomgraph.navigation.spots import SNAP, FreeFloor, Spots
from roomgraph.navigation.terrain import Terrain

LARGEST_RADIUS = 10
ARM = 0.8
"""In metres. A route that ends farther from its object says so."""
KEPT = 4
"""For this many radii, the free floor is kept."""
LOOK_EVERY = 0.15
"""In metres along a route, to see which room it is in."""


class Navigator:
    def __init__(self, graph: GraphData) -> None:
        self.graph = graph
        self.floors = {number: Terrain(graph, number) for number in graph.floors}
        self.free = lru_cache(KEPT * len(self.floors))(lambda floor, radius: FreeFloor(self.floors[floor], radius))
        self._room_near = lru_cache(4096)(lambda position: room_at(position, self.floors, math.inf))
        self._chain = lru_cache(4096)(lambda a, b: self._chains.between(graph.room(a), graph.room(b)))
        self.network = lru_cache(KEPT * (len(self.floors) + 1))(self._network)

    def room_at(self, position: Sequence[float]) -> Room | None:
        return room_at(as_position(position, self.floors), self.floors, self._top)

    def position(self, given: Sequence[float]) -> Vec3:
        return as_position(given, self.floors)

    def walk(self, start: Vec3, end: Vec3) -> float:
        """About how long the way is: straight, from passage to passage."""
        first, last = self._room_near(start), self._room_near(end)
        chain = self._chain(first.id, last.id) if first and last else []
        return sum(math.dist(a, b) for a, b in pairwise([start, *(way.position for way in chain), end]))

    def approach(self, object_id: Id, radius: float) -> Approach:
        if not isinstance(object_id, str | Integral):
            raise RoomgraphError(f"`approach` takes an object's id, not {object_id!r:.40}")
        o, radius = self.graph.object(object_id), _as_radius(radius)
        free = self.free(self.graph.room_of(o).floor, radius)
        x, y = free.without_pockets(self._facing(o, radius)).xy[0].tolist()
        return Approach(vec3([x, y, free.terrain.level]), _heading((x, y), o.center))

    def route(self, position: Sequence[float], goal: Id | Sequence[float], radius: float) -> Route:
        start, radius = as_position(position, self.floors), _as_radius(radius)
        first, starts = self._standing(start, radius, "start")
        o = self.graph.object(goal) if isinstance(goal, str | Integral) else None
        end = o.center if o else as_position(goal, self.floors)
        last, goals = (self.graph.room_of(o), self._facing(o, radius)) if o else self._standing(end, radius, "goal")

        chain = self._chains.between(first, last) if first and last else []
        guides = [passage for passage in chain if self._needs_a_guide(passage)]
        leg = self._drive(starts, guides, goals, radius)
        if leg is None:
            where = f"{o.label!r} [{o.id}]" if o else "the goal"
            raise RoomgraphError(
                f"there is no way to {where} for a robot of radius {radius:g} m: walls, furniture or the map close it "
                "off; a smaller `radius=` may get through"
            )

        waypoints = [vec3(point) for point in leg.waypoints]
        waypoints = waypoints[:1] + [b for a, b in pairwise(waypoints) if a != b]
        rooms = _along(first, chain) if guides and first else self._rooms_on(leg, first, last)
        doubts = list(self._doubts(leg, guides, rooms))
        moves = _moved("starts", start, waypoints[0]) + (
            _short_of(o, waypoints[-1], radius) if o else _moved("ends", end, waypoints[-1])
        )
        yaw = _heading(waypoints[-1], end) if o else _heading(waypoints[-2:][0], waypoints[-1])
        length = round(sum(math.dist(a, b) for a, b in pairwise(waypoints)), 3)
        return Route(tuple(rooms), tuple(waypoints), length, not doubts, yaw, (*doubts, *moves))

    def _standing(self, position: Vec3, radius: float, what: str) -> tuple[Room | None, Spots]:
        room = room_at(position, self.floors, self._top)
        floor = room.floor if room else floor_at(position, self.floors)
        spots = self.free(floor, radius).at(position[:2])
        if not len(spots.xy) or not self.floors[floor].level - 2 < position[2] < self._top + 3:
            raise RoomgraphError(
                "the {} ({:g}, {:g}, {:g})".format(what, *position)
                + f" is not within {SNAP:g} m of floor that is free for a robot of radius {radius:g} m"
            )
        return room, spots

    def _facing(self, o: Object, radius: float) -> Spots:
        room = self.graph.room_of(o)
        spots = self.free(room.floor, radius).facing(o, room)
        if not len(spots.xy):
            raise RoomgraphError(
                f"there is no free spot within reach of {o.label!r} [{o.id}] for a robot of radius {radius:g} m; "
                "a smaller `radius=` may fit"
            )
        return spots

    def _needs_a_guide(self, passage: Passage) -> bool:
        """Where walls are missing, a route that didn't keep to the passages would go through them."""
        first, second = map(self.graph.room, passage.rooms)
        terrain = self.floors[first.floor]
        is_walled = terrain.is_known and first.bounded and second.bounded
        return first.floor == second.floor and not terrain.has_map and not is_walled

    def _drive(self, starts: Spots, guides: Sequence[Passage], goals: Spots, radius: float) -> Leg | None:
        """On the one floor if that can surely be done, since a tower has many."""
        all_floors = tuple(self.floors)
        guided = {self.graph.room(passage.rooms[0]).floor for passage in guides}
        leg = None
        for floors in dict.fromkeys([tuple(sorted({starts.floor, goals.floor} | guided)), all_floors]):
            network = self.network(floors, radius)
            spot = network.joined(starts, goals)
            if spot is None:
                continue
            leg = Leg([], [], [], spot)
            ways = (self.free(self.graph.room(way.rooms[0]).floor, radius).around(way.position[:2]) for way in guides)
            for stop in (*ways, goals):
                if part := network.leg(leg.end, stop):
                    leg = Leg(
                        leg.waypoints + part.waypoints, leg.floors + part.floors, leg.crossed + part.crossed, part.end
                    )
            if all(passage.kind != "inferred" for passage in leg.crossed):
                break
        return leg

    def _network(self, floors: tuple[int, ...], radius: float) -> Network:
        return Network(self.graph, {floor: self.free(floor, radius) for floor in floors})

    def _rooms_on(self, leg: Leg, first: Room | None, last: Room | None) -> list[Id]:
        """Without the loops that skirting an open plan's border makes."""
        ids = [first.id] if first else []
        for (a, floor), (b, next_floor) in pairwise(zip(leg.waypoints, leg.floors, strict=True)):
            if next_floor is not None:
                terrain, count = self.floors[next_floor], int(math.dist(a, b) / LOOK_EVERY) if floor is not None else 0
                points = np.linspace(b, a, min(count, 1000) + 1, endpoint=False)[::-1, :2]
                point, room = terrain.tree.query(shapely.points(points), "intersects")
                ids += [terrain.rooms[number].id for number in room[np.argsort(point, kind="stable")].tolist()]
        rooms: list[Id] = []
        for id in ids + ([last.id] if last else []):
            rooms = rooms[: rooms.index(id) + 1] if id in rooms else [*rooms, id]
        return rooms

    def _doubts(self, leg: Leg, guides: Sequence[Passage], rooms: Sequence[Id]) -> Iterator[str]:
        if not all(self.floors[floor].is_known for floor in set(leg.floors) if floor is not None):
            yield "not checked: there are neither walls nor a map, so it avoids only the furniture"
        else:
            unmapped = (room for room in map(self.graph.room, rooms) if not self.floors[room.floor].has_map)
            if unwalled := [str(room.id) for room in unmapped if not self.floors[room.floor].is_walled_in(room)]:
                yield f"not checked: too few walls are known around {', '.join(unwalled)}"
        for a, b in dict.fromkeys(way.rooms for way in (*guides, *leg.crossed) if way.kind == "inferred"):
            yield f"not checked: nothing shows the way between {a} and {b}, so that passage is inferred"

    @lazy
    def _chains(self) -> RoomChains:
        return RoomChains(self.graph)

    @lazy
    def _top(self) -> float:
        boxes = self.graph.objects + self.graph.structure
        return max((o.center[2] + (o.size[2] / 2 if o.size else 0) for o in boxes), default=0)


def _as_radius(radius: float) -> float:
    if not isinstance(radius, Real) or not 0 <= radius <= LARGEST_RADIUS:
        raise RoomgraphError(f"`radius=` is the robot's, in metres from 0 to {LARGEST_RADIUS}, not {radius!r:.40}")
    return float(radius)


def _heading(start: Sequence[float], end: Sequence[float]) -> float:
    return round(math.atan2(end[1] - start[1], end[0] - start[0]), 4)


def _along(first: Room, chain: Sequence[Passage]) -> list[Id]:
    rooms = [first.id]
    for a, b in (passage.rooms for passage in chain):
        rooms.append(b if a == rooms[-1] else a)
    return rooms


def _short_of(o: Object, end: Vec3, radius: float) -> list[str]:
    gap = footprints([o])[0].distance(shapely.Point(end[:2])) - radius
    return [f"it ends {gap:.2f} m short of the object, since it can't get nearer"] if gap > ARM else []


def _moved(verb: str, asked: Vec3, used: Vec3) -> list[str]:
    distance = math.dist(asked[:2], used[:2])
    return (
        [f"it {verb} {distance:.2f} m from the given position, where the robot doesn't fit"] if distance > 0.005 else []
    )
