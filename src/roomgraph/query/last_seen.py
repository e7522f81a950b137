"""Where to look for a thing that a mapper saw, and that has since gone."""

import math
from collections.abc import Callable

from roomgraph.core.graph import GraphData
from roomgraph.core.scene import GONE
from roomgraph.query.places import Place, place_at
from roomgraph.vocabulary.things import is_small

CHANCE, REACH = 0.5, 2.0
"""That it was put away in or by the nearest furniture, if that is within so many metres."""


def where_last_seen(graph: GraphData, is_meant: Callable[[str], bool]) -> list[Place]:
    """For the latest of them whose label `is_meant`."""
    gone = [o for o in graph.skipped if o.reason == GONE and o.center and is_meant(o.label)]
    last = max(gone, key=lambda o: o.last_seen or 0, default=None)
    if last is None or last.center is None:
        return []
    apart = {o.id: math.dist(o.center, last.center) for o in graph.objects}
    near = [o for o in graph.objects if apart[o.id] < REACH]
    by = min(near, key=lambda o: (is_small(o.thing or ""), apart[o.id]), default=None)
    return [place_at(by, graph, CHANCE, False, f"the {last.label} was last seen by this {by.label}")] if by else []
