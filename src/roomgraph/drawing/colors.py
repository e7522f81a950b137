"""What gets which colour, in every picture."""

import colorsys
import zlib

from roomgraph.core.classes import areas
from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Object

Color = tuple[float, float, float]


def is_filled(o: Object, graph: GraphData) -> bool:
    """A box around a whole room would hide it, and so gets only its edges."""
    area = o.size[0] * o.size[1] if o.size else 0
    return area < (2.5 if graph.parent(o).affordance == "others" else 12)


def of_affordance(affordance: str) -> Color:
    if area := areas().get(affordance):
        red, green, blue = bytes.fromhex(area.color[1:])
        return red / 255, green / 255, blue / 255
    return of_number(zlib.crc32(affordance.encode()))


def of_number(number: int) -> Color:
    """Neighbouring numbers get hues far apart."""
    return colorsys.hsv_to_rgb(number * 0.618034 % 1, 0.6, 0.85)


def of_confidence(confidence: float) -> Color:
    """From red, at 0.3 and below, through yellow to blue."""
    return colorsys.hsv_to_rgb(0.58 * max(confidence - 0.3, 0) ** 2 / 0.49, 0.75, 0.88)
