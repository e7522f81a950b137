"""Telling what a file that is about to be replaced holds."""

import os
import re
from itertools import chain, pairwise
from pathlib import Path

from roomgraph.core.errors import blaming


def is_graph(path: Path) -> bool:
    """Whether the file starts as a saved graph does."""
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as stream:
        return re.match(rb'.{0,3}\s*\{\s*"format"\s*:\s*"roomgraph"', stream.read(100)) is not None


def holds_corrections(path: Path) -> bool:
    """Whether a file of one graph or many has a corrected node."""
    if not path.is_file():
        return False
    with blaming(path), path.open("rb") as stream:
        pieces = chain([b""], iter(lambda: stream.read(2**20), b""))
        return any(re.search(rb'"corrected"\s*:\s*true', last[-100:] + piece) for last, piece in pairwise(pieces))
