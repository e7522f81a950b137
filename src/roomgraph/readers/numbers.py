"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable

from roomgraph.core.errors import RoomgraphError

_TIDY = str.maketrans({"−": "-", "–": "-", "'": "", "’": "", " ": "", "\u00a0": "", "\u202f": ""})
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")  # 1,234: a fraction, or over a thousand
_FRACTION = re.compile(r"[-+]?\d*([.,])\d*([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<group>[.,])\d{3}(?:(?P=group)\d{3})*(?:(?!(?P=group))(?P<mark>[.,])\d*)?")


class NumberStyle:
    """A table's decimal mark, learned from those of its numbers that leave no doubt."""

    def __init__(self, cells: Iterable[str], delimiter: str) -> None:
        self.marks: set[str] = set()
        for cell in cells:
            if ("," in cell or "." not in self.marks) and not _EITHER.fullmatch(cell := cell.translate(_TIDY)):
                if match := _FRACTION.fullmatch(cell):
                    self.marks.add(match[1])
                elif match := _GROUPED.fullmatch(cell):
                    self.marks.add("," if match["group"] == "." else ".")
        self.marks = self.marks or ({".", ","} if delimiter == ";" else {"."})
        self.is_mixed = delimiter != ";" and len(self.marks) > 1

    def parse(self, cell: str) -> float:
        text = unicodedata.normalize("NFKC", cell).translate(_TIDY)
        if negative := re.fullmatch(r"\(([\d.,]+)\)|([\d.,]+)-", text):  # as accountants write it
            return -self.parse(negative[1] or negative[2])
        if text.endswith("%"):
            return self.parse(text.rstrip("%")) / 100
        if either := _EITHER.fullmatch(text):
            if either[1] not in self.marks or self.is_mixed:
                raise RoomgraphError(
                    f"{cell!r} may be a fraction or over a thousand; use one decimal mark and no grouping"
                )
        elif grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped["group"], "")
        try:
            return float(text.replace(",", "."))
        except ValueError:
            raise RoomgraphError(f"{cell!r} is not a number" if cell else "it is empty") from None
