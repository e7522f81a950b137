"""The frames of a bag, of a JSONL file or of a pipe, one at a time."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from roomgraph.core.errors import blaming
from roomgraph.core.outputs import STANDARD_INPUT, matches
from roomgraph.readers.formats import bag
from roomgraph.readers.frames import FrameReader, Item, frames_in_lines
from roomgraph.readers.options import Options


def frames_in(path: Path, options: Options, reader: FrameReader) -> Iterator[tuple[str, Item]]:
    """Each with its place in the input. One that is bad gives its error, so that it doesn't stop the others."""
    with blaming(path):
        if path.is_dir() or matches(path, bag.START):
            yield from bag.frames_in(path, options, reader)
            return
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as stream:
            yield from frames_in_lines(stream, reader)
