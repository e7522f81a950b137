"""A robot's occupancy map, as a graph stores it."""

import zlib
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import Vec3, check_finite

FREE, TAKEN, UNKNOWN = 0, 1, 2

Count = Annotated[int, Meta(gt=0)]


class Occupancy(Struct, frozen=True):
    """A grid of square cells on one storey.

    Attributes:
        resolution: a cell's side, in metres.
        origin: x and y of the first cell's outer corner, and the grid's turn about that corner, in radians.
        columns: how many cells lie along the grid's x.
        rows: the same, along its y.
        packed: a byte a cell, row by row from the origin, packed with zlib: 0 is free, 1 taken and 2 unknown.
        floor: the storey that it shows.
    """

    resolution: Annotated[float, Meta(ge=0.001, le=10)]
    origin: Vec3
    columns: Count
    rows: Count
    packed: bytes
    floor: int = 0

    def __post_init__(self) -> None:
        check_finite("the map", "origin", self.origin)
        limits.check(self.columns * self.rows, limits.MAP_CELLS, "cells in a map")

    def cells(self) -> np.ndarray:
        """The cells as an array (rows, columns). Raises `RoomgraphError` if they are damaged."""
        try:
            unpacked = zlib.decompressobj().decompress(self.packed, self.rows * self.columns + 1)
            return np.frombuffer(unpacked, np.uint8).reshape(self.rows, self.columns)
        except (zlib.error, ValueError):
            raise RoomgraphError("the map's cells are damaged") from None

    def __repr__(self) -> str:
        return f"<Occupancy of floor {self.floor}: {self.columns} × {self.rows} cells of {self.resolution:g} m>"
