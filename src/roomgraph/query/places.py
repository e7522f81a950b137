"""What a search gives, and how it goes on from place to place."""

from collections.abc import Callable, Collection, Sequence

from msgspec import Struct, structs

from roomgraph.core.graph import GraphData
from roomgraph.core.nodes import Object
from roomgraph.core.scene import Id, Vec3

LEAST_LEFT = 0.2
LOOKING = 2.0
"""In metres: a look takes as long as walking so far."""


class Place(Struct, frozen=True):
    """Where `SceneGraph.find` says to look.

    Attributes:
        room: the room's id.
        region: the region's id.
        object: the id of the thing itself if it was seen; otherwise that of the furniture to look on or in.
        position: that object's centre, in metres.
        score: for a guess, the chance that the thing is there if it is in the building; for a sentence, the chance
            that this is meant; otherwise how well the words fit. From 0 to 1.
        seen: whether the object is what was asked for.
        reason: why, in words, and how a sentence was read.
    """

    room: Id
    region: str
    object: Id
    position: Vec3
    score: float
    seen: bool
    reason: str


def place_at(o: Object, graph: GraphData, score: float, seen: bool, reason: str) -> Place:
    return Place(graph.room_of(o).id, o.region, o.id, o.center, round(min(float(score), 1.0), 3), seen, reason)


def without(places: Sequence[Place], skip: Collection[Id]) -> list[Place]:
    """Without the objects, regions and rooms that were checked. Where scores are chances, the rest share theirs."""
    ids, kept = set(map(str, skip)), []
    is_checked = {place: str(place.object) in ids or _is_within(place, ids) for place in places}
    for seen in (True, False):
        own = [place for place in places if place.seen == seen]
        checked = sum(place.score for place in own if is_checked[place])
        are_chances = sum(place.score for place in own) < 1.05
        left = max(1 - checked, sum(place.score for place in own) - checked, 0.001) if are_chances else 1
        left = max(left, LEAST_LEFT) if seen else left  # what doesn't fit a sentence is no likelier to be meant
        kept += [(place, round(place.score / left, 3)) for place in own if not is_checked[place]]
    score = dict(kept)
    return [structs.replace(place, score=score[place]) for place in places if place in score]


def _is_within(place: Place, ids: Collection[str]) -> bool:
    """A room's id that is a bare number may be an object's too, and then that is meant."""
    return place.region in ids or (str(place.room) in ids and not str(place.room).isdigit())


def in_walking_order(
    places: Sequence[Place], start: Vec3, walk: Callable[[Vec3, Vec3], float], top: int
) -> list[Place]:
    """Each next one has the best score for the way to it. What was seen still comes before a guess."""
    left, tour = list(places), list[Place]()
    while left and len(tour) < top:
        here = tour[-1].position if tour else start
        tour.append(max(left, key=lambda place: (place.seen, place.score / (walk(here, place.position) + LOOKING))))
        left.remove(tour[-1])
    return tour
