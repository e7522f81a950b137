"""The options of `read`, checked once for any number of files."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from roomgraph.core.errors import unknown_choice
from roomgraph.core.files import StrPath
from roomgraph.geometry.frames import UNITS, UP_TURNS
from roomgraph.readers.names import read_names

InputFormat = Literal[
    "3rscan",
    "scannet",
    "matterport3d",
    "spark-dsg",
    "roomplan",
    "replica",
    "ai2thor",
    "conceptgraphs",
    "spatiallm",
    "ply",
    "pcd",
    "npz",
    "table",
    "scene",
]
Axis = Literal["x", "y", "z", "-x", "-y", "-z"]
Unit = Literal["m", "dm", "cm", "mm", "in", "ft"]
Labels = StrPath | Mapping[Any, str]


class Options(NamedTuple):
    format: str | None
    names: dict[str, str]
    up: str | None
    units: str | float | None
    frame: np.ndarray
    """(3, 3): `up` and `units` as a matrix."""
    instance_field: str | None
    class_field: str | None


def read_options(
    format: str | None = None,
    labels: Labels | None = None,
    up: str | None = None,
    units: str | float | None = None,
    instance_field: str | None = None,
    class_field: str | None = None,
) -> Options:
    if format is not None and format.lower() not in get_args(InputFormat):
        raise unknown_choice("format", format, get_args(InputFormat))
    if isinstance(labels, Mapping):
        names = {str(number): name for number, name in labels.items()}
    else:
        names = read_names(Path(labels)) if labels else {}
    up = up and up.lower().removeprefix("+")
    return Options(format and format.lower(), names, up, units, frame_of(up, units), instance_field, class_field)


def frame_of(up: str | None, units: str | float | None) -> np.ndarray:
    if up is not None and up not in UP_TURNS:
        raise unknown_choice("up axis", up, UP_TURNS)
    try:
        scale = 1.0 if units is None else UNITS.get(str(units).lower()) or float(units)
    except ValueError:
        scale = 0
    if not 0 < scale < math.inf:
        raise unknown_choice("unit", units, [*UNITS, "or its length in metres"])
    return UP_TURNS[up or "z"] * scale
