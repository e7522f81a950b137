"""Looking at a graph: the floor plan, and the 3D viewer."""

from roomgraph.view import plan

__all__ = ["plan"]
