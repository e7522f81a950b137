"""What the stages hand to each other about rooms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import shapely

from roomgraph.core.nodes import PassageKind
from roomgraph.core.scene import SceneRoom, Vec3
from roomgraph.geometry.maps import MapShapes
from roomgraph.geometry.outlines import CENTER_HEIGHT, outline_around
from roomgraph.pipeline.selection import Objects

NO_ROOM = -1
PASSAGE_HEIGHT = 1.0
"""In metres: how far above the floor the middle of a passage is, where no door says."""


class PlacedMap(NamedTuple):
    shapes: MapShapes
    level: float
    """The height of the floor that it shows."""


class Floor(NamedTuple):
    """The objects that the source puts on one storey, or all of them if it names no storeys."""

    objects: Objects
    number: int | None = None
    map: PlacedMap | None = None


class Link(NamedTuple):
    """A passage between the spaces with these numbers, the lower first."""

    a: int
    b: int
    position: Vec3
    kind: PassageKind
    confidence: float


@dataclass(slots=True)
class Space:
    """A room, before it is known what it is for."""

    objects: Objects
    stated: SceneRoom | None = None
    """What the source says of it, if only its id."""
    border: shapely.Polygon | None = None
    """Its outline, if walls or the source give one."""
    level: float | None = None
    """The height of its floor, if walls or the source give one."""
    floor: int | None = None
    cell: shapely.Polygon | None = None
    """The closed space that it is, or is a part of."""

    def outline(self) -> shapely.Polygon | None:
        """Without a border, it is the hull of its objects, or a square metre around its centre."""
        if self.border is None and len(self.objects):
            return outline_around(self.objects.items, self.objects.boxes)
        if self.border is None and self.stated and self.stated.center:
            return shapely.Point(self.stated.center[:2]).buffer(0.5, cap_style="square")
        return self.border

    def floor_height(self) -> float | None:
        if self.level is None and len(self.objects):
            return self.objects.boxes.floor_height()
        return self.level


def stated_pairs(spaces: Sequence[Space]) -> list[tuple[int, int]]:
    """The numbers of the spaces that the source connects. Of rooms with one id, that on the same floor is meant."""
    stated = [(number, space.floor, space.stated) for number, space in enumerate(spaces) if space.stated]
    anywhere = {str(room.id): number for number, _, room in stated}
    on_floor = {(str(room.id), floor): number for number, floor, room in stated}
    pairs = [
        (number, on_floor.get((str(id), floor), anywhere[str(id)]))
        for number, floor, room in stated
        for id in room.connections
        if str(id) in anywhere
    ]
    return [(min(a, b), max(a, b)) for a, b in pairs if a != b]


def stated_space(objects: Objects, stated: SceneRoom) -> Space:
    """With the source's outline, if it has a sound one."""
    space = Space(objects, stated)
    if stated.center and not len(objects):
        space.level = stated.center[2] - CENTER_HEIGHT
    if len(stated.outline) > 2 and shapely.Polygon(stated.outline).is_valid:
        space.border = shapely.Polygon(stated.outline)
    return space
