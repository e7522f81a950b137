"""Every scene of a JSONL file or a folder, one at a time."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from roomgraph.core import files, limits
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.outputs import STANDARD_INPUT, is_graph
from roomgraph.readers.options import Options
from roomgraph.readers.registry import FORMATS, folder_format, format_of_lines, parts_of
from roomgraph.readers.source import Source


def scene_paths(path: Path) -> list[Path]:
    """The path itself, unless it is a folder that is not a scan: then the scenes in it, at any depth."""
    if path == STANDARD_INPUT or not path.is_dir() or folder_format(path):
        return [path]
    with blaming(path):
        children = sorted(child for child in path.iterdir() if not child.name.startswith("."))
    return [found for child in children if _may_hold_scenes(child) for found in scene_paths(child)]


def _may_hold_scenes(file: Path) -> bool:
    if file.is_dir():
        return not file.is_symlink() or folder_format(file) is not None  # a link could lead round in a circle
    has_suffix = any(file.suffix.lower() in kind.suffixes for kind in FORMATS.values())
    return has_suffix and file.name != "3RScan.json" and not is_graph(file)


def sources(path: Path, given: Options) -> Iterator[Source]:
    is_pipe = path == STANDARD_INPUT or path.is_fifo()
    with blaming(path):
        whole = Source(path, given)
        if not is_pipe and not whole.is_jsonl:
            yield from parts_of(whole)
            return
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as stream:
            lines = files.numbered_lines(stream)
            first = next(lines, None)
            if not first:
                raise RoomgraphError("the file is empty")
            is_one_scene = not first[1].rstrip().endswith(b"}") if is_pipe else False
            is_one_scene = is_one_scene or format_of_lines(first[1], given) is not None
            if is_one_scene and not is_pipe:
                yield whole
                return
            if is_one_scene:
                content = first[1] + stream.read(limits.TEXT_BYTES)
                limits.check(len(content), limits.TEXT_BYTES, "bytes of text")
                yield from parts_of(Source(path, given, content))
                return
            for number, line in chain([first], lines):
                yield Source(path, given, line, number)
