"""model.json: what a model folder holds, and how it was made."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from roomgraph import files
from roomgraph.errors import RoomgraphError

FORMAT, VERSION = "roomgraph-model", 1
CARD, NETWORK, WEIGHTS = "model.json", "network.onnx", "weights.safetensors"


class Card(Struct, frozen=True, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    room_types: tuple[str, ...]
    affordances: tuple[str, ...]
    vocabulary: tuple[str, ...] | None = None
    """The labels that the network knows, numbered from 1 with 0 for any other. None if it reads word vectors."""
    own_labels: tuple[str, ...] = ()
    """Training labels that have no word vector, which the network has learned all the same."""
    reads_structure: bool = True
    recipe: dict[str, Any] = {}
    data: dict[str, Any] = {}
    scores: dict[str, Any] = {}
    common_rooms: dict[str, tuple[str, ...]] = {}


def read_card(folder: Path) -> Card:
    if not (folder / CARD).is_file():
        raise RoomgraphError(f"not a model folder: it has no {CARD}")
    data = files.read_json(folder / CARD)
    files.check_format(data, FORMAT, VERSION)
    return files.convert(data, Card)
