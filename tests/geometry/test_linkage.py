import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from roomgraph.geometry.linkage import Links, link_all_pairs, link_neighbours
from roomgraph.geometry.tiles import groups


def links(*triples):
    a, b, chance = map(np.array, zip(*triples, strict=True))
    return Links(a, b, chance.astype(float), np.ones(len(a)))


def as_sets(parts):
    return {frozenset(map(int, rows)) for rows in parts}


@given(st.integers(2, 25), st.integers(0, 1000))
def test_both_linkages_agree_with_scipy(count, seed):
    a, b = np.triu_indices(count, 1)
    chances = np.random.default_rng(seed).random(len(a))
    expected = as_sets(groups(fcluster(linkage(1 - chances, "average"), 0.5, "distance")))
    matrix = np.zeros((count, count))
    matrix[a, b] = matrix[b, a] = chances
    assert as_sets(link_all_pairs(matrix, [True] * count, 0.5)) == expected
    sparse = link_neighbours(np.arange(count), links(*zip(b, a, chances, strict=True)), 0, 0.5)
    assert as_sets(groups(sparse)) == expected


def test_unwanted_rows_join_nothing():
    assert link_all_pairs(np.ones((3, 3)), [True, False, True], 0.5) == [[0, 2]]


def test_fixed_groups_take_in_others_but_never_each_other():
    found = link_neighbours(np.arange(3), links((0, 1, 1), (2, 0, 0.6), (2, 1, 0.7)), 2, 0.5)
    assert found.tolist() == [0, 1, 1]


def test_only_small_groups_are_made_to_join():
    group = np.array([0, 0, 0, 1, 1, 1, 2, 2])
    found = link_neighbours(group, links((0, 3, 0.3), (6, 0, 0.1), (7, 4, 0.2)), 0, -1, share=np.full(8, 1 / 3))
    assert found.tolist() == [0, 0, 0, 1, 1, 1, 1, 1]
