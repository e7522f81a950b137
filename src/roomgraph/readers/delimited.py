"""Text in rows and cells, with whichever delimiter it was saved."""

import csv
import io
from collections.abc import Iterator
from typing import NamedTuple

from roomgraph.core.errors import RoomgraphError

DELIMITERS = ",;\t| "
FEWEST_CELLS = 4
"""A row that starts with # and has fewer filled cells than this is a comment."""


class Row(NamedTuple):
    line: int
    cells: list[str]
    delimiter: str


def rows(text: str, delimiter: str) -> Iterator[Row]:
    """Those that hold something."""
    reader = csv.reader(io.StringIO(text, None), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            is_comment = bool(cells) and cells[0].startswith("#") and sum(map(bool, cells)) < FEWEST_CELLS
            if any(cells) and not is_comment:
                yield Row(reader.line_num, cells, delimiter)
    except csv.Error as error:
        raise RoomgraphError(f"line {reader.line_num}: not a table ({error})") from None


def possible_headers(text: str) -> Iterator[Row]:
    """The rows near the top, as each delimiter in turn would cut them. The one that makes sense shows the delimiter."""
    top = "\n".join(line[:10_000] for line in text[:100_000].splitlines()[:100])
    for delimiter in DELIMITERS:
        yield from rows(top, delimiter)


def rows_under(header: Row, text: str) -> Iterator[Row]:
    """Without repeats of the header."""
    return (row for row in rows(text, header.delimiter) if row.line > header.line and row.cells != header.cells)
