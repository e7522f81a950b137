"""The outline for a prompt."""

from roomgraph.graph import SceneGraph


def dumps(graph: SceneGraph, budget: int | None = None, question: str = "") -> bytes:
    return graph.to_text(budget, question).encode()
