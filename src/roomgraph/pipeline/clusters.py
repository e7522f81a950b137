"""Which objects share a room: the learned chance for each two neighbours, weighed with the walls between them."""

from typing import NamedTuple

import numpy as np
import shapely

from roomgraph.geometry.boxes import Boxes
from roomgraph.geometry.linkage import Links, link_neighbours
from roomgraph.geometry.tiles import groups, nearest, tiles
from roomgraph.models.model import Model
from roomgraph.models.room_finder import RANKS, RoomFinder, neighbours
from roomgraph.pipeline.config import RoomConfig
from roomgraph.pipeline.history import NOWHERE, Grouping, as_before, earlier_rooms
from roomgraph.pipeline.layout import OPEN, Layout
from roomgraph.pipeline.overview import overview_of
from roomgraph.pipeline.selection import Objects
from roomgraph.pipeline.spaces import NO_ROOM
from roomgraph.vocabulary.things import role

TILE = 1500
"""The most objects, besides their neighbours, that go through the room finder together."""
FAR = 1e6


class Evidence(NamedTuple):
    """All that bears on the rooms of one floor's furniture. The arrays have a row an object."""

    furniture: Objects
    layout: Layout
    cell: np.ndarray
    places: np.ndarray
    """(n, 3): the centres, moved out of the walls."""
    known: np.ndarray
    """The number of the source's room, or NO_ROOM."""
    given: int
    """How many rooms the source has."""
    may_be_several: bool
    """Whether the objects look like those of more than one room."""


def cluster_rooms(evidence: Evidence, model: Model, config: RoomConfig) -> np.ndarray:
    """A room's number for each object. The known numbers stay, and new rooms are numbered after the source's."""
    furniture, layout, cell, _, known, given, may_be_several = evidence
    is_loose = known == NO_ROOM
    piece = np.where(is_loose, given + np.arange(len(known)), known)  # each loose object starts as a room
    if not is_loose.any() or len(known) == 1:
        return piece

    links = _same_room_links(furniture.boxes, is_loose, model.room_finder, config)
    if not may_be_several:  # then it takes a wall to part them
        links.total[:] = (1 + links.total) / 2
    is_fixed = np.zeros(len(known), bool)
    if furniture.before:
        earlier = earlier_rooms(furniture.before)
        _lean_to(earlier, links, config)
        is_fixed = earlier.is_firm & is_loose & (cell == OPEN)  # such a room is one piece, however small
        for rows in groups(np.where(is_fixed, earlier.group, NOWHERE)):
            piece[rows] = np.where(is_fixed[rows], piece[rows[0]], piece[rows])
    by_objects = links.total.copy()
    is_cut = _weigh_walls(links, evidence, config)
    is_within = cell[links.a] == cell[links.b]
    # A door in an unclosed wall is on both sides of it, and would tie them together. It goes to the nearest room.
    waits = furniture.are(role("door")) & (cell == OPEN) & (not layout.is_rough)
    walls = shapely.STRtree(shapely.linestrings(layout.walls.lines))
    waits[waits] = np.isin(
        np.arange(waits.sum()), walls.query(shapely.points(evidence.places[waits, :2]), "dwithin", 0.5)[0]
    )
    is_firm = is_within & ~waits[links.a] & ~waits[links.b]

    piece = link_neighbours(piece, links.where(is_firm), given, config.link_cut)

    # Pieces that are too small for a room join a neighbour that they can see.
    links.total[~is_cut] += config.in_sight
    share = np.where(_are_walled_off(piece, links, is_cut, furniture, config) | is_fixed, 1, 1 / config.fewest_objects)
    piece = link_neighbours(piece, links.where(is_firm), given, config.in_sight / 2, share)

    # What is still no room joins one. Within a cell, a wall between them is only a screen.
    in_a_cell = cell[links.a] != OPEN
    counts = is_within | ~in_a_cell  # a cell's own walls don't part it
    is_apart = _are_walled_off(piece, links.where(counts), is_cut[counts], furniture, config)
    is_room = (
        (piece < given) | np.isin(piece, piece[is_fixed]) | _are_rooms(piece, share, is_apart, evidence, model, config)
    )
    links.total[in_a_cell] = (by_objects * np.where(is_cut, config.around_a_screen, 1))[in_a_cell]
    return _join_the_rest(piece, is_room, links.where(is_firm), evidence)


def _lean_to(earlier: Grouping, links: Links, config: RoomConfig) -> None:
    """Draw the links towards what an earlier graph said. Where a tenth of the neighbours are new, it counts least."""
    news = np.bincount(links.a, earlier.group[links.b] == NOWHERE, len(earlier.group)) / len(RANKS)
    inertia = np.interp(news[links.a], [0, 0.1], [config.inertia_at_rest, config.inertia])
    links.total[:] = as_before(links.total, links.a, links.b, earlier, inertia)


def _weigh_walls(links: Links, evidence: Evidence, config: RoomConfig) -> np.ndarray:
    """Weaken the links that go through a wall, and say which of them are surely cut."""
    layout, places = evidence.layout, evidence.places
    if layout.is_rough:
        is_crossed = layout.walls.crossed_by(places, links.a, links.b, config.clear_of_rough_wall)
        links.total[is_crossed] *= config.through_rough_wall
        return np.zeros(len(is_crossed), bool)
    is_cut = (layout.walls + layout.gaps).crossed_by(places, links.a, links.b)
    links.total[is_cut] *= config.through_wall
    return is_cut


