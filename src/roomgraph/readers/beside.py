"""The files that a file refers to. Only those beside it, or on the user's model path, are read."""

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from roomgraph.core import limits
from roomgraph.core.errors import RoomgraphError


class Nearby:
    def __init__(self, folders: Iterable[Path]) -> None:
        self.folders = list(dict.fromkeys(folder.resolve() for folder in folders))
        self._bytes_read = 0

    def find(self, name: str, start: Path) -> Path | None:
        """The file or folder of this name, from the folder `start`, if it exists and may be read."""
        try:
            path = Path(os.path.normpath(start / unquote(name.removeprefix("file://"))))
            return path if self.allows(path) and (path.is_file() or path.is_dir()) else None
        except (OSError, ValueError, RuntimeError):
            return None

    def allows(self, path: Path) -> bool:
        return any(path.resolve().is_relative_to(folder) for folder in self.folders)

    def read(self, path: Path) -> bytes:
        if not path.is_file():
            raise RoomgraphError(f"{path.name} is not a file")
        self.count(path.stat().st_size)
        return path.read_bytes()

    def count(self, size: int) -> None:
        self._bytes_read += size
        limits.check(self._bytes_read, limits.MODEL_BYTES, "bytes of models")
