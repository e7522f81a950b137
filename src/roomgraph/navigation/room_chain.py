"""The passages that lead from one room to another."""

import math

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Passage, Room

DOUBT = 3.0
"""In metres: a way that is shown is taken before an inferred one that is this much shorter."""


class RoomChains:
    """Its nodes are the rooms, and after them the passages."""

    def __init__(self, graph: GraphData) -> None:
        self.passages = graph.passages
        self.node = {room.id: number for number, room in enumerate(graph.rooms)}
        ends = [(len(self.node) + n, way, graph.room(id)) for n, way in enumerate(graph.passages) for id in way.rooms]
        costs = [math.dist(way.position, room.center or way.position) + 0.01 for _, way, room in ends]
        doubts = [DOUBT / 2 * (way.kind == "inferred") for _, way, _ in ends]
        pairs = np.array([(node, self.node[room.id]) for node, _, room in ends], int).reshape(-1, 2)
        count = len(self.node) + len(graph.passages)
        self.costs = coo_array((np.add(costs, doubts), pairs.T), (count, count)).tocsr()

    def between(self, first: Room, last: Room) -> list[Passage]:
        """In order. Empty if they are one room, or nothing joins them."""
        _, onward = dijkstra(self.costs, directed=False, indices=self.node[last.id], return_predecessors=True)
        chain, node = [], onward[self.node[first.id]]
        while node >= 0:
            chain.append(self.passages[node - len(self.node)])
            node = onward[onward[node]]
        return chain
