"""Printing, and writing a command's result where `-o` says."""

import codecs
import io
import re
import sys
from pathlib import Path
from typing import Any

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.outputs import Output
from roomgraph.core.text import one_line

STANDARD_OUTPUT = Path("-")
_IN_ASCII = {"├": "|", "│": "|", "└": "`", "─": "-", "×": "x", "→": "->", "…": "...", "°": " degrees"}


def prepare_streams() -> None:
    """A pipe on Windows has an encoding that lacks the tree's lines, and most scripts."""
    codecs.register_error("in_ascii", _in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="in_ascii")


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(_IN_ASCII.get(c) or c.encode("ascii", "backslashreplace").decode() for c in lacking), error.end


def complain(message: str) -> None:
    print(f"roomgraph: {one_line(with_flags(message))}", file=sys.stderr)


def with_flags(message: str) -> str:
    """The library's errors name Python's keywords. Here `up="y"` is --up y, and `force=True` is --force."""

    def flag(keyword: re.Match[str]) -> str:
        value = re.sub(r'[" ()]', "", keyword[2]).removesuffix("True")
        return f"--{keyword[1].replace('_', '-')} {value}".rstrip()

    return re.sub(r"`([a-z_]+)=([^`]*)`", flag, message)


def print_bytes(content: bytes) -> None:
    """JSON may hold DEL and the C1 control codes as they are, so for a terminal's sake those are escaped."""
    sys.stdout.buffer.write(re.sub(rb"\x7f|\xc2[\x80-\x9f]", lambda code: b"\\u%04x" % code[0][-1], content))
    sys.stdout.buffer.flush()


def print_json(data: object) -> None:
    print_bytes(files.pretty_json(data))


def deliver(content: bytes, output: Output) -> None:
    if output.path != STANDARD_OUTPUT:
        output.write(content)
    elif not content.startswith(b"glTF"):
        print_bytes(content)
    elif sys.stdout.isatty():
        raise RoomgraphError("GLB is binary; name a file with -o")
    else:
        sys.stdout.buffer.write(content)


def print_scores(scores: dict[str, Any], indent: str = "") -> None:
    for key, value in scores.items():
        if isinstance(value, int | float):
            print(f"{indent}{key:<28}{value}")
        elif isinstance(value, dict) and not key.endswith("_iou"):
            print(key)
            print_scores(value, "  ")
