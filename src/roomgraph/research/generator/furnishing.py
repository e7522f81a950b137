"""An inventory's regions, placed in a room so that they keep clear of each other and of the doors."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from random import Random
from typing import NamedTuple

from roomgraph.research.generator.arranging import FLAT, Unit, arrange
from roomgraph.research.generator.inventories import Group, Inventory
from roomgraph.research.generator.pieces import Bounds, Piece, Region, around, is_seat, name_of
from roomgraph.vocabulary.things import is_passage

TRIES = 14
CLEAR, TOO_CROWDED = 0.08, 0.9
"""A place is taken at once if it clashes less than the first. A region is left out if none is under the second."""
BEFORE_A_DOOR, BEFORE_A_PICTURE, FARTHEST_TV = 0.8, 0.35, 4.8


class Opening(NamedTuple):
    """A way through one of a room's walls."""

    at: complex
    width: float
    door: Group | None
    """What stands in it, if that belongs to this room."""


class Shell(NamedTuple):
    """An empty room, with its floor at height 0."""

    floor: Bounds
    openings: Sequence[Opening] = ()
    neighbours: Sequence[Bounds] = ()
    """The floors of the rooms next door, toward which there can be no window."""


class Pose(NamedTuple):
    origin: complex
    direction: complex
    """Along the wall, with the room to its left."""


class Placed(NamedTuple):
    back: Pose
    """The middle of the row's back."""
    width: float
    bounds: Bounds


def furnish(inventory: Inventory, shell: Shell, rng: Random) -> list[Region]:
    room = _Room(shell, rng)
    for opening in shell.openings:
        room.open(opening)
    for group in _in_order(inventory.groups):
        for number in range(group.repeats):
            room.add(group, number)
    return room.regions


def _in_order(groups: Sequence[Group]) -> list[Group]:
    """The first, then the doors and the furniture, while there is still room for them, and the small things last."""

    def urgency(group: Group) -> int:
        is_large = group.items[0].size[0] * group.items[0].size[1] > 0.25 and group.place != "ceiling"
        if is_door(group):
            return 0
        return 1 if is_large or group.place in ("beside", "facing") else 2

    return [*groups[:1], *sorted(groups[1:], key=urgency)]


def is_door(group: Group) -> bool:
    return group.affordance == "to enter" and is_passage(name_of(group.items[0].label))


