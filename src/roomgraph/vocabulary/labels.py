"""A label's plain words."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from roomgraph.core.tables import items, read_table

TABLES = Path(__file__).with_name("tables")

Kind = Literal["object", "wall", "floor", "ceiling", "unlabelled"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["wall", "walls"], "wall"),
    **dict.fromkeys(["floor", "floors", "flooring"], "floor"),
    **dict.fromkeys(["ceiling", "ceilings"], "ceiling"),
    **dict.fromkeys(["", "void", "unknown", "undefined", "unlabeled", "unlabelled", "unannotated"], "unlabelled"),
    **dict.fromkeys(["delete", "remove"], "unlabelled"),
}
OTHER_ROOM = re.compile(r"[/\\]\s*(other ?room|outside|room (above|below)).*", re.IGNORECASE)
"""Matterport3D's and 3RScan's "wall /other room"."""
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_ACCENT = re.compile("[\u0300-\u036f]")  # not the marks of kana, which make another word: ベッド, ヘッド


@lru_cache(maxsize=16_384)
def normalize(label: str) -> str:
    """Lower-case words without accents, and single spaces: "Side_Table.001" and "SideTable" are both "side table"."""
    text = unicodedata.normalize("NFKD", _CAMEL_HUMP.sub(" ", OTHER_ROOM.sub("", label)).casefold())
    return _words(unicodedata.normalize("NFC", _ACCENT.sub("", text)))


def normalize_without_marks(label: str) -> str:
    """The spelling that the networks in model folders of version 1 learned."""
    text = re.sub(r"[/\\].*(oom|outside).*", "", _CAMEL_HUMP.sub(" ", label).casefold())
    return _words("".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", text) or re.findall(r"\d+", text))


@lru_cache(maxsize=16_384)
def kind_of(name: str) -> Kind:
    """For a plain name. `Vocabulary.read` finds that in a label."""
    return _KINDS.get(normalize(name), "object")


@lru_cache(maxsize=16_384)
def is_structure(name: str) -> bool:
    return kind_of(name) in ("wall", "floor", "ceiling")


def is_vague(label: str) -> bool:
    """Whether it is a data set's word for anything at all."""
    return normalize(label) in ("misc", "object", "objects", "item", "items", "clutter", "stuff", "furniture")


@cache
def word_class(
    name: Literal["material", "part", "shape", "helper", "filler", "link", "living", "posture"],
) -> frozenset[str]:
    rows = read_table(TABLES / "word_classes.txt")
    return frozenset(word for own, words in rows if own == name for word in items(words))
