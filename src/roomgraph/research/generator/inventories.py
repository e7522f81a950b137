"""The model-written rooms in `written/`, whose README gives their format, and the usual sizes of their things."""

import re
from collections import ChainMap
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from roomgraph.core.tables import read_table

FOLDER = Path(__file__).with_name("written")
_REGION = re.compile(r"(\d+) (.+) @(\w+)(?: (\d+))?(?: x(\d+))?: (.+)")
_MEMBER = re.compile(r"(.+?)(?:\*(\d+))?(?: (on|in|above|under|beside|before|around|near))?")


class Item(NamedTuple):
    label: str
    size: tuple[float, float, float]
    """Its width along the wall, its depth and its height."""
    underside: float
    """When nothing holds it."""
    relation: str
    """To its region's anchor; empty for the anchor itself."""
    copies: int


class Group(NamedTuple):
    """A region."""

    number: int
    affordance: str
    place: str
    reference: int | None
    """The number of the region that its place is relative to."""
    repeats: int
    items: tuple[Item, ...]


class Inventory(NamedTuple):
    room_type: str
    width: float
    depth: float
    groups: tuple[Group, ...]
    book: str
    """The name of its file."""


@cache
def inventories() -> tuple[Inventory, ...]:
    """A label's size is that of its own book, or else of the first that has it."""
    tables = {_book(path): {row[0]: row[1:] for row in read_table(path)} for path in sorted(FOLDER.glob("*.sizes.txt"))}
    rooms = []
    for path in sorted(FOLDER.glob("*.rooms.txt")):
        book = _book(path)
        sizes = ChainMap(tables.get(book, {}), *tables.values())
        for text in path.read_text("utf-8").strip().split("\n\n"):
            head, *lines = text.splitlines()
            room_type, _, extent = head.removeprefix("room ").rpartition(" ")
            width, depth = map(float, extent.split("x"))
            rooms.append(Inventory(room_type, width, depth, tuple(_group(line, sizes) for line in lines), book))
    return tuple(rooms)


def _book(path: Path) -> str:
    return path.name.partition(".")[0]


def _group(line: str, sizes: Mapping[str, list[str]]) -> Group:
    match = _REGION.fullmatch(line)
    assert match, line
    number, affordance, place, reference, repeats, members = match.groups()
    items = tuple(_item(text, sizes) for text in members.split("; "))
    return Group(int(number), affordance, place, int(reference) if reference else None, int(repeats or 1), items)


def _item(text: str, sizes: Mapping[str, list[str]]) -> Item:
    match = _MEMBER.fullmatch(text)
    assert match, text
    label, count, relation = match.groups()
    width, depth, height = map(float, sizes[label][0].split())
    return Item(label, (width, depth, height), float(sizes[label][1]), relation or "", int(count or 1))
