"""Average linkage: join groups for as long as the mean link between their members is strong enough."""

from typing import NamedTuple

import numpy as np

CROWD = 100
"""When more groups than this all choose one, they join it together, and don't queue for a round each."""
GOLDEN_RATIO = 0.6180339887


def link_all_pairs(chance: np.ndarray, wanted: list[bool], cut: float) -> list[list[int]]:
    """Groups of the `wanted` rows, from the chance (n, n) that each two belong together."""
    count = len(chance)
    members = {row: [row] for row in range(count) if wanted[row]}
    link = chance.copy()  # between groups, each under its first row; -inf where there is nothing to join
    link.flat[:: count + 1] = -np.inf
    if len(members) < count:
        unwanted = np.logical_not(wanted)
        link[unwanted] = link[:, unwanted] = -np.inf
    while True:
        a, b = divmod(int(link.argmax()), count)
        if not link[a, b] > cut:
            return list(members.values())
        share_of_a = len(members[a]) / (len(members[a]) + len(members[b]))
        link[a] = link[:, a] = link[a] * share_of_a + link[b] * (1 - share_of_a)
        link[b] = link[:, b] = -np.inf
        members[a] += members.pop(b)


class Links(NamedTuple):
    """Link i runs from `a[i]` to `b[i]`, and stands for `number[i]` links whose chances add up to `total[i]`."""

    a: np.ndarray
    b: np.ndarray
    total: np.ndarray
    number: np.ndarray

    def where(self, is_kept: np.ndarray) -> "Links":
        return Links(*(values[is_kept] for values in self))

    def between(self, group: np.ndarray, fixed: int) -> "Links":
        """The links between the ends' groups: one a pair, with a < b, and none between two of the first `fixed`."""
        a, b = np.minimum(group[self.a], group[self.b]), np.maximum(group[self.a], group[self.b])
        kept = (a != b) & (b >= fixed)
        width = int(group.max()) + 1
        pairs, pair_of = np.unique(a[kept] * width + b[kept], return_inverse=True)
        total, number = (np.bincount(pair_of, values[kept]) for values in (self.total, self.number))
        return Links(pairs // width, pairs % width, total, number)


def link_neighbours(
    group: np.ndarray, links: Links, fixed: int, cut: float, share: np.ndarray | None = None
) -> np.ndarray:
    """Each row's group, once groups whose mean link is over `cut` are joined.

    The first `fixed` groups take in others, but never join each other. With each row's `share` of a whole group, only a
    group whose shares are still under 1 seeks to join. Each round joins all the pairs that are each other's best,
    which gives what joining the best pair at a time would.
    """
    count = group.max() + 1
    links = links.between(group, fixed)
    while True:
        may_join = np.arange(count) >= fixed
        if share is not None:
            may_join &= np.bincount(group, share, count) < 0.999
        mean = (links.total / links.number).round(5)
        strong = np.flatnonzero((mean > cut) & (may_join[links.a] | may_join[links.b]))
        if not len(strong):
            return group
        # Scattered tie-breaks let a row of identical furniture pair off all along its length in one round.
        merit = mean[strong] + 1e-6 * (strong * GOLDEN_RATIO % 1)
        joins = _best_joins(links.a[strong], links.b[strong], merit, count)
        group, links = joins[group], links.between(joins, fixed)


def _best_joins(a: np.ndarray, b: np.ndarray, merit: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` groups, the one that it joins in this round, or itself."""
    best = np.full(count, -np.inf)
    np.maximum.at(best, a, merit)
    np.maximum.at(best, b, merit)
    best_for_a, best_for_b = best[a] == merit, best[b] == merit
    is_crowded = np.bincount(a[best_for_b], minlength=count) > CROWD
    joining = best_for_b & (best_for_a | is_crowded[a])
    joins = np.arange(count)
    joins[b[joining]] = a[joining]
    while (joins[joins] != joins).any():  # a crowded group may itself have joined another
        joins = joins[joins]
    return joins
