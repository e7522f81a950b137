"""The format of the project's own tables: a row a line, cells between bars, and comments after #."""

from pathlib import Path


def read_table(path: Path) -> list[list[str]]:
    lines = path.read_text("utf-8").splitlines()
    return [[cell.strip() for cell in line.split("|")] for line in lines if line and not line.startswith("#")]


def items(cell: str) -> tuple[str, ...]:
    """The entries of a cell that is a list."""
    return tuple(cell.split(", ")) if cell else ()
