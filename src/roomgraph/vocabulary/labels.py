"""What a label's text says before any model sees it."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Kind = Literal["object", "wall", "floor", "ceiling", "unlabelled"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["wall", "walls"], "wall"),
    **dict.fromkeys(["floor", "floors", "flooring"], "floor"),
    **dict.fromkeys(["ceiling", "ceilings"], "ceiling"),
    **dict.fromkeys(
        ["", "void", "unknown", "undefined", "unlabeled", "unlabelled", "unannotated", "delete", "remove"], "unlabelled"
    ),
}
_PASSAGE = re.compile(
    r"(?!.*(closet|wardrobe|cabinet|cupboard|shower|stall))(.* )?(doors?|door ?(way|frame)|opening|arch(way)?)"
)
_OTHER_ROOM = re.compile(r"[/\\].*(oom|outside).*")  # Matterport3D's and 3RScan's "wall /other room"
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


@lru_cache(maxsize=16_384)
def normalize(label: str) -> str:
    """Lower-case words and single spaces: "Side_Table.001" and "SideTable" are both "side table"."""
    text = _OTHER_ROOM.sub("", _CAMEL_HUMP.sub(" ", label).casefold())
    text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W\d_]+", text) or re.findall(r"\d+", text))


@lru_cache(maxsize=16_384)
def kind_of(label: str) -> Kind:
    return _KINDS.get(normalize(label), "object")


@lru_cache(maxsize=16_384)
def is_structure(label: str) -> bool:
    return kind_of(label) in ("wall", "floor", "ceiling")


@lru_cache(maxsize=16_384)
def is_passage(label: str) -> bool:
    """Whether one can walk through it into another room."""
    return _PASSAGE.fullmatch(normalize(label)) is not None
