"""Finding the way through a graph: which room a point is in, where to stand, and how to get there."""
