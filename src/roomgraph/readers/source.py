"""What a reader is given."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from roomgraph.core import files
from roomgraph.core.lazy import lazy
from roomgraph.readers.options import Options

JSONL_SUFFIXES = (".jsonl", ".ndjson")


def name_of_path(path: Path) -> str:
    """Every Replica scene's file has the same name, so there the folder's is the one that tells."""
    whole = path.absolute()
    if path.stem == "info_semantic":
        whole = next(folder for folder in whole.parents if folder.name != "habitat")
    name = whole.resolve().name if whole.is_dir() else whole.stem
    return name.encode(errors="replace").decode()


@dataclass
class Source:
    """A file, a folder, or one line of a JSONL file. Its content is read and parsed at most once."""

    path: Path
    options: Options
    content: bytes | None = None
    """That of a line, or of a pipe."""
    number: int = 0
    """The line's."""

    def __str__(self) -> str:
        return f"{self.path}: line {self.number}" if self.number else str(self.path)

    @property
    def name(self) -> str:
        """The scene's id, if it states none."""
        name = name_of_path(self.path)
        return f"{name}:{self.number}" if self.number else name

    @lazy
    def head(self) -> bytes:
        if self.content is not None:
            return self.content[:65_536]
        with self.path.open("rb") as stream:
            return stream.read(65_536)

    @property
    def start(self) -> bytes:
        """The head, from its first character that is not blank."""
        return self.head.removeprefix(b"\xef\xbb\xbf").lstrip()

    @property
    def is_jsonl(self) -> bool:
        """Whether the file has a JSON document on each line."""
        if self.path.is_dir():
            return False
        return bool(re.match(rb"\{[^\n]*\}\s*\n\s*\{", self.start)) or self.path.suffix.lower() in JSONL_SUFFIXES

    @lazy
    def text(self) -> str:
        return files.read_text(self.path) if self.content is None else files.decode(self.content)

    @lazy
    def json(self) -> Any:
        return files.parse_json(self.text)
