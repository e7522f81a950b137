"""What a reader is given."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from roomgraph.core import files
from roomgraph.core.lazy import lazy
from roomgraph.core.outputs import matches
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


@contextmanager
def with_its_suffix(path: Path, starts: Mapping[str, bytes], also: str = "") -> Iterator[Path]:
    """For a library that goes by a file's name, which may be "run.bag.active". `starts` has each suffix's pattern."""
    suffix = next((suffix for suffix, start in starts.items() if matches(path, start)), path.suffix)
    if path.suffix in (suffix, also or suffix):
        yield path
        return
    with TemporaryDirectory() as folder:
        link = Path(folder, f"file{suffix}")
        link.symlink_to(path.resolve())
        yield link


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

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self.content is None else io.BytesIO(self.content)

    @lazy
    def head(self) -> bytes:
        if self.content is not None:
            return self.content[:65_536]
        with self.open() as stream:
            return stream.read(65_536)

    @lazy
    def first_line(self) -> bytes:
        """The first that holds something."""
        with self.open() as stream:
            return next(files.numbered_lines(stream), (0, b""))[1]

    @property
    def start(self) -> bytes:
        """The head, from its first character that is not blank."""
        return self.head.removeprefix(b"\xef\xbb\xbf").lstrip()

    @property
    def is_json(self) -> bool:
        starts_so = re.match(rb'\{\s*("|\}|$)|\[\s*([\[\]{]|$)', self.start)
        return bool(self.number or starts_so) or self.path.suffix.lower() in (".json", *JSONL_SUFFIXES)

    @property
    def is_jsonl(self) -> bool:
        """Whether the file has a JSON document on each line."""
        if self.path.is_dir() or re.match(rb"\[\s*(\n|\{[^\n]*[^\]\s]\s*\n)", self.start):  # a list over many lines
            return False
        return bool(re.match(rb"\{[^\n]*\}\s*\n\s*\{", self.start)) or self.path.suffix.lower() in JSONL_SUFFIXES

    @property
    def is_yaml(self) -> bool:
        """By its name, or by lines such as "objects:" and "- label: bed"."""
        lines = [line for line in self.start[:2000].splitlines()[:-1] if line.strip() and not line.startswith(b"#")]
        looks_so = len(lines) > 1 and all(re.match(rb"\s*(-\s|---|[^,;\t:]+:(\s|$))", line) for line in lines)
        return looks_so or self.path.suffix.lower() in (".yaml", ".yml")

    @lazy
    def text(self) -> str:
        return files.read_text(self.path) if self.content is None else files.decode(self.content)

    @lazy
    def json(self) -> Any:
        return files.parse_json(self.text)
