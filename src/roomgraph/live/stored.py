"""A mapper's state as a file."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from roomgraph.core import files, limits
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.graph import GraphData
from roomgraph.core.outputs import Kind
from roomgraph.core.scene import Vec3, check_finite, check_unique
from roomgraph.fusion.fuser import FusionState
from roomgraph.models.model import Model
from roomgraph.readers.options import Options, read_options

FORMAT, VERSION = "roomgraph-mapper", 1
STATE = Kind("a mapper's state", rb'\{\s*"format"\s*:\s*"roomgraph-mapper"')

Progress = dict[str, tuple[int, int]]
"""By an input file's path, how many of its frames are in the state, and their checksum."""


class _File(Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    model: str
    """A bundled set's name, or a folder."""
    labels: dict[str, str]
    up: Vec3 | None
    unit: float | None
    progress: Progress
    fusion: Any
    graph: Any


class State(NamedTuple):
    model: str
    options: Options
    progress: Progress
    fusion: FusionState
    graph: GraphData


def frozen(fusion: FusionState) -> msgspec.Raw:
    """Already encoded, so that later frames can't change it."""
    return msgspec.Raw(msgspec.json.encode(fusion))


def dump_state(fusion: msgspec.Raw, graph: GraphData, options: Options, model: Model, progress: Progress) -> bytes:
    name, labels = model.name if model.is_bundled else str(model.folder), options.names.by_key | options.names.by_name
    file = _File(
        model=name, labels=labels, up=options.up, unit=options.unit, progress=progress, fusion=fusion, graph=graph
    )
    return msgspec.json.encode(file) + b"\n"


def read_state(path: Path) -> State:
    with blaming(path):
        limits.check(path.stat().st_size, limits.STATE_BYTES, "bytes of a mapper's state")
        data = files.upgrade(files.parse_json(files.decode(path.read_bytes())), FORMAT, [])
        with blaming("the state is damaged"):
            file = files.convert(data, _File)
            fusion, graph = files.convert(file.fusion, FusionState), GraphData.from_dict(file.graph)
            _check(fusion, graph)
            options = read_options(labels=file.labels, up=file.up, units=file.unit)
    return State(file.model, options, file.progress, fusion, graph)


def _check(fusion: FusionState, graph: GraphData) -> None:
    check_unique([track.serial for track in fusion.tracks], "tracks")
    check_unique([track.id for track in fusion.tracks if track.id is not None], "tracks")
    check_finite("the sensor", "reach", (fusion.sensor.farthest, *fusion.sensor.least, *fusion.sensor.most))
    for track in fusion.tracks:
        track.as_object(track.serial)
        check_finite(track.serial, "offset", track.offset)
        if not 0 < track.serial <= fusion.last_serial:
            raise RoomgraphError(f"the track {track.serial} can't be")
    turns = np.reshape([matrix for _, matrix in fusion.poses], (-1, 4, 4))
    if not (np.abs(turns) < limits.COORDINATE).all() or (np.abs(np.linalg.det(turns[:, :3, :3]) - 1) > 0.1).any():
        raise RoomgraphError("a pose is not a turn and a shift")
    there = {track.id for track in fusion.tracks if not track.is_gone}
    if missing := [o.id for o in graph.objects + graph.structure if o.id not in there]:
        raise RoomgraphError(f"the object {missing[0]!r} has no track")
