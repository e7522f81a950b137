"""Labels on a plan that don't collide."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from roomgraph.core.text import one_line

Rectangle = tuple[float, float, float, float]
CELL = 60  # points
LONGEST = 28


def shortened(text: object, longest: int = LONGEST) -> str:
    line = one_line(text)
    return line if len(line) <= longest else line[: longest - 1] + "…"


@lru_cache(maxsize=4096)
def _width(text: str, weight: str) -> float:
    """In points, at a size of one."""
    return text_to_path.get_text_width_height_descent(text, FontProperties(size=10, weight=weight), False)[0] / 10


class Lettering:
    """Those placed first get the best spots, and a label with no free spot near its point is left out."""

    def __init__(self, axes: Axes, points_per_metre: float) -> None:
        self.axes, self.scale = axes, points_per_metre
        self.taken: dict[tuple[int, int], list[Rectangle]] = defaultdict(list)

    def place(
        self, text: str, x: float, y: float, size: float, reach: int = 1, weight: str = "normal", **style: Any
    ) -> None:
        half_width, half_height = _width(text, weight) * size / 2 + 2, size * 0.6 + 1.5
        (left, right), (bottom, top) = self.axes.get_xlim(), self.axes.get_ylim()
        steps = [(i, j) for i in range(-reach, reach + 1) for j in range(-reach, reach + 1)]
        for i, j in sorted(steps, key=lambda step: 1.5 * step[0] ** 2 + step[1] ** 2):
            at_x, at_y = x * self.scale + i * half_width * 0.6, y * self.scale + j * (size * 1.2 + 3)
            box = at_x - half_width, at_y - half_height, at_x + half_width, at_y + half_height
            inside = (
                left <= box[0] / self.scale
                and box[2] / self.scale <= right
                and bottom <= box[1] / self.scale
                and box[3] / self.scale <= top
            )
            if inside and not any(_overlap(box, other) for cell in _cells(box) for other in self.taken[cell]):
                for cell in _cells(box):
                    self.taken[cell].append(box)
                where = at_x / self.scale, at_y / self.scale
                self.axes.text(
                    *where,
                    text,
                    size=size,
                    weight=weight,
                    ha="center",
                    va="center",
                    parse_math=False,
                    zorder=6,
                    **style,
                )
                return


def _cells(box: Rectangle) -> Iterator[tuple[int, int]]:
    left, bottom, right, top = (int(side // CELL) for side in box)
    return ((i, j) for i in range(left, right + 1) for j in range(bottom, top + 1))


def _overlap(a: Rectangle, b: Rectangle) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
