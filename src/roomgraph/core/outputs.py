"""The one guard on every file that is written: what it replaces must be of its own kind, and no correction be lost."""

import mmap
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.graph import GraphData

STANDARD_INPUT = Path("-")


class WouldOverwrite(RoomgraphError):
    """The file holds something that writing it would lose."""


class Kind(NamedTuple):
    """A kind of output."""

    name: str
    signature: bytes
    """A pattern that such a file matches from its start."""


GRAPH = Kind("a graph", rb'.{0,3}\s*\{(?!\s*"format"\s*:\s*"roomgraph-).*?"format"\s*:\s*"roomgraph"')
_SAVED_GRAPH = rb'.{0,3}\s*\{\s*"format"\s*:\s*"roomgraph"'
_CORRECTED = rb'"corrected"\s*:\s*true|"edits"\s*:\s*\[\s*\{'


def matches(path: Path, pattern: bytes, anywhere: bool = False) -> bool:
    """Whether it is a file that starts so, or has that `anywhere`. It is mapped, so its size doesn't matter."""
    if not path.is_file() or not path.stat().st_size or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return bool((re.search if anywhere else re.match)(pattern, content, re.DOTALL))


def is_graph(path: Path) -> bool:
    """Whether the file starts as a saved graph does."""
    return matches(path, _SAVED_GRAPH)


class Output(NamedTuple):
    path: Path
    kind: Kind
    inputs: Iterable[Path | None] = ()
    """What was read to make it, which not even `force` replaces. A folder stands for the files in it."""
    force: bool = False
    seen: frozenset[str] = frozenset()
    """The corrections that the writer has seen, and so may drop."""

    def check(self) -> None:
        """Raise unless the file may be written."""
        if self.path.suffix.lower() == ".sparkdsg":
            raise RoomgraphError(f"{self.path}: that name is for Spark-DSG's binary form, which this is not; use .json")
        with blaming(self.path):
            objection = self._objection() if self.path.is_file() else None
        if objection:
            raise WouldOverwrite(f"{self.path}: {objection}")

    def write(self, content: bytes) -> None:
        with self.open() as stream:
            stream.write(content)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """A file to write, which takes the path's place, if it still may, once the block has finished."""
        self.check()
        with files.replacing(self.path, self._checked_alone) as stream:
            yield stream

    @contextmanager
    def _checked_alone(self) -> Iterator[None]:
        """While this holds, no other writer in the folder can slip in between the check and the swap."""
        with _locked(self.path.resolve().parent):
            self.check()
            yield

    def _objection(self) -> str | None:
        is_own_kind, advice = matches(self.path, self.kind.signature), "choose another name, or use `force=True`"
        if self._is_an_input(in_folders_too=not is_own_kind):
            return "the output would replace an input; choose another name"
        if self.force or not self.path.stat().st_size:
            return None
        if self._has_unseen_corrections():
            return f"it holds corrections that this would drop; {advice}"
        return None if is_own_kind else f"it exists, and is not {self.kind.name} from roomgraph; {advice}"

    def _is_an_input(self, in_folders_too: bool) -> bool:
        """An earlier output inside a scan's folder is not one of the scan's files."""
        own = self.path.stat()
        for path in filter(None, self.inputs):
            with suppress(OSError):
                if os.path.samestat(own, os.fstat(0) if path == STANDARD_INPUT else path.stat()):
                    return True
                if in_folders_too and path.is_dir() and self.path.parent.samefile(path):
                    return True
        return False

    def _has_unseen_corrections(self) -> bool:
        if not matches(self.path, GRAPH.signature) or not matches(self.path, _CORRECTED, anywhere=True):
            return False
        try:
            return not GraphData.from_dict(files.read_json(self.path)).corrections_seen <= self.seen
        except RoomgraphError:  # many graphs, a damaged one, or a newer one
            return True


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Where the system can lock a folder. Windows and some network drives can't."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # a child that was forked meanwhile would keep it locked
        os.close(descriptor)
