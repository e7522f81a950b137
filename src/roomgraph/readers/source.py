"""What a reader is given."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from roomgraph.core import files
from roomgraph.core.lazy import lazy
from roomgraph.core.scene import SceneData
from roomgraph.readers.options import Options

JSONL_SUFFIXES = (".jsonl", ".ndjson")


def files_in(folder: Path, pattern: str) -> list[Path]:
    """In order, without hidden files, such as the "._" twins that macOS leaves on a drive or in an archive."""
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


def name_of_path(path: Path) -> str:
    """Each scene's file has the same name in Replica and in ScanNet++, so there the folder's is the one that tells."""
    whole = path.absolute()
    if path.stem in ("info_semantic", "segments_anno"):
        whole = next(folder for folder in whole.parents if folder.name not in ("habitat", "scans"))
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
    part: SceneData | None = None
    """One of the several scenes of a table."""

    def __str__(self) -> str:
        if self.part:
            return f"{self.path}: scene {self.part.id}"
        return f"{self.path}: line {self.number}" if self.number else str(self.path)

    @property
    def is_whole_file(self) -> bool:
        return not self.number and not self.part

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
    def is_json(self) -> bool:
        starts_so = re.match(rb'\{\s*("|\}|$)|\[\s*([\[\]{]|$)', self.start)
        return bool(self.number or starts_so) or self.path.suffix.lower() == ".json"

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
