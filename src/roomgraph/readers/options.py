"""The options of `read`, checked once for any number of files."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from roomgraph.core.errors import unknown_choice
from roomgraph.core.files import StrPath
from roomgraph.core.scene import MIN_SCORE, Vec3
from roomgraph.geometry.frames import UNITS, UP_TURNS, turn_to_z
from roomgraph.readers.field_names import chosen_fields
from roomgraph.readers.names import NO_NAMES, Names, names_from, read_names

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
    "procthor",
    "quest",
    "gltf",
    "usd",
    "ifc",
    "gazebo",
    "bag",
    "frames",
    "table",
    "scene",
]
Axis = Literal["x", "y", "z", "-x", "-y", "-z"]
Unit = Literal["m", "dm", "cm", "mm", "in", "ft"]
Labels = StrPath | Mapping[Any, str]
Fields = str | Mapping[str, str]
Folders = StrPath | Sequence[StrPath]

_METRE = ("metre", "metres", "meter", "meters")
_PREFIXES = {"": "m", "centi": "cm", "milli": "mm"}
_SPELLED_OUT = {prefix + word: UNITS[unit] for prefix, unit in _PREFIXES.items() for word in _METRE}
_SPELLED_OUT |= {"inch": UNITS["in"], "inches": UNITS["in"], "foot": UNITS["ft"], "feet": UNITS["ft"]}


class Options(NamedTuple):
    format: str | None = None
    names: Names = NO_NAMES
    up: Vec3 | None = None
    """A direction in the source's own coordinates."""
    unit: float | None = None
    """In metres."""
    instance_field: str | None = None
    class_field: str | None = None
    frame: str | None = None
    topic: str | None = None
    fields: Mapping[str, str] = {}
    model_path: tuple[Path, ...] = ()
    min_score: float = MIN_SCORE
    """For a bag, whose weak detections must go before they are fused."""

    def turn(self, usual: str = "z") -> np.ndarray:
        """(3, 3): what makes z up, for a format whose `usual` up axis the user may overrule."""
        return UP_TURNS[usual] if self.up is None else turn_to_z(np.array(self.up))


NO_OPTIONS = Options()


def read_options(
    format: str | None = None,
    labels: Labels | None = None,
    up: str | Sequence[float] | None = None,
    units: str | float | None = None,
    instance_field: str | None = None,
    class_field: str | None = None,
    frame: str | None = None,
    topic: str | None = None,
    fields: Fields | None = None,
    model_path: Folders | None = None,
) -> Options:
    if format is not None and format.lower() not in get_args(InputFormat):
        raise unknown_choice("format", format, get_args(InputFormat))
    names = NO_NAMES
    if labels:
        names = names_from(labels) if isinstance(labels, Mapping) else read_names(Path(labels))
    direction, unit = None if up is None else _direction(up), None if units is None else _unit(units)
    chosen = ({"label": class_field} if class_field else {}) | (chosen_fields(fields) if fields else {})
    folders = tuple(map(Path, [model_path] if isinstance(model_path, str | os.PathLike) else model_path or ()))
    own = instance_field, class_field, frame, topic, chosen, folders
    return Options(format and format.lower(), names, direction, unit, *own)


def _direction(up: str | Sequence[float]) -> Vec3:
    axis = str(up).strip().lower().removeprefix("+")
    try:
        numbers = UP_TURNS[axis][2] if axis in UP_TURNS else axis.split(",") if isinstance(up, str) else up
        x, y, z = map(float, numbers)
    except (TypeError, ValueError, OverflowError):
        x = y = z = 0
    length = math.hypot(x, y, z)
    if not 0 < length < math.inf:
        raise unknown_choice("up axis", up, [*UP_TURNS, "or a direction X,Y,Z"])
    return x / length, y / length, z / length


def _unit(units: str | float) -> float:
    try:
        metres = (UNITS | _SPELLED_OUT).get(str(units).lower()) or float(units)
    except (TypeError, ValueError, OverflowError):
        metres = 0
    if not 0 < metres < math.inf:
        raise unknown_choice("unit", units, [*UNITS, "or its length in metres"])
    return metres
