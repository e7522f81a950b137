"""What the stages hand to each other about rooms."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from msgspec import structs

from roomgraph.core.scene import Id, SceneRoom
from roomgraph.geometry.outlines import outline_around
from roomgraph.pipeline.selection import Objects


class Floor(NamedTuple):
    """The objects that the source puts on one storey, or all of them if it names no storeys."""

    objects: Objects
    number: int | None = None


class Gap(NamedTuple):
    """A doorway between a wall's free end and the next wall."""

    ends: np.ndarray  # (2, 2)
    level: float
    floor: int | None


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

    def outline(self) -> shapely.Polygon | None:
        if self.border is None and len(self.objects):
            return outline_around(self.objects.items, self.objects.boxes)
        return self.border

    def floor_height(self) -> float | None:
        if self.level is None and len(self.objects):
            return self.objects.boxes.floor_height()
        return self.level


def stated_space(objects: Objects, id: Id, stated: SceneRoom | None) -> Space:
    """The room `id`, with the source's outline. One that has only a centre, and nothing in it, is a square metre."""
    space = Space(objects, structs.replace(stated, id=id) if stated else SceneRoom(id))
    if stated and stated.center and not len(objects):
        space.border = shapely.Point(stated.center[:2]).buffer(0.5, cap_style="square")
        space.level = stated.center[2] - 1
    if stated and len(stated.outline) > 2 and shapely.Polygon(stated.outline).is_valid:
        space.border = shapely.Polygon(stated.outline)
    return space
