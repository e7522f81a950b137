"""Corrections that are not saved yet, kept in a hidden file beside the graph's, so that a kill loses none."""

import glob
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec

from roomgraph.api.graph import SceneGraph
from roomgraph.core import files
from roomgraph.core.errors import blaming

FORMAT = "roomgraph-unsaved"


class Work(NamedTuple):
    graph: SceneGraph
    saved_keys: list[str]
    """Those of the corrections that the graph's file had then."""


class Unsaved:
    """Each viewer has a file of its own, and holds a lock beside it, which tells the others that it still runs."""

    def __init__(self, target: Path) -> None:
        self._start = target.resolve().with_name(f".{target.resolve().name[:100]}")
        self._path = Path(f"{self._start}.{os.urandom(4).hex()}.unsaved")
        self._lock: IO[bytes] | None = None

    def keep(self, work: Work) -> None:
        with blaming(self._path.parent):
            self._lock = self._lock or _held(_lock_of(self._path))
        files.write(self._path, msgspec.json.encode({"format": FORMAT, "version": 1} | work._asdict()))

    def clear(self) -> None:
        self.close()
        discard(self._path)

    def close(self) -> None:
        if self._lock:
            self._lock.close()
        self._lock = None

    def left_behind(self) -> Iterator[Path]:
        """The files of viewers that have stopped, from the oldest."""
        found = self._start.parent.glob(f"{glob.escape(self._start.name)}.{'[0-9a-f]' * 8}.unsaved")
        for path in sorted(found, key=lambda own: files.stamp(own)[-1:]):
            with suppress(OSError):
                _held(_lock_of(path)).close()
                yield path


def read_work(path: Path) -> Work:
    with blaming(path):
        data: dict[str, Any] = files.upgrade(files.read_json(path), FORMAT, [])
        return Work(SceneGraph.from_dict(data.get("graph", {})), files.convert(data.get("saved_keys"), list[str]))


def discard(path: Path) -> None:
    for own in (path, _lock_of(path)):
        with suppress(OSError):
            own.unlink()


def _lock_of(path: Path) -> Path:
    return path.with_suffix(".lock")


def _held(path: Path) -> IO[bytes]:
    """Raises `OSError` if another holds it. The system lets go of it when its process ends."""
    stream = path.open("ab")
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(stream.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        stream.close()
        raise
    except OSError:  # a drive with no locks
        pass
    return stream
