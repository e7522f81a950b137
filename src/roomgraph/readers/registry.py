"""The table of formats, and reading a source by it."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.scene import SceneData
from roomgraph.readers.formats import (
    ai2thor,
    bag,
    conceptgraphs,
    gazebo,
    gltf,
    ifc,
    matterport,
    native,
    npz,
    pcd,
    ply,
    procthor,
    quest,
    recording,
    replica,
    roomplan,
    rscan,
    scannet,
    spark_dsg,
    spatiallm,
    table,
    usd,
)
from roomgraph.readers.options import Options
from roomgraph.readers.points.fields import Fields
from roomgraph.readers.source import JSONL_SUFFIXES, Source, files_in
from roomgraph.readers.tidying import tidied


class Format(NamedTuple):
    read: Callable[[Source], SceneData]
    """Gives the scene, with a `transform` that says how far it has already turned and scaled it."""
    suffixes: tuple[str, ...] = (".json",)
    """Those of the files that a folder is searched for."""
    points: Callable[[Source], Fields] | None = None
    """Gives its point cloud, for the viewer."""
    split: Callable[[Source], list[SceneData]] | None = None
    """Gives its scenes, if it may hold several."""
    start: bytes | None = None
    """A pattern for the start of the file."""
    keys: tuple[str, ...] = ()
    """Keys, or several together, any of which marks a JSON document or its first object."""
    marker: str | None = None
    """A file that marks a folder."""


FORMATS: Mapping[str, Format] = {
    "3rscan": Format(rscan.read, points=rscan.points, keys=("segGroups",), marker="semseg*.json"),
    "scannet": Format(scannet.read, (), scannet.points, marker="*.aggregation.json"),
    "matterport3d": Format(matterport.read, (".house",), start=rb"ASCII 1\.\d\s"),
    "spark-dsg": Format(spark_dsg.read, keys=("SPARK_DSG_header", "layer_ids", "layer_keys")),
    "roomplan": Format(roomplan.read, keys=("identifier transform", "coreModel", "openings walls", "openings objects")),
    "replica": Format(replica.read, keys=("oriented_bbox",)),
    "ai2thor": Format(ai2thor.read, keys=("objectType axisAlignedBoundingBox",)),
    "conceptgraphs": Format(conceptgraphs.read, keys=("object_tag bbox_center",)),
    "procthor": Format(procthor.read, keys=("floorPolygon",)),
    "quest": Format(quest.read, keys=("spatialEntities", "CoordinateSystem", "Anchors")),
    "gltf": Format(gltf.read, (".gltf", ".glb"), start=gltf.GLB, keys=("accessors", "bufferViews", "asset nodes")),
    "usd": Format(usd.read, usd.SUFFIXES, start=usd.START),
    "ifc": Format(ifc.read, (".ifc",), start=ifc.START),
    "gazebo": Format(gazebo.read, (".world",), start=gazebo.START),
    "frames": Format(recording.read, JSONL_SUFFIXES),
    "spatiallm": Format(spatiallm.read, (".txt",), start=rb"(?is)(.*\n)?\s*\w+\s*=\s*(bbox|wall)\s*\("),
    "ply": Format(ply.read, (".ply",), ply.points, start=rb"ply\s"),
    "pcd": Format(pcd.read, (".pcd",), pcd.points, start=rb"(#.*\n)*(VERSION|FIELDS) "),
    "npz": Format(npz.read, (".npz",), npz.points, start=rb"PK\x03\x04"),
    "bag": Format(bag.read, tuple(bag.STARTS), start=bag.START, marker="metadata.yaml"),
    "table": Format(table.read, table.SUFFIXES, split=table.split),
    "scene": Format(native.read, (".json", *JSONL_SUFFIXES)),
}

# Documents that people will try, and that hold no scene.
_NOT_SCENES = {
    "roomtype": "3DHSG's file has no positions; join it to 3RScan with `roomgraph dataset 3dhsg`",
    "scans": "this lists 3RScan's scans; give the folder of one",
    "segmentsFile": "this is one part of a ScanNet scan; give its folder",
    "segIndices": "this is one part of a ScanNet scan; give its folder",
}


def read_source(source: Source) -> SceneData:
    with blaming(source), np.errstate(all="ignore"):  # numbers that overflow are refused as not finite
        return tidied(source.part or FORMATS[format_of(source)].read(source), source.options)


def parts_of(source: Source) -> list[Source]:
    """A source for each scene of a file that holds several, or else the source itself."""
    if source.content is None and source.path.is_dir():
        return [source]
    split = None if source.is_json else FORMATS[format_of(source)].split  # JSON is parsed once, by whoever reads it
    scenes = split(source) if split else []
    return [Source(source.path, source.options, part=scene) for scene in scenes] if len(scenes) > 1 else [source]


def folder_format(folder: Path) -> str | None:
    return next((name for name, kind in FORMATS.items() if kind.marker and files_in(folder, kind.marker)), None)


def format_of(source: Source) -> str:
    """The one that the options name, or else the one that the content shows."""
    if source.options.format:
        return source.options.format
    if source.content is None and source.path.is_dir():
        if name := folder_format(source.path):
            return name
        raise RoomgraphError("not a folder of 3RScan (semseg.v2.json), ScanNet (*.aggregation.json) or a bag")
    if not source.start:
        raise RoomgraphError("the file is empty")
    if re.match(rb"(?s).{5}SPARK_DSG", source.head):
        raise RoomgraphError("this is Spark-DSG's binary form; load it with spark_dsg, and save it as a .json file")
    if source.is_json:
        return _json_format(source)
    for name, kind in FORMATS.items():
        if kind.start and re.match(kind.start, source.start[:4096]):
            return name
    return "scene" if source.is_yaml else "table"


def _json_format(source: Source) -> str:
    if not source.number and source.is_jsonl:
        if whole := format_of_lines(source.first_line, source.options):
            return whole
        if "\n" in source.text.strip():
            raise RoomgraphError("it holds a scene on each line; in Python, use read_all")
    top = _first(source.json)
    if not isinstance(top, dict):
        return "scene"
    if top.get("format") == "roomgraph":
        raise RoomgraphError("this is already a graph, not a scene")
    if top.get("format") == "roomgraph-mapper":
        raise RoomgraphError("this is a mapper's state, which `Mapper.load` opens; give its graph here")
    member = _first(top["objects"]) if isinstance(top.get("objects"), list) else next(iter(top.values()), None)
    room = _first(top.get("rooms") or top.get("Rooms"))
    keys = top.keys() | (member.keys() if isinstance(member, dict) else ())
    keys |= room.keys() & {"floorPolygon", "Anchors"} if isinstance(room, dict) else set()
    if "center" in keys:
        return "scene"
    for key, advice in _NOT_SCENES.items():
        if key in keys:
            raise RoomgraphError(advice)
    for name, kind in FORMATS.items():
        if any(keys.issuperset(marks.split()) for marks in kind.keys):
            return name
    return "scene"


def format_of_lines(first: bytes, options: Options) -> str | None:
    """That of a JSONL file that is one scene, by its first line."""
    if options.format == "frames" or recording.is_a_frame(first):
        return "frames"
    return "scene" if native.is_one_object(first, options) else None


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value
