"""A ScanNet folder: vertices, a segment for each, and objects as lists of segments."""

from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, structs

from roomgraph.core import files, limits
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.scene import SceneData
from roomgraph.geometry.frames import as_transform
from roomgraph.readers.formats.ply import vertices
from roomgraph.readers.options import NO_OPTIONS, Options
from roomgraph.readers.points.fields import Fields, axes_of
from roomgraph.readers.points.reduction import Coded, reduce
from roomgraph.readers.source import Source, files_in

MESHES = "*_vh_clean_2.ply", "*_vh_clean_2.labels.ply"
Number = Annotated[int, Meta(ge=-1, le=2**31)]


class _Group(Struct):
    objectId: int
    label: str
    segments: list[Number]


class _Aggregation(Struct):
    segGroups: list[_Group]


class _Segments(Struct):
    segIndices: list[Number]


def read(source: Source) -> SceneData:
    return read_scan(source.path, source.options)


def points(source: Source) -> Fields:
    return vertices(_part(source.path, *MESHES))


def read_scan(folder: Path, options: Options = NO_OPTIONS) -> SceneData:
    listing = _part(folder, "*.aggregation.json")
    name = listing.name.split(".")[0].removesuffix("_vh_clean")
    with blaming(listing.name):
        groups = files.convert(files.read_json(listing), _Aggregation).segGroups
    if not groups:
        raise RoomgraphError(f"{listing.name} lists no objects")
    segments, path = _part(folder, "*_vh_clean_2.*segs.json"), _part(folder, *MESHES)
    with blaming(segments.name):
        segment = np.array(files.convert(files.read_json(segments), _Segments).segIndices)
    with blaming(path.name):
        xyz = np.stack(axes_of(vertices(path)))
    if len(segment) != xyz.shape[1]:
        raise RoomgraphError(f"{path.name} has {xyz.shape[1]:,} points, but there are segments for {len(segment):,}")

    # Objects may share segments, so each lists its own points.
    order = np.argsort(segment)
    wanted = np.array([s for group in groups for s in group.segments], int)
    start, end = (np.searchsorted(segment[order], wanted, side) for side in ("left", "right"))
    lengths = end - start
    limits.check(lengths.sum(), limits.POINTS, "points in objects")
    rows = order[np.repeat(end - lengths.cumsum(), lengths) + np.arange(lengths.sum())]
    owner = np.repeat(np.repeat(np.arange(len(groups)), [len(group.segments) for group in groups]), lengths)

    is_upright = options.up in (None, (0, 0, 1))  # the alignment turns about z, so it is for such scans only
    matrix = _alignment(settings(folder, name)) if is_upright else np.eye(4)
    aligned = matrix[:3, :3] @ xyz[:, rows] + matrix[:3, 3:]
    scene = reduce(list(aligned), Coded(owner, [g.objectId for g in groups]), [g.label for g in groups], name, options)
    empty = sorted({g.objectId for g in groups} - {o.id for o in scene.objects}, key=str)
    notes = [f"objects with no points were left out: {', '.join(map(str, empty))}"] if empty else []
    return structs.replace(scene, transform=as_transform(scene.transform @ matrix), notes=(*scene.notes, *notes))


def settings(folder: Path, name: object) -> dict[str, str]:
    path = folder / f"{name}.txt"
    lines = files.read_text(path).splitlines() if path.exists() else []
    return {key.strip(): value.strip() for key, _, value in (line.partition("=") for line in lines)}


def _alignment(stated: dict[str, str]) -> np.ndarray:
    try:
        return (
            np.array(stated["axisAlignment"].split(), float).reshape(4, 4) if "axisAlignment" in stated else np.eye(4)
        )
    except ValueError:
        raise RoomgraphError("axisAlignment must be 16 numbers") from None


def _part(folder: Path, *patterns: str) -> Path:
    for pattern in patterns:
        if found := files_in(folder, pattern):
            return found[0]
    raise RoomgraphError(f"a ScanNet folder needs a file {patterns[0]}")