def _are_walled_off(
    piece: np.ndarray, links: Links, is_cut: np.ndarray, furniture: Objects, config: RoomConfig
) -> np.ndarray:
    """For each object, whether its piece has furniture that makes a room, and walls cut most links that leave it."""
    leaves, count = piece[links.a] != piece[links.b], piece.max() + 1
    cut, leaving = (np.bincount(piece[links.a], weights, count) for weights in (leaves & is_cut, leaves))
    makers = np.bincount(piece, furniture.are(role("makes a room") - role("door")))
    return ((makers > 0) & (cut > config.walled_off * leaving))[piece]


def _are_rooms(
    piece: np.ndarray, share: np.ndarray, is_apart: np.ndarray, evidence: Evidence, model: Model, config: RoomConfig
) -> np.ndarray:
    """For each object, whether its piece is a room of its own. Each cell has at least one."""
    is_room = (np.bincount(piece, share) > 0.999)[piece]
    has_a_maker = np.bincount(piece, evidence.furniture.are(role("makes a room"))) > 0
    is_furnished = (has_a_maker | (np.bincount(piece) >= config.many_objects))[piece]
    for rows in groups(evidence.cell):
        is_open = evidence.cell[rows[0]] == OPEN
        if is_open and not evidence.may_be_several:
            is_room[rows] &= is_apart[rows]
        elif not is_open or len(rows) < (1 - config.enclosed_share) * len(piece):
            is_room[rows] &= is_furnished[rows]
        if is_open:
            continue
        is_named = piece[rows] < evidence.given
        if not _is_open_plan(rows, piece[rows], is_room[rows] | is_named, evidence, model, config):
            is_large = evidence.layout.cells[evidence.cell[rows[0]]].outline.area >= config.open_plan_area
            is_room[rows] = is_apart[rows] & is_large
        if not is_room[rows].any() and not is_named.any():
            numbers, counts = np.unique(piece[rows], return_counts=True)
            is_room[rows] = piece[rows] == numbers[counts.argmax()]
    return is_room


def _is_open_plan(
    rows: np.ndarray, piece: np.ndarray, stands: np.ndarray, evidence: Evidence, model: Model, config: RoomConfig
) -> bool:
    """Whether a cell's objects are several rooms. Those that `stands` are in pieces that could be rooms."""
    area, pieces = evidence.layout.cells[evidence.cell[rows[0]]].outline.area, groups(piece[stands])
    if len(pieces) < 2 or area < config.open_plan_area:
        return False
    second, largest = (evidence.furniture[rows[stands][own]] for own in sorted(pieces, key=len)[-2:])
    shared = {r.thing.names[0] for r in largest.readings if r.thing} & (role("makes a room") - role("door"))
    if area >= 2 * config.open_plan_area and not second.are(shared).any() and shared:
        return True  # a large space whose parts are furnished for different things
    network = model.network_for("scene check")
    return overview_of(evidence.furniture[rows].shown_to(network.card), network).several_rooms > config.several_rooms


def _join_the_rest(piece: np.ndarray, is_room: np.ndarray, links: Links, evidence: Evidence) -> np.ndarray:
    """Each piece that is no room joins the one that it is linked to best, or else the nearest, in its own cell."""
    if is_room.all():
        return piece
    if not is_room.any():
        return np.full(len(piece), piece.min())
    count = piece.max() + 1
    room = link_neighbours(np.where(is_room, piece, count + piece), links, count, cut=-1)
    is_left = room >= count
    places = np.column_stack([evidence.places, FAR * evidence.cell])
    for rows, axes in ((is_left & (evidence.cell != OPEN), 4), (is_left & (evidence.cell == OPEN), 3)):
        if rows.any():
            room[rows] = room[~is_left][nearest(places[~is_left, :axes], places[rows, :axes])]
    return room


def _same_room_links(boxes: Boxes, is_asked: np.ndarray, finder: RoomFinder, config: RoomConfig) -> Links:
    """From each object that is asked about to each of its neighbours."""
    near = neighbours(boxes.center)
    asked, chances = [], []
    for tile in tiles(boxes.center, TILE):
        rows = tile[is_asked[tile]]
        if len(rows):
            context = np.union1d(tile, near[tile])
            chance = finder(boxes[context], _renumbered(near[context], context))
            lengths = np.linalg.norm(boxes.center[near[rows]] - boxes.center[rows, None], axis=-1)
            asked.append(rows)
            chances.append(chance[np.searchsorted(context, rows)] * (lengths < config.longest_link))
    rows, chance = np.concatenate(asked), np.concatenate(chances).ravel().astype(float)
    return Links(np.repeat(rows, near.shape[1]), near[rows].ravel(), chance, np.ones(len(chance)))


def _renumbered(near: np.ndarray, context: np.ndarray) -> np.ndarray:
    """The neighbours as rows of `context`, which is sorted. An object stands in for those of its own outside it."""
    row = np.minimum(np.searchsorted(context, near), len(context) - 1)
    return np.where(context[row] == near, row, np.arange(len(context))[:, None])
