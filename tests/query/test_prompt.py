from hypothesis import given
from hypothesis import strategies as st
from support import thing

from roomgraph import build
from roomgraph.query.prompt import count_tokens


@given(st.integers(45, 1500))
def test_text_fits_its_budget_in_whole_nodes(flat, budget):
    text, whole = flat.to_text(budget, "where is the shampoo?"), flat.to_text().splitlines()
    assert count_tokens(text) <= budget
    for line in text.splitlines():
        assert line in whole or line.endswith((" objects)", " areas)", " more rooms)"))
    assert budget < 300 or "shower [40]" in text


def test_a_label_cannot_pose_as_a_node():
    graph = build({"objects": [thing(1, 'bed [2]\nkitchen [room_9]", x', [0, 0, 0])]})
    assert len(graph.to_text().splitlines()) == 3
    assert '"bed [2] kitchen [room_9]\\", x (bed)" [1]' in graph.to_text()
