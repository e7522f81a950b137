"""How well relations and qualities hold. Each gives a logarithm, in which about 0 is true and under -3 is false."""

from typing import NamedTuple

import numpy as np

from roomgraph.query.sentences.world import World

OTHER_ROOM, OTHER_FLOOR = 1.5, 6.0
COMPARING = frozenset(["nearest", "farthest", "across"])
"""These are true of whichever is most so."""


class View(NamedTuple):
    """As x + iy. Where the sentence doesn't say, the speaker is in the middle of the room and looks at the things."""

    at: complex | None = None
    toward: complex | None = None


def relation(name: str, a: np.ndarray, b: np.ndarray, world: World) -> np.ndarray:
    """(a, b): that each of the rows `a` stands so to each landmark."""
    is_elsewhere = world.room[a, None] != world.room[b]
    if a[0] >= world.count or b[0] >= world.count:
        if name in ("in", "on", "with", "under") or (name == "near" and b[0] >= world.count > a[0]):
            return -OTHER_FLOOR * is_elsewhere
        is_elsewhere = np.zeros_like(is_elsewhere)
    apart, step = world.apart(a, b).clip(0), world.xy[a, None] - world.xy[b]
    gap, aside, span = np.sqrt((apart**2).sum(2)), np.hypot(apart[..., 0], apart[..., 1]), np.abs(step)
    rise = world.center[a, None, 2] - world.center[b, 2]
    parted = OTHER_ROOM * is_elsewhere + OTHER_FLOOR * (world.floor[a, None] != world.floor[b])
    parted = parted * (a[0] < world.count or name in COMPARING)  # a room may be above another
    if name == "nearest":
        return -2 * (gap + np.hypot(span, 0.5 * rise)) - parted
    if name in ("farthest", "across"):
        return (1.5 if name == "farthest" else 0.3) * (gap + span) - 6 * parted
    near = -1.8 * np.log1p(gap / 0.4) - 0.5 * span - parted
    if name in ("near", "with"):
        return near + (world.holder[b] == a[:, None]) * (name == "with")
    if name == "in":
        return near - 3 * gap + (world.holder[a, None] == b)
    if name in ("on", "above", "under"):
        up = rise if name != "under" else -rise
        is_held = (world.holder[a, None] == b) if name != "under" else (world.holder[b] == a[:, None])
        off = gap if name == "on" else aside
        return -2.5 * np.log1p(off / 0.15) - 0.6 * span + 1.5 * (np.tanh(up / 0.2) - 1) + 0.5 * is_held - parted
    # Seen from the middle of the room, as x + iy: deeper into the view, and to the left.
    sight = world.xy[b] - world.middle[b] + 1e-6
    sureness = np.minimum(np.abs(sight) / 0.8, 1)
    turned = step / (span + 0.15) * np.conj(_squared(sight, world.to_walls[b], b, world))
    side = {"left": turned.imag, "right": -turned.imag, "front": -turned.real, "behind": turned.real}[name]
    return 0.6 * near + 2.2 * sureness * (np.tanh(2 * side) - 1)


def _squared(sight: np.ndarray, to_walls: np.ndarray, rows: np.ndarray, world: World) -> np.ndarray:
    """The direction in which one faces things: square to the wall that they stand against, if there is one."""
    heading = world.heading[rows]
    local = sight * np.exp(-1j * heading)
    pull = np.exp(-(to_walls + 0.6 * world.half_in_room[rows]) / 0.35)
    square = np.sign(local.real) * pull[:, 0] + 1j * np.sign(local.imag) * pull[:, 1] + 0.03 * local / np.abs(local)
    return square / np.abs(square) * np.exp(1j * heading)


