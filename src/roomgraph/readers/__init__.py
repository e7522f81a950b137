"""From a file or a folder to a scene. One module reads each format, and is imported when it is needed."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from roomgraph.errors import RoomgraphError, blaming, unknown_choice
from roomgraph.files import StrPath
from roomgraph.readers.formats import FORMATS, recognize
from roomgraph.readers.frames import frame_of, in_frame, in_usual_measures
from roomgraph.readers.names import name_objects, read_names
from roomgraph.readers.source import Options, Source
from roomgraph.scene import Scene


def read(
    path: StrPath,
    *,
    format: str | None = None,
    labels: StrPath | Mapping[Any, str] | None = None,
    up: str | None = None,
    units: str | float | None = None,
    instance_field: str | None = None,
    class_field: str | None = None,
) -> Scene:
    """Read one scene.

    Args:
        path: a file, or a 3RScan or ScanNet folder.
        format: recognised from the content unless given.
        labels: names for class numbers: a mapping, or a YAML, CSV or JSON file.
        up: the source's up axis, such as "y" or "-y", for formats that don't state it.
        units: the source's unit, such as "mm", or its length in metres.
        instance_field: the field of a point cloud that tells objects apart.
        class_field: the field of a point cloud that says what they are.
    """
    return read_source(Source(Path(path), options(format, labels, up, units, instance_field, class_field)))


def options(
    format: str | None = None,
    labels: StrPath | Mapping[Any, str] | None = None,
    up: str | None = None,
    units: str | float | None = None,
    instance_field: str | None = None,
    class_field: str | None = None,
) -> Options:
    """Check `read`'s options once, for any number of files."""
    if format is not None and format.lower() not in FORMATS:
        raise unknown_choice("format", format, FORMATS)
    if isinstance(labels, Mapping):
        names = {str(number): name for number, name in labels.items()}
    else:
        names = read_names(Path(labels)) if labels else {}
    up = up and up.lower().removeprefix("+")
    return Options(format and format.lower(), names, up, units, frame_of(up, units), instance_field, class_field)


def read_source(source: Source) -> Scene:
    given = source.options
    with blaming(source), np.errstate(all="ignore"):  # numbers that overflow are refused as not finite
        name = given.format or recognize(source)
        kind = FORMATS[name]
        if kind.up and given.up not in (None, kind.up):
            raise RoomgraphError(f"the {name} format states that {kind.up} is up; leave out --up")
        if kind.metric and not np.isclose(np.linalg.det(given.frame), 1):
            raise RoomgraphError(f"the {name} format is in metres; leave out --units")
        scene: Scene = import_module(f"{__name__}.{kind.module}").read(source)
        frame = frame_of(None, given.units) if kind.up else given.frame
        scene = in_frame(scene, frame, up_known=bool(kind.up or given.up), units_known=bool(kind.metric or given.units))
        return name_objects(in_usual_measures(scene), given.names)
