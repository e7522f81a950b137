"""A graph in other tools' formats."""

from importlib import import_module
from pathlib import Path
from typing import Any

from roomgraph import files
from roomgraph.errors import RoomgraphError, unknown_choice
from roomgraph.files import StrPath
from roomgraph.graph import SceneGraph

FORMATS = {"spark-dsg": "spark_dsg", "3dhsg": "hsg", "csv": "table", "text": "text", "rooms": "training_rooms"}
_OPTIONS = {"into": "spark-dsg", "budget": "text", "question": "text"}


def dumps(graph: SceneGraph, to: str, **options: Any) -> bytes:
    """Options: `into` for spark-dsg, the user's own graph to add to; `budget` and `question` for text."""
    if to not in FORMATS:
        raise unknown_choice("format", to, FORMATS)
    if misplaced := [name for name in options if _OPTIONS.get(name) != to]:
        raise RoomgraphError(f"the {to} format has no option {misplaced[0]!r}")
    return import_module(f"{__name__}.{FORMATS[to]}").dumps(graph, **options)


def export(graph: SceneGraph, to: str, path: StrPath, **options: Any) -> None:
    """Write what `dumps` gives."""
    files.refuse_to_replace(Path(path), [Path(options["into"])] if options.get("into") else [])
    files.write(path, dumps(graph, to, **options))
