"""How large things usually are, and how high they stand. The table comes from model-written rooms."""

import math
from functools import cache
from typing import NamedTuple

from roomgraph.core.tables import read_table
from roomgraph.vocabulary.labels import TABLES

ON_THE_FLOOR, STEADY, LOWEST_FURNITURE = 0.15, 0.25, 0.35


class Usual(NamedTuple):
    """In metres. A length of 0 says nothing: a wall may be any length."""

    diagonal: float
    height: float
    center: float
    """The height of its centre above the floor."""
    spread: float
    """How much that varies."""

    @property
    def across(self) -> float:
        """The diagonal of its footprint."""
        return math.sqrt(max(self.diagonal**2 - self.height**2, 0))

    @property
    def stands(self) -> bool:
        """Whether it is furniture, which is always on the floor. A box may be on a rack."""
        return (
            self.center - self.height / 2 < ON_THE_FLOOR and self.spread <= STEADY and self.height >= LOWEST_FURNITURE
        )


@cache
def usual_sizes() -> dict[str, Usual]:
    """By a thing's usual name, or a kind of structure."""
    structure = {"floor": Usual(0, 0, 0, 0.1), "wall": Usual(0, 2.5, 1.3, 0.3), "ceiling": Usual(0, 0, 2.6, 0.35)}
    return structure | {name: Usual(*map(float, cells)) for name, *cells in read_table(TABLES / "sizes.txt")}
