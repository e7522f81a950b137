"""What a reader is given."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from roomgraph import files


class Options(NamedTuple):
    format: str | None
    names: dict[str, str]
    up: str | None
    units: str | float | None
    frame: np.ndarray
    """(3, 3): `up` and `units` as a matrix."""
    instance_field: str | None
    class_field: str | None


@dataclass
class Source:
    """A file, a folder, or one line of a JSONL file. Its content is read and parsed at most once."""

    path: Path
    options: Options
    line: tuple[int, bytes] | None = None

    def __str__(self) -> str:
        return f"{self.path}: line {self.line[0]}" if self.line else str(self.path)

    @property
    def name(self) -> str:
        """The scene's id, if it states none."""
        name = self.path.resolve().name if self.path.is_dir() else self.path.stem
        return name.encode(errors="replace").decode() + (f":{self.line[0]}" if self.line else "")

    @cached_property
    def head(self) -> bytes:
        if self.line:
            return self.line[1]
        with self.path.open("rb") as stream:
            return stream.read(65_536)

    @cached_property
    def text(self) -> str:
        return files.decode(self.line[1]) if self.line else files.read_text(self.path)

    @cached_property
    def json(self) -> Any:
        return files.parse_json(self.text)
