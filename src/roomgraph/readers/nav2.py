"""The occupancy map that nav2's and ROS 1's map servers save: a YAML file and a picture."""

import cmath
import warnings
import zlib
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from roomgraph.core import files, limits
from roomgraph.core.errors import RoomgraphError, blaming, needs_extra
from roomgraph.core.occupancy import FREE, TAKEN, UNKNOWN, Occupancy
from roomgraph.core.scene import Vec3

UNKNOWN_SHADE = 205
"""The grey that map savers write for unknown cells. nav2's own default `free_thresh`, 0.25, would make it free."""

Share = Annotated[float, Meta(ge=0, le=1)]


class _Description(Struct):
    image: str
    resolution: Annotated[float, Meta(ge=0.001, le=10)]
    origin: Vec3
    negate: bool = False
    occupied_thresh: Share = 0.65
    free_thresh: Share = 0.196
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read_map(path: Path) -> Occupancy:
    with blaming(path):
        description = _describe(path)
        with blaming(description.image):
            shade, is_clear = _shades(map_picture(path))
        cells = _cells(shade, is_clear, description)[::-1]  # a picture's first row is its top
        if not (cells == FREE).any():
            raise RoomgraphError("the map has no free cell: check its `negate` and `free_thresh`")
        return _cropped(cells, description)


def map_picture(path: Path) -> Path:
    """The picture that a map's YAML file names."""
    return path.parent / _describe(path).image


def _describe(path: Path) -> _Description:
    if path.suffix.lower() in (".pgm", ".png", ".bmp"):
        raise RoomgraphError("give the map's YAML file, which has the picture's scale and place")
    data = files.parse_yaml(files.read_text(path))
    if not isinstance(data, dict):
        raise RoomgraphError("not a nav2 map: it needs `image`, `resolution` and `origin`")
    fields = {str(key).strip().lower(): value for key, value in data.items()}
    description = files.convert(fields | {"mode": str(fields.get("mode", "trinary")).lower()}, _Description, False)
    if description.free_thresh > description.occupied_thresh:
        raise RoomgraphError("its `free_thresh` is over its `occupied_thresh`")
    return description


def _shades(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's grey from 0 to 255, and whether it is transparent."""
    with needs_extra("formats"):
        from PIL import Image
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=["PPM", "PNG", "BMP"]) as picture:
            limits.check(picture.width * picture.height, limits.MAP_CELLS, "cells in a map")
            if picture.mode.startswith("I"):  # 16 bits
                return (np.asarray(picture) // 257).astype(np.uint8), np.zeros(picture.size[::-1], bool)
            pixels = np.asarray(picture.convert("RGBA"))
    except (Image.DecompressionBombError, Image.UnidentifiedImageError, SyntaxError, ValueError) as error:
        raise RoomgraphError(f"not a whole PGM, PNG or BMP picture within the limits ({error})") from None
    return (pixels[..., :3].sum(2, np.uint16) // 3).astype(np.uint8), pixels[..., 3] < 255


def _cells(shade: np.ndarray, is_clear: np.ndarray, description: _Description) -> np.ndarray:
    shades = np.arange(256)
    if description.mode == "raw":
        chance = np.where(shades <= 100, shades / 100, np.nan)
    else:
        chance = shades / 255 if description.negate else 1 - shades / 255
        chance[UNKNOWN_SHADE] = np.nan if description.mode == "trinary" else chance[UNKNOWN_SHADE]
    states = np.select([chance > description.occupied_thresh, chance < description.free_thresh], [TAKEN, FREE], UNKNOWN)
    cells = states.astype(np.uint8)[shade]
    cells[is_clear] = UNKNOWN
    return cells


def _cropped(cells: np.ndarray, description: _Description) -> Occupancy:
    """Without the unknown margin, which is often most of the picture."""
    is_known = cells != UNKNOWN
    rows, columns = np.flatnonzero(is_known.any(1)), np.flatnonzero(is_known.any(0))
    cells = cells[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    x, y, yaw = description.origin
    corner = complex(x, y) + complex(columns[0], rows[0]) * description.resolution * cmath.exp(1j * yaw)
    origin = round(corner.real, 9), round(corner.imag, 9), yaw
    return Occupancy(description.resolution, origin, cells.shape[1], len(cells), zlib.compress(cells.tobytes()))