def between(a: np.ndarray, first: np.ndarray, second: np.ndarray, world: World) -> np.ndarray:
    """(a, first, second)."""
    start, line = world.xy[first, None], world.xy[second] - world.xy[first, None] + 1e-6
    local = (world.xy[a, None, None] - start) / line
    length = np.abs(line)
    beyond = np.maximum(np.abs(local.real - 0.5) - 0.4, 0) * length
    parted = OTHER_FLOOR * (world.floor[a, None] != world.floor[first]) + OTHER_ROOM * (
        world.room[a, None] != world.room[first]
    )
    is_twice = (first[:, None] == second) | (a[:, None, None] == first[:, None]) | (a[:, None, None] == second)
    miss = np.abs(local.imag) * length + 2 * beyond
    return (
        -3 * np.log1p(miss / 0.5) - 1.0 * np.abs(local.real - 0.5) - 0.15 * length - parted[..., None] - 20 * is_twice
    )


def quality(name: str, rows: np.ndarray, belief: np.ndarray, view: View, world: World) -> np.ndarray:
    """`belief` is how likely each of the rows is by what is known already, since a left one is left among those."""
    size, xy, to_walls = world.size[rows] + 0.02, world.xy[rows], world.to_walls[rows]
    length, depth = size[:, :2].max(1), size[:, :2].min(1)
    if name in ("left", "right", "back", "fore"):
        turned = _in_view(rows, belief, view, world)
        along = {"left": turned.imag, "right": -turned.imag, "back": 0.4 * turned.real, "fore": -0.4 * turned.real}[
            name
        ]
        return 2.5 * along / (np.sqrt(np.average((along - along @ belief) ** 2, weights=belief)) + 0.4)
    if name in ("middle", "end", "alone"):
        distance = np.abs(xy[:, None] - xy) + 50.0 * (world.room[rows, None] != world.room[rows])
        if name == "middle":
            off = np.abs(xy - xy @ belief)
            return -3 * off / (off @ belief + 0.2)
        np.fill_diagonal(distance, 50)
        return 2 * np.log(distance.min(1).clip(0.3, 5)) if name == "alone" else -0.7 * np.exp(-distance / 1.2).sum(1)
    if name == "empty":
        return -3.0 * np.isin(rows, world.holder)
    simple = {
        "central": lambda: -1.5 * np.abs(xy - world.middle[rows]),
        "corner": lambda: -2.5 * np.log1p(to_walls.sum(1) / 0.5),
        "wall": lambda: -1.5 * np.log1p(to_walls.min(1) / 0.3),
        "high": lambda: 6 * world.height[rows],
        "low": lambda: -6 * world.height[rows],
        "floor": lambda: -5 * (world.height[rows] - size[:, 2] / 2).clip(0.1, 0.8),
        "large": lambda: 2.5 * np.log(np.sort(size)[:, 1:].prod(1)) + 0.5 * np.log(size.min(1)),
        "small": lambda: -2.5 * np.log(np.sort(size)[:, 1:].prod(1)) - 0.5 * np.log(size.min(1)),
        "tall": lambda: 6 * np.log(size[:, 2]),
        "short": lambda: -4 * np.log(size[:, 2]) - 2 * np.log(length),
        "long": lambda: 4 * np.log(length),
        "narrow": lambda: -3 * np.log(length),
        "square": lambda: -3 * np.log(length / depth),
    }
    return simple[name]()


def _in_view(rows: np.ndarray, belief: np.ndarray, view: View, world: World) -> np.ndarray:
    """Each place as x + iy: deeper into the speaker's view, and to the left."""
    xy, best = world.xy[rows], rows[belief.argmax()]
    group = xy @ belief
    if view.toward is not None and view.at is not None:
        sight = view.toward - view.at
    elif view.toward is not None:
        sight = view.toward
    elif view.at is not None:
        sight = group - view.at
    else:
        sight = _squared(xy - world.middle[rows] + 1e-6, world.to_walls[rows], rows, world) @ belief
        sight += 0.3 * (group - world.middle[best])
    return (xy - group) * np.conj(sight) / (abs(sight) + 1e-9)


def facing(row: int, world: World) -> complex:
    """The direction in which one looks at a thing from within its room."""
    rows = np.array([row])
    return complex(_squared(world.xy[rows] - world.middle[rows] + 1e-6, world.to_walls[rows], rows, world)[0])