class _Room:
    def __init__(self, shell: Shell, rng: Random) -> None:
        self.shell, self.floor, self.rng = shell, shell.floor, rng
        x0, y0, x1, y1, _, _ = shell.floor
        corners = [complex(x0, y0), complex(x1, y0), complex(x1, y1), complex(x0, y1)]
        self.walls = [Pose(corner, 1j**number) for number, corner in enumerate(corners)]
        self.lengths = [x1 - x0, y1 - y0] * 2
        self.taken: list[Bounds] = []
        self.placed: dict[int, Placed] = {}
        self.regions: list[Region] = []

    def open(self, opening: Opening) -> None:
        wall = min(self.walls, key=lambda wall: abs(((opening.at - wall.origin) / wall.direction).imag))
        is_wide = opening.width > 1.5  # a sofa may stand in an open plan's border, but nothing can hang there
        way = Piece("", opening.width, 2 * (0.4 if is_wide else BEFORE_A_DOOR), 2, 1.0 * is_wide, opening.at)
        self.taken.append(replace(way, yaw=cmath.phase(wall.direction)).bounds())
        if opening.door:
            row, anchor = arrange(opening.door, self.rng)
            poses = _in_a_line(row, Pose(opening.at, wall.direction))
            off_centre = next(pose for unit, pose in zip(row, poses, strict=True) if unit[0] is anchor).origin
            poses = _in_a_line(row, Pose(2 * opening.at - off_centre, wall.direction))
            self._put(opening.door, row, anchor, poses)

    def add(self, group: Group, number: int) -> None:
        row, anchor = arrange(group, self.rng)
        if group.place == "ceiling":
            for piece in (piece for unit in row for piece in unit if piece.underside > 1.5):
                piece.underside = self.floor.z1 - piece.height - self.rng.uniform(0, 0.05)
        claims = [_claims(unit) for unit in row]
        best, least = None, math.inf
        for poses in islice(self._options(group, number, row), TRIES):
            boxes = [_moved(box, pose) for own, pose in zip(claims, poses, strict=True) for box in own]
            cost = self._cost(boxes, anchor)
            if cost < least:
                best, least = poses, cost
            if cost < CLEAR or (group.place in ("above", "under") and group.reference in self.placed):
                best, least = poses, 0
                break
        if best and (least < TOO_CROWDED * max(sum(map(len, claims)) / 3, 1) or not self.placed):
            self._put(group, row, anchor, best)

    def _put(self, group: Group, row: list[Unit], anchor: Piece, poses: list[Pose]) -> None:
        self.taken += [_moved(box, pose) for unit, pose in zip(row, poses, strict=True) for box in _claims(unit)]
        if is_door(group):
            _hang_door(anchor, self.rng)
        elif is_seat(anchor.label) and anchor.width < 1.1 and len(row) == 1 == len(row[0]):
            anchor.yaw, anchor.at = self.rng.gauss(0, 0.5), anchor.at + 1j * self.rng.uniform(0, 0.4)
        for unit, pose in zip(row, poses, strict=True):
            for piece in unit:
                piece.at = pose.origin + pose.direction * piece.at
                piece.yaw += cmath.phase(pose.direction)
                if piece.holder is None and piece is not unit[0]:
                    piece.at = self._indoors(piece)
        pieces = [anchor, *(piece for unit in row for piece in unit if piece is not anchor)]
        self.regions.append(Region(group.affordance, pieces))
        back = Pose((poses[0].origin + poses[-1].origin) / 2, poses[0].direction)
        bounds = around([unit[0].bounds() for unit in row])
        self.placed[group.number] = Placed(back, _row_width(row), bounds)

    def _indoors(self, piece: Piece) -> complex:
        margin = min(piece.width, piece.depth, 0.6) / 2
        x = min(max(piece.at.real, self.floor.x0 + margin), self.floor.x1 - margin)
        return complex(x, min(max(piece.at.imag, self.floor.y0 + margin), self.floor.y1 - margin))

    def _cost(self, boxes: list[Bounds], anchor: Piece) -> float:
        cost = sum(box.clash(other) for box in boxes for other in self.taken)
        cost += sum(1 - box.shared_area(self.floor) / (box.width * box.depth) for box in boxes)
        if name_of(anchor.label) == "window" and boxes:
            cost += any(boxes[0].gap(other) < 0.12 for other in self.shell.neighbours)
        return cost

    def _options(self, group: Group, number: int, row: list[Unit]) -> Iterator[list[Pose]]:
        """Places for the row, the most apt first."""
        if group.place in ("middle", "ceiling"):
            return self._in_the_open(group, number, row)
        reference = self.placed.get(group.reference or -1)
        wanted = self._relative(group.place, reference, row) if reference else ()
        return chain(wanted, self._along_walls(row, group.place == "corner"))

    def _relative(self, place: str, to: Placed, row: list[Unit]) -> Iterator[list[Pose]]:
        origin, direction = to.back
        if place == "beside":
            for side in self.rng.sample([-1, 1], 2):
                shift = (to.width + _row_width(row)) / 2 + self.rng.uniform(0, 0.15)
                yield _in_a_line(row, Pose(origin + side * shift * direction, direction))
        elif place == "facing":
            across = max(((wall.origin - origin) / direction).imag for wall in self.walls)
            distance = across if across < FARTHEST_TV or self.rng.random() < 0.4 else self.rng.uniform(2.8, 3.8)
            for _ in range(4):
                yield _in_a_line(row, Pose(origin + direction * complex(self.rng.gauss(0, 0.4), distance), -direction))
        else:
            lift = max(min(to.bounds.z1, 1.4) - row[0][0].underside, 0) if place == "above" else 0
            for piece in chain(*row):
                piece.underside += lift
            yield _in_a_line(row, Pose(origin + self.rng.gauss(0, 0.12) * direction, direction))

    def _along_walls(self, row: list[Unit], in_a_corner: bool) -> Iterator[list[Pose]]:
        """A row that is longer than what is left of its wall goes on around the corner."""
        while True:
            (wall,) = self.rng.choices(range(4), self.lengths)
            slack = max(self.lengths[wall] - _row_width(row), 0)
            share = (
                self.rng.choice([0, 1]) if in_a_corner or self.rng.random() < 0.2 else self.rng.betavariate(1.3, 1.3)
            )
            along, poses = share * slack, list[Pose]()
            for previous, unit in zip([row[0], *row], row, strict=False):
                width = unit[0].width
                if poses and along + width > self.lengths[wall] + 0.1:
                    wall, along = (wall + 1) % 4, previous[0].depth
                origin, direction = self.walls[wall]
                off_the_wall = max(-min(piece.at.imag - piece.depth / 2 for piece in unit), 0)  # for chairs behind it
                poses.append(Pose(origin + direction * complex(along + width / 2, off_the_wall), direction))
                along += width + 0.02
            yield poses

    def _in_the_open(self, group: Group, number: int, row: list[Unit]) -> Iterator[list[Pose]]:
        """Repeats stand on a grid, as desks and ceiling lights do."""
        floor, depth = self.floor, row[0][0].depth
        direction = 1 if floor.width >= floor.depth else 1j
        length, breadth = sorted([floor.width, floor.depth], reverse=True)
        fit = length / (_row_width(row) + 0.6) / (breadth / (depth + 1.1))
        columns = min(max(round(math.sqrt(group.repeats * fit)), 1), group.repeats)
        rows = math.ceil(group.repeats / columns)
        cell = complex(
            ((number % columns + 0.5) / columns - 0.5) * length, ((number // columns + 0.5) / rows - 0.5) * breadth
        )
        for attempt in range(TRIES):
            spread = 0.01 + 0.02 * attempt + 0.05 * (group.repeats == 1)
            shift = complex(self.rng.gauss(0, spread * length), self.rng.gauss(0, spread * breadth))
            facing = direction * (1j ** self.rng.choice([0, 2, 0, 2, 1, 3]) if group.repeats == 1 else 1)
            middle = floor.middle + direction * (0.85 * cell + shift)
            yield _in_a_line(row, Pose(middle - 0.5j * depth * facing, facing))


def _row_width(row: list[Unit]) -> float:
    return sum(unit[0].width + 0.02 for unit in row)


def _in_a_line(row: list[Unit], middle: Pose) -> list[Pose]:
    along, poses = -_row_width(row) / 2, []
    for unit in row:
        poses.append(Pose(middle.origin + middle.direction * (along + unit[0].width / 2), middle.direction))
        along += unit[0].width + 0.02
    return poses


def _claims(unit: Unit) -> list[Bounds]:
    """The space that the unit needs. Nothing may stand before a door, or close before a picture."""
    claims = []
    for piece in unit:
        if piece is unit[0] or (piece.holder is None and piece.length > 0.45 and piece.height > 0.05):
            box = piece.bounds()
            if piece.depth < FLAT:
                box = box._replace(
                    y1=box.y0 + (BEFORE_A_DOOR if is_passage(name_of(piece.label)) else BEFORE_A_PICTURE)
                )
            claims.append(box)
    return claims


def _moved(box: Bounds, pose: Pose) -> Bounds:
    a = pose.origin + pose.direction * complex(box.x0, box.y0)
    b = pose.origin + pose.direction * complex(box.x1, box.y1)
    return Bounds(min(a.real, b.real), min(a.imag, b.imag), max(a.real, b.real), max(a.imag, b.imag), box.z0, box.z1)


def _hang_door(door: Piece, rng: Random) -> None:
    """In the wall, or standing open into the room."""
    door.at -= 0.5j * door.depth
    if name_of(door.label) == "door" and door.width < 1.1 and rng.random() < 0.4:
        door.yaw = rng.uniform(0.9, 1.7)
        door.at += door.width / 2 * (cmath.rect(1, door.yaw) - 1)
