"""Where the floor is, by the things that stand on it."""

from typing import NamedTuple

import numpy as np

from roomgraph.geometry.storeys import StoreyConfig, storey_levels
from roomgraph.geometry.walls import LOWEST
from roomgraph.pipeline.selection import Objects
from roomgraph.vocabulary.sizes import ON_THE_FLOOR, Usual

THICKEST_SLAB = 0.6
UNKNOWN = Usual(np.nan, np.nan, np.nan, np.nan)


class Footing(NamedTuple):
    ground: np.ndarray
    """The height of the floor under each object, as far as that object shows it."""
    stands: np.ndarray
    """Whether it is on that floor, and so shows it well."""
    hangs: np.ndarray
    """Whether it is a thing that is never there."""

    def level(self) -> float:
        """That of one room. It is low among the heights, since a chair may stand on a table."""
        heights = np.sort(self.ground[self.stands] if self.stands.any() else self.ground)
        return float(heights[len(heights) // 4 if self.stands.any() else len(heights) // 12])

    def levels(self, config: StoreyConfig) -> np.ndarray:
        """Those of a building, from the lowest."""
        if not self.stands.any():
            return np.array([self.level()])
        return storey_levels(self.ground[self.stands], np.ones(self.stands.sum()), config)

    def stand_at(self, level: float, config: StoreyConfig) -> np.ndarray:
        return self.stands & (np.abs(self.ground - level) < config.sunken)


def footing(objects: Objects) -> Footing:
    usual = np.array([r.usual or UNKNOWN for r in objects.readings]).reshape(-1, 4)
    _, usual_height, usual_center, _ = usual.T
    center, height = objects.boxes.center[:, 2], objects.boxes.size[:, 2]
    is_floor, is_wall = objects.are({"floor"}), objects.are({"wall"})
    is_low = usual_center - usual_height / 2 < ON_THE_FLOOR
    is_furniture = np.array([bool(r.usual and r.usual.stands) for r in objects.readings], bool)
    stands = is_furniture | (is_floor & (height <= THICKEST_SLAB)) | (is_wall & (height >= LOWEST))
    hangs = usual_center - usual_height / 2 >= ON_THE_FLOOR
    ground = np.where(hangs | (is_low & (height == 0)), center - usual_center, center - height / 2)
    return Footing(np.where(is_floor & stands, center + height / 2, ground), stands, hangs)


def may_have_storeys(objects: Objects, config: StoreyConfig) -> bool:
    """Whether furniture stands on more than one level. It is quick for a room of the usual height."""
    undersides = objects.boxes.center[:, 2] - objects.boxes.size[:, 2] / 2
    high = np.flatnonzero(undersides > undersides.min() + config.least_height).tolist()
    usual = [objects.readings[row].usual for row in high]
    if not any(own and own.diagonal and own.center - own.height / 2 < ON_THE_FLOOR for own in usual):
        return False
    return len(footing(objects.without_structure()).levels(config)) > 1
