"""The files that a file refers to. Only those beside it, or on the user's model path, are read."""

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError


class Nearby:
    def __init__(self, folders: Iterable[Path]) -> None:
        self._folders = tuple(os.path.realpath(folder).rstrip(os.sep) + os.sep for folder in folders)
        self._bytes_read = 0

    def find(self, name: str, start: Path) -> Path | None:
        """The file or folder of this name, from the folder `start`, if it exists and may be read."""
        try:
            path = Path(os.path.normpath(start / unquote(name.removeprefix("file://"))))
            return path if path.exists() and self.allows(path) else None
        except (OSError, ValueError, RuntimeError):
            return None

    def allows(self, path: Path) -> bool:
        return (os.path.realpath(path) + os.sep).startswith(self._folders)

    def read(self, path: Path) -> bytes:
        if not path.is_file():
            raise RoomgraphError(f"{path.name} is not a file")
        self.count(path.stat().st_size)
        return path.read_bytes()

    def count(self, size: int) -> None:
        self._bytes_read += size
        limits.check(self._bytes_read, limits.MODEL_BYTES, "bytes of models")
