"""Printing, and writing a command's result where `-o` says."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from roomgraph import files
from roomgraph.errors import RoomgraphError
from roomgraph.graph import holds_corrections
from roomgraph.labels import one_line

STANDARD_OUTPUT = Path("-")


def complain(message: str) -> None:
    print(f"roomgraph: {one_line(message)}", file=sys.stderr)


def print_bytes(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


def print_json(data: object) -> None:
    print_bytes(files.pretty_json(data))


def guard(out: Path, inputs: Iterable[Path | None], force: bool | None = None) -> None:
    """Refuse to overwrite an input, or corrections. `force` is None for a command that has no such option."""
    files.refuse_to_replace(out, filter(None, inputs))
    if not force and holds_corrections(out):
        advice = "choose another name" + ", or overwrite them with --force" * (force is not None)
        raise RoomgraphError(f"{out}: it holds corrections; {advice}")


def deliver(content: bytes, out: Path, inputs: Iterable[Path | None]) -> None:
    if out == STANDARD_OUTPUT:
        print_bytes(content)
    else:
        guard(out, inputs)
        files.write(out, content)


def print_scores(scores: dict[str, Any], indent: str = "") -> None:
    for key, value in scores.items():
        if isinstance(value, int | float):
            print(f"{indent}{key:<28}{value}")
        elif isinstance(value, dict) and not key.endswith("_iou"):
            print(key)
            print_scores(value, "  ")
