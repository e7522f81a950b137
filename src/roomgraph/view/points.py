"""A scan's points, thinned for drawing."""

from typing import NamedTuple

import numpy as np

from roomgraph.api.graph import SceneGraph
from roomgraph.core.errors import blaming
from roomgraph.readers.points.fields import axes_of, field_named
from roomgraph.readers.registry import FORMATS, format_of
from roomgraph.readers.source import Source

MOST = 200_000


class Cloud(NamedTuple):
    xyz: np.ndarray
    rgb: np.ndarray


def read_points(source: Source, graph: SceneGraph) -> Cloud | None:
    """In the graph's frame. None if the source has no points."""
    with blaming(source):
        points = FORMATS[format_of(source)].points
        fields = points(source) if points else {}
        if not fields:
            return None
        axes = axes_of(fields)
    step, transform = len(axes[0]) // MOST + 1, np.array(graph.transform, float)
    xyz = np.stack([axis[::step] for axis in axes], 1) @ transform[:3, :3].T + transform[:3, 3]
    channels = [c[::step] for name in ("red", "green", "blue") if (c := field_named(fields, [name])) is not None]
    rgb = np.stack(channels, 1) if len(channels) == 3 and len(channels[0]) == len(xyz) else np.full_like(xyz, 150)
    finite = np.isfinite(xyz).all(1)
    return Cloud(xyz[finite], (rgb[finite] * (255 if rgb.max() <= 1 else 1)).astype(np.uint8))
