"""A graph's objects and rooms as arrays, with the objects' rows first."""

import numpy as np
import shapely

from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Room
from roomgraph.geometry.boxes import Boxes, aligned_extent
from roomgraph.geometry.outlines import CENTER_HEIGHT
from roomgraph.vocabulary.sizes import usual_sizes


class World:
    def __init__(self, graph: GraphData) -> None:
        self.count = len(graph.objects)
        number = {room.id: n for n, room in enumerate(graph.rooms)}
        row = {o.id: n for n, o in enumerate(graph.objects)}
        self.room = np.array([*(number[graph.room_of(o).id] for o in graph.objects), *number.values()], int)
        holders = [-1 if o.holder is None else row[o.holder] for o in graph.objects]
        self.holder = np.array(holders + [-1] * len(number), int)
        self.floor = np.array([room.floor for room in graph.rooms], int)[self.room]
        self.belief = np.array(
            [*(1 if o.score is None else o.score for o in graph.objects), *(r.confidence for r in graph.rooms)]
        ).clip(0.05, 1)

        frames = np.array([_frame(room) for room in graph.rooms]).reshape(-1, 6)
        boxes = Boxes.of(graph.objects)
        size = np.array([o.size or _usual_size(o.thing) for o in graph.objects]).reshape(-1, 3)
        room_size = np.column_stack([frames[:, 3:5], np.full(len(frames), 2 * CENTER_HEIGHT)])
        self.center, self.size = np.concatenate([boxes.center, frames[:, :3]]), np.concatenate([size, room_size])
        yaw = np.append(boxes.yaw, frames[:, 5])
        self.half = np.column_stack([aligned_extent(self.size, yaw), self.size[:, 2]]) / 2
        self.xy = self.center[:, 0] + 1j * self.center[:, 1]
        self.middle = self.xy[self.count + self.room]
        """That of its room, as x + iy."""
        self.height = self.center[:, 2] - frames[self.room, 2] + CENTER_HEIGHT
        self.heading = frames[self.room, 5]
        self.half_in_room = aligned_extent(self.size, yaw - self.heading) / 2
        local = (self.xy - self.middle) * np.exp(-1j * self.heading)
        reach = np.abs(np.column_stack([local.real, local.imag])) + self.half_in_room
        self.to_walls = (frames[self.room, 3:5] / 2 - reach).clip(0)
        """(n, 2): from its box to the nearer of each pair of its room's walls."""

        kitchens = [room.floor for room in graph.rooms if room.type == "kitchen"]
        self.floors = graph.floors
        self.ground = 0 if min(self.floors, default=0) < 0 else min(kitchens or self.floors or [0])

    def on_floor(self, name: str) -> list[int]:
        """The floors that a phrase such as "upstairs" means. The ground floor is the kitchen's."""
        above, below = [n for n in self.floors if n > self.ground], [n for n in self.floors if n < self.ground]
        if name == "upstairs":
            return above or ([self.ground] if below else [])
        if name == "downstairs":
            return [self.ground] if above or not below else below
        # "The first floor" is American for the ground floor, but a house with no second floor has no other upper one.
        counted = {"ground floor": [self.ground], "first floor": [self.ground, *above[:1]], "second floor": above[:2]}
        return (
            counted
            | {"basement": below, "top floor": self.floors[-1:], "third floor": above[1:3], "high floor": above[2:]}
        )[name]

    def apart(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """(a, b, 3): the gap between each two boxes along each axis, which is negative where they overlap."""
        return np.abs(self.center[a, None] - self.center[b]) - self.half[a, None] - self.half[b]


def _frame(room: Room) -> tuple[float, ...]:
    """The middle, the two sides and the heading of the tightest rectangle around it."""
    x, y, z = room.center or (0, 0, CENTER_HEIGHT)
    corners = shapely.get_coordinates(shapely.oriented_envelope(shapely.multipoints(np.reshape(room.outline, (-1, 2)))))
    if len(corners) < 5:
        return x, y, z, 0, 0, 0
    first, second, third = corners[:3] @ [1, 1j]
    middle = (first + third) / 2
    return middle.real, middle.imag, z, abs(second - first), abs(third - second), float(np.angle(second - first))


def _usual_size(thing: str | None) -> tuple[float, float, float]:
    usual = usual_sizes().get(thing or "")
    side = 0.65 * usual.across if usual else 0.2
    return side, side, usual.height if usual else 0.2
