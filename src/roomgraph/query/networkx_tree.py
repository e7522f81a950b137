"""A graph for NetworkX."""

from msgspec import structs

from roomgraph.core.errors import needs_extra
from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Node
from roomgraph.core.scene import Id

with needs_extra("formats"):
    import networkx


def to_networkx(graph: GraphData, passages: bool) -> "networkx.DiGraph":
    """Edges run from parent to child. Nodes are (layer, id), since layers may share ids."""
    tree = networkx.DiGraph()
    tree.add_node(("building", graph.id), layer="building", id=graph.id)
    edges: list[tuple[tuple[str, Id], str, Node]] = [
        *((("building", graph.id), "room", room) for room in graph.rooms),
        *((("room", region.room), "region", region) for region in graph.regions),
        *((("region", o.region), "object", o) for o in graph.objects),
    ]
    for parent, layer, node in edges:
        tree.add_node((layer, node.id), layer=layer, **structs.asdict(node))
        tree.add_edge(parent, (layer, node.id))
    if passages:
        for room in graph.rooms:
            for other in room.connections:
                ways = [structs.asdict(way) for way in graph.passages_of(room) if other in way.rooms]
                tree.add_edge(("room", room.id), ("room", other), passages=ways)
    return tree
