"""Every scene of a JSONL file or a folder, one at a time."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from roomgraph import files
from roomgraph.errors import RoomgraphError, blaming
from roomgraph.files import StrPath
from roomgraph.graph import is_graph
from roomgraph.readers import options, read_source
from roomgraph.readers.formats import folder_format, is_jsonl
from roomgraph.readers.source import Options, Source
from roomgraph.scene import Scene

STANDARD_INPUT = Path("-")
_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".ply", ".pcd", ".npz", ".house"}


def read_all(path: StrPath, **read_options: Any) -> Iterator[Scene]:
    """Like `read`, for a JSONL file or a folder of scenes."""
    given = options(**read_options)
    return (read_source(source) for found in scene_paths(Path(path)) for source in sources(found, given))


def scene_paths(path: Path) -> list[Path]:
    """The path itself, unless it is a folder that is not a scan: then the scenes in it, at any depth."""
    if path == STANDARD_INPUT or not path.is_dir() or folder_format(path):
        return [path]
    with blaming(path):
        children = sorted(child for child in path.iterdir() if not child.name.startswith("."))
    wanted = (c for c in children if (not c.is_symlink() or folder_format(c) if c.is_dir() else _may_hold_scenes(c)))
    return [found for child in wanted for found in scene_paths(child)]


def _may_hold_scenes(file: Path) -> bool:
    return file.suffix.lower() in _SUFFIXES and file.name != "3RScan.json" and not is_graph(file)


def sources(path: Path, given: Options) -> Iterator[Source]:
    whole = Source(path, given)
    with blaming(path):
        if path != STANDARD_INPUT and not is_jsonl(whole):
            yield whole
            return
        line = None
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as stream:
            for line in files.numbered_lines(stream):
                yield Source(path, given, line)
        if line is None:
            raise RoomgraphError("the file is empty")
