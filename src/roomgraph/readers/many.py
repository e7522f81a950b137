"""Every scene of a JSONL file or a folder, one at a time."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

from roomgraph import files, limits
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
    is_pipe = path == STANDARD_INPUT or path.is_fifo()
    with blaming(path):
        if not is_pipe and not is_jsonl(whole := Source(path, given)):
            yield whole
            return
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as stream:
            lines = files.numbered_lines(stream)
            if not (first := next(lines, None)):
                raise RoomgraphError("the file is empty")
            if is_pipe and not first[1].rstrip().endswith(b"}"):  # one scene over many lines
                content = first[1] + stream.read(limits.TEXT_BYTES)
                limits.check(len(content), limits.TEXT_BYTES, "bytes of text")
                yield Source(path, given, content)
                return
            for number, line in chain([first], lines):
                yield Source(path, given, line, number)
