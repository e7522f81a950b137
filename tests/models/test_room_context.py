import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import unseen_flat

import roomgraph
from roomgraph.geometry.boxes import Boxes


@given(st.integers(0, 20), st.randoms(use_true_random=False))
def test_neighbours_move_chances_about_and_the_rooms_order_does_not_matter(seed, rng):
    network = roomgraph.load_model().room_network
    rooms = [Boxes.of(room.scene.objects) for room in unseen_flat(seed)]
    chances = np.array([network(boxes).room * rng.uniform(0.1, 1) for boxes in rooms])
    weighed = network.context(chances, rooms)
    assert np.allclose(weighed.sum(1), chances.sum(1))
    assert not np.allclose(weighed, chances)
    order = rng.sample(range(len(rooms)), len(rooms))
    assert np.allclose(network.context(chances[order], [rooms[i] for i in order]), weighed[order], atol=1e-6)
