"""All that is kept of one thing's sightings. It takes the same room however many there were."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any

from msgspec import Meta, Struct

from roomgraph.core.scene import Id, SceneObject, Time, Vec3
from roomgraph.fusion.config import MEMORY
from roomgraph.vocabulary.labels import is_structure, is_vague, normalize
from roomgraph.vocabulary.things import role, thing_named

MOST_LABELS, MOST_VOTES, MOST_COMPANIONS = 6, 64, 10

Amount = Annotated[float, Meta(ge=0, lt=1e15)]
Votes = Annotated[float, Meta(gt=0, lt=1e15)]


@lru_cache(maxsize=16_384)
def name_of(label: str) -> str:
    """What "Couch" and "sofa" have in common."""
    thing = thing_named(label)
    return thing.names[0] if thing else normalize(label)


@lru_cache(maxsize=16_384)
def is_shared(label: str) -> bool:
    """Whether it is seen from more rooms than one, as a door or a wall is."""
    return is_structure(label) or is_vague(label) or name_of(label) in role("door") | role("window") | role("stairs")


class Track(Struct, kw_only=True, omit_defaults=True):
    serial: int
    id: Id | None = None
    """Its object's, once it has been seen often enough."""
    alias: Id | None = None
    """A tracker's latest id for it."""
    label: str
    votes: Annotated[dict[str, Votes], Meta(min_length=1)]
    center: Vec3
    size: Vec3 | None = None
    yaw: float | None = None
    score: float | None = None
    room: Id | None = None
    floor: Id | None = None
    read_as: str | None = None
    latest: SceneObject | None = None
    """Its latest detection, if that has a centroid or a trace."""
    weight: Votes = 1
    """How many sightings its box is the mean of."""
    sightings: Votes = 1
    first_seen: Time
    times: Annotated[list[Time], Meta(min_length=1)]
    """Those of its latest sightings."""
    first_frame: int
    last_frame: int
    companions: list[int] = []
    """The serials of the tracks that were lately seen nearest to it in one frame."""
    offset: Vec3 | None = None
    """Where it last was in the sensor's own coordinates."""
    farthest: Amount = 0
    """From which it has been seen."""
    misses: Amount = 0
    """The looks since its last sighting."""
    missed_at: Time | None = None
    earlier_misses: Amount = 0
    sweeps: int = 0
    has_arrived: bool = False
    """Whether its place was well seen before it turned up there."""
    gone_since: int | None = None
    """The frame in which it was given up."""

    @classmethod
    def of(cls, o: SceneObject, serial: int, time: float, frame: int) -> "Track":
        when: dict[str, Any] = {"first_seen": time, "times": [time], "first_frame": frame, "last_frame": frame}
        track = cls(serial=serial, label=o.label, votes={o.label: 1}, center=o.center, **when)
        track._take_box(o, 1)
        return track

    @property
    def is_gone(self) -> bool:
        return self.gone_since is not None

    @property
    def name(self) -> str:
        return name_of(self.label)

    @property
    def last_seen(self) -> float:
        return max(self.times)

    @property
    def length(self) -> float:
        return max(self.size) if self.size else 0

    @property
    def votes_for_its_name(self) -> float:
        return sum(count for label, count in self.votes.items() if name_of(label) == self.name)

    def move_to(self, o: SceneObject) -> None:
        """Forget where it was."""
        self.center, self.yaw, self.weight, self.companions, self.times = o.center, o.yaw, 1, [], self.times[-1:]
        self.size = o.size or self.size

    def add(self, o: SceneObject, time: float, frame: int) -> None:
        """A sighting under another name may be of another thing, so it moves the box only while the name is open."""
        self.vote(o.label)
        if o.label == self.label or name_of(o.label) == self.name or self.sightings < 2:
            self.weight = min(self.weight + 1, MEMORY)
            self._take_box(o, 1 / self.weight)
            self.earlier_misses, self.misses = self.earlier_misses + self.misses, 0
        self.sightings += 1
        self.times.append(time)
        del self.times[:-MEMORY]
        self.first_seen, self.last_frame = min(self.first_seen, time), frame

    def vote(self, label: str, count: float = 1) -> None:
        """The name with most votes wins, and then the commonest label for it. Old votes fade."""
        votes = self.votes
        votes[label] = votes.get(label, 0) + count
        if votes[label] > MOST_VOTES or len(votes) > MOST_LABELS:
            fading = 0.5 if votes[label] > MOST_VOTES else 1
            kept = Counter(votes).most_common(MOST_LABELS)
            self.votes = votes = {own: fading * number for own, number in kept if fading * number > 0.1}
        if label != self.label:
            totals: dict[str, float] = {}
            for own, number in votes.items():
                totals[name_of(own)] = totals.get(name_of(own), 0) + number
            self.label = max(votes, key=lambda own: (totals[name_of(own)], votes[own], own == self.label))

    def seen_with(self, serials: Iterable[int]) -> None:
        self.companions = list(dict.fromkeys([*serials, *self.companions]))[:MOST_COMPANIONS]

    def was_seen_with(self, other: "Track") -> bool:
        are_companions = other.serial in self.companions or self.serial in other.companions
        return are_companions or not set(self.times).isdisjoint(other.times)

    def absorb(self, other: "Track") -> None:
        """Take in a track of the same thing in the same place."""
        self.center = _towards(self.center, other.center, other.weight / (self.weight + other.weight))
        self.weight = min(self.weight + other.weight, MEMORY)
        self.sightings += other.sightings
        self.first_seen = min(self.first_seen, other.first_seen)
        self.times = sorted(self.times + other.times)[-MEMORY:]
        self.last_frame, self.misses = max(self.last_frame, other.last_frame), min(self.misses, other.misses)
        self.seen_with(other.companions)
        for label, count in other.votes.items():
            self.vote(label, count)

    def as_object(self, id: Id) -> SceneObject:
        size, latest = self.size and _rounded(self.size), self.latest
        yaw, score = self.yaw and round(self.yaw, 4), self.score and round(self.score, 3)
        centroid = trace = None
        if latest:
            shift = [own - other for own, other in zip(self.center, latest.center, strict=True)]
            centroid = latest.centroid and _rounded([a + b for a, b in zip(latest.centroid, shift, strict=True)])
            trace = latest.trace
        box = id, self.label, _rounded(self.center), size, yaw, centroid, score, trace
        return SceneObject(*box, self.room, self.floor, self.read_as, self.first_seen, self.last_seen)

    def _take_box(self, o: SceneObject, share: float) -> None:
        self.center = _towards(self.center, o.center, share)
        size = o.size
        if o.yaw is not None and self.yaw is not None:
            # A box that is turned by a quarter, with its sides swapped, is the same box.
            quarters = round((o.yaw - self.yaw) / (math.pi / 2))
            self.yaw += share * (o.yaw - quarters * math.pi / 2 - self.yaw)
            size = (size[1], size[0], size[2]) if size and quarters % 2 else size
        elif o.yaw is not None:
            self.yaw = o.yaw
        if size:
            self.size = _towards(self.size, size, share) if self.size else size
        if o.score is not None:
            self.score = o.score if self.score is None else self.score + share * (o.score - self.score)
        self.room = self.room if o.room is None else o.room
        self.floor = self.floor if o.floor is None else o.floor
        self.read_as, self.latest = o.read_as, o if o.centroid or o.trace else None


def _towards(a: Vec3, b: Vec3, share: float) -> Vec3:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


def _rounded(numbers: Iterable[float]) -> Vec3:
    x, y, z = numbers
    return round(x, 4), round(y, 4), round(z, 4)
