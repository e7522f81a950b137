"""A user's own copies of the paper's data sets, as labelled rooms: one module each, and what they share."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.readers.source import files_in
from roomgraph.research.datasets.labelled import LabelledRoom

Converted = Iterator[tuple[LabelledRoom, dict[str, Any]]]
"""Each room, and its further fields."""


def find(root: Path, pattern: str) -> list[Path]:
    return files_in(root, f"**/{pattern}") if root.is_dir() else [path for path in [root] if path.match(pattern)]


def needed(root: Path, pattern: str, option: str = "") -> list[Path]:
    if not (found := find(root, pattern)):
        raise RoomgraphError(f"{root}: there is no {pattern} in it" + (f"; name one with {option}" if option else ""))
    return found


def read_splits(lists: Iterable[Path]) -> dict[str, str]:
    """Each scan's split. A list's name says which it is: scannetv2_val.txt, scenes_train.txt, test.txt."""
    split_of = {}
    for path in lists:
        with blaming(path):
            names = [name for name in ("train", "val", "test") if name in path.stem.lower()]
            if len(names) != 1:
                raise RoomgraphError("a split list's name must hold one of train, val and test")
            split_of.update(dict.fromkeys(files.read_text(path).split(), names[0]))
    return split_of


def split_lists(root: Path, pattern: str) -> list[Path]:
    return [path for split in ("train", "val", "test") for path in find(root, pattern.format(split))]
