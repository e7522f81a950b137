"""Printing, and writing a command's result where `-o` says."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.outputs import holds_corrections
from roomgraph.core.text import one_line

STANDARD_OUTPUT = Path("-")


def complain(message: str) -> None:
    print(f"roomgraph: {one_line(with_flags(message))}", file=sys.stderr)


def with_flags(message: str) -> str:
    """The library's errors name Python's keywords. Here `up="y"` is --up y, and `force=True` is --force."""

    def flag(keyword: re.Match[str]) -> str:
        value = re.sub(r'[" ()]', "", keyword[2]).removesuffix("True")
        return f"--{keyword[1].replace('_', '-')} {value}".rstrip()

    return re.sub(r"`([a-z_]+)=([^`]*)`", flag, message)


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
