"""The formats, and how each is recognised from its content."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from roomgraph.errors import RoomgraphError
from roomgraph.readers.source import Source


class Format(NamedTuple):
    module: str
    up: str | None = None
    """The up axis, if the format states one. Its reader has then already made it z."""
    metric: bool = False
    start: bytes | None = None
    """A pattern for the start of the file."""
    keys: tuple[str, ...] = ()
    """Keys, any of which marks a JSON document or its first object."""
    marker: str | None = None
    """A file that marks a folder."""


FORMATS = {
    "3rscan": Format("rscan", "z", True, keys=("scan_id",), marker="semseg*.json"),
    "scannet": Format("scannet", "z", True, marker="*.aggregation.json"),
    "matterport3d": Format("matterport", "z", True, start=rb"ASCII 1\.\d\s"),
    "spark-dsg": Format("spark_dsg", "z", True, keys=("SPARK_DSG_header", "layer_ids", "layer_keys")),
    "roomplan": Format("roomplan", "y", True, keys=("identifier", "coreModel", "openings")),
    "replica": Format("replica", "z", True, keys=("oriented_bbox",)),
    "ai2thor": Format("ai2thor", "y", True, keys=("objectType",)),
    "conceptgraphs": Format("conceptgraphs", keys=("object_tag",)),
    "spatiallm": Format("spatiallm", "z", start=rb"(?is)(.*\n)?\s*\w+\s*=\s*(bbox|wall)\s*\("),
    "ply": Format("ply", start=rb"ply\s"),
    "pcd": Format("pcd", start=rb"(#.*\n)*(VERSION|FIELDS) "),
    "npz": Format("npz", start=rb"PK\x03\x04"),
    "table": Format("table"),
    "scene": Format("native"),
}

# Documents that people will try, and that hold no scene.
_NOT_SCENES = {
    "roomtype": "3DHSG's file has no positions; join it to 3RScan with `roomgraph dataset 3dhsg`",
    "scans": "this lists 3RScan's scans; give the folder of one",
    "segmentsFile": "this is one part of a ScanNet scan; give its folder",
    "segIndices": "this is one part of a ScanNet scan; give its folder",
}


def folder_format(folder: Path) -> str | None:
    return next((name for name, kind in FORMATS.items() if kind.marker and any(folder.glob(kind.marker))), None)


def recognize(source: Source) -> str:
    if source.content is None and source.path.is_dir():
        if name := folder_format(source.path):
            return name
        raise RoomgraphError("not a 3RScan folder (semseg.v2.json) or a ScanNet folder (*.aggregation.json)")
    head = _start(source)
    if not head:
        raise RoomgraphError("the file is empty")
    if source.number or re.match(rb'\{\s*("|\}|$)|\[\s*([\[\]{]|$)', head) or source.path.suffix.lower() == ".json":
        return _json_format(source)
    return next((name for name, kind in FORMATS.items() if kind.start and re.match(kind.start, head[:4096])), "table")


def is_jsonl(source: Source) -> bool:
    """Whether the file has a JSON document on each line."""
    if source.path.is_dir():
        return False
    several = re.match(rb"\{[^\n]*\}\s*\n\s*\{", _start(source))
    return bool(several) or source.path.suffix.lower() in (".jsonl", ".ndjson")


def _start(source: Source) -> bytes:
    return source.head.removeprefix(b"\xef\xbb\xbf").lstrip()


def _json_format(source: Source) -> str:
    if not source.number and is_jsonl(source) and "\n" in source.text.strip():
        raise RoomgraphError("it holds a scene on each line; in Python, use read_all")
    top = _first(source.json)
    if not isinstance(top, dict):
        return "scene"
    if top.get("format") == "roomgraph":
        raise RoomgraphError("this is already a graph, not a scene")
    member = _first(top["objects"]) if isinstance(top.get("objects"), list) else next(iter(top.values()), None)
    keys = top.keys() | (member.keys() if isinstance(member, dict) else ())
    if "center" in keys:
        return "scene"
    if advice := next((advice for key, advice in _NOT_SCENES.items() if key in keys), None):
        raise RoomgraphError(advice)
    if name := next((name for name, kind in FORMATS.items() if keys.intersection(kind.keys)), None):
        return name
    if "objects" in top or "label" in top:
        return "scene"
    raise RoomgraphError(f"unknown format: a scene needs `objects`; --format can name one of {', '.join(FORMATS)}")


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value
