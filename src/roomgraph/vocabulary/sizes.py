"""How large things usually are, and how high they stand. The table comes from model-written rooms."""

from functools import cache
from typing import NamedTuple

from roomgraph.core.tables import read_table
from roomgraph.vocabulary.labels import TABLES


class Usual(NamedTuple):
    """In metres. A length of 0 says nothing: a wall may be any length."""

    diagonal: float
    height: float
    center: float
    """The height of its centre above the floor."""
    spread: float
    """How much that varies."""


@cache
def usual_sizes() -> dict[str, Usual]:
    """By a thing's usual name, or a kind of structure."""
    structure = {"floor": Usual(0, 0, 0, 0.1), "wall": Usual(0, 2.5, 1.3, 0.3), "ceiling": Usual(0, 0, 2.6, 0.35)}
    return structure | {name: Usual(*map(float, cells)) for name, *cells in read_table(TABLES / "sizes.txt")}
