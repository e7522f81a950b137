"""The objects near an object or a position."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from roomgraph.core.errors import RoomgraphError
from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Object


class Nearness:
    def __init__(self, graph: GraphData) -> None:
        self.graph = graph
        self.centers = np.array([o.center for o in graph.objects]).reshape(-1, 3)

    def near(self, where: Any, radius: float) -> list[Object]:
        if not isinstance(radius, Real) or not radius >= 0:
            raise RoomgraphError(f"`radius=` is metres, from 0 up, not {radius!r:.40}")
        origin = self.graph.object(where) if isinstance(where, str | Integral) else where
        distances = np.linalg.norm(
            self.centers - _point(origin.center if isinstance(origin, Object) else origin), axis=1
        )
        rows = np.flatnonzero(distances <= radius)
        found = (self.graph.objects[row] for row in rows[np.argsort(distances[rows], kind="stable")].tolist())
        return [o for o in found if not (isinstance(origin, Object) and o.id == origin.id)]


def _point(given: Any) -> np.ndarray:
    try:
        return np.asarray_chkfinite(given, float).reshape(3)
    except (TypeError, ValueError, OverflowError):
        raise RoomgraphError(f"give an object, its id, or three finite numbers, not {given!r:.80}") from None
