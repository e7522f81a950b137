"""model.json: what a model folder holds, and how it was made."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError

FORMAT, VERSION = "roomgraph-model", 2
CARD, NETWORK, WEIGHTS, WORDS = "model.json", "network.onnx", "weights.safetensors", "words.safetensors"


class Card(Struct, frozen=True, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    borrows_from: str = "open"
    """The bundled set that lends whatever part the folder lacks."""
    room_types: tuple[str, ...]
    affordances: tuple[str, ...]
    vocabulary: tuple[str, ...] | None = None
    """The labels that the network knows, numbered from 1 with 0 for any other. None if it reads word vectors."""
    own_labels: tuple[str, ...] = ()
    """Training labels that have no word vector, which the network has learned all the same."""
    reads_things: bool = True
    """Whether the network is given the plain names that labels are read as. If not, it is given the labels."""
    keeps_marks: bool = True
    """Whether it learned ベッド and ヘッド as two words."""
    reads_structure: bool = True
    checks_scenes: bool = False
    """Whether the network has learned to tell a scene of several rooms, and one that lies on its side."""
    reads_context: bool = False
    """Whether it has learned from whole buildings what a room's neighbours say about its type."""
    search_version: int = 2
    """A search of version 1 knows the first 24 room types, and is not helped by `SearchModel.clues`."""
    recipe: dict[str, Any] = {}
    data: dict[str, Any] = {}
    scores: dict[str, Any] = {}
    common_rooms: dict[str, tuple[str, ...]] = {}


def _from_version_1(data: files.Document) -> files.Document:
    """Each learned its labels as they are, on the research set's word vectors. Only the general recipe has checks."""
    recipe = data.get("recipe")
    has_checks = isinstance(recipe, dict) and bool(recipe.get("general"))
    unlearned = dict.fromkeys(["reads_things", "keeps_marks"], False)
    return data | unlearned | {"borrows_from": "research", "search_version": 1, "checks_scenes": has_checks}


def read_card(folder: Path) -> Card:
    if not (folder / CARD).is_file():
        raise RoomgraphError(f"not a model folder: it has no {CARD}")
    return files.convert(files.upgrade(files.read_json(folder / CARD), FORMAT, [_from_version_1]), Card)
