"""A track's life: it is confirmed and gets an id, goes, turns up elsewhere, or proves to be another's double."""

import math

import numpy as np

from roomgraph.core.scene import GONE, Id, SceneObject, Skipped
from roomgraph.fusion.config import MIN_SIGHTINGS, FusionConfig
from roomgraph.fusion.table import TrackTable
from roomgraph.fusion.track import Track, is_shared
from roomgraph.geometry.boxes import are_alike
from roomgraph.geometry.frames import vec3
from roomgraph.vocabulary.things import thing_named

Updates = dict[Id, SceneObject | Skipped | None]
"""By id, each object as it now is. One that has gone is skipped, and one that never was is None."""


class Inventory:
    def __init__(self, tracks: list[Track], last_id: int, config: FusionConfig) -> None:
        self.config, self.last_id = config, last_id
        self.table = TrackTable()
        self.table.put(*tracks)
        self.by_id = {str(track.id): track for track in tracks if track.id is not None}
        # Each of these two is in the order of the last sightings.
        in_order = sorted(tracks, key=lambda track: track.last_frame)
        self.unconfirmed = {track.serial: track for track in in_order if track.id is None}
        self.gone = {track.serial: track for track in in_order if track.is_gone and track.id is not None}
        self._changed: dict[Id, bool] = {}  # whether the id was in use before

    def take_updates(self) -> Updates:
        """Those since the last call."""
        changed, self._changed = self._changed, {}
        return {id: self.state_of(id) for id in changed}

    def objects(self) -> list[SceneObject]:
        """All that are there."""
        return [track.as_object(track.id) for track in self.table if track.id is not None and not track.is_gone]

    def those_gone(self) -> list[Skipped]:
        return [_skipped(track, track.id) for track in self.gone.values() if track.id is not None]

    def state_of(self, id: Id) -> SceneObject | Skipped | None:
        track = self.by_id.get(str(id))
        if track is None or track.id != id:
            return None
        return _skipped(track, id) if track.is_gone else track.as_object(id)

    def touch(self, track: Track) -> None:
        """Note that it has changed. The caller puts it in the table."""
        if track.id is None:
            self.unconfirmed.pop(track.serial, None)
            self.unconfirmed[track.serial] = track
        else:
            self._changed.setdefault(track.id, True)

    def confirm(self, track: Track, wanted: Id | None, reach: float) -> None:
        """Its id is that of its double within `reach`, or of a like thing that has gone, or `wanted`, or new."""
        if double := self.double_of(track, reach) or self._host_of(track, reach):
            return self.unite(double, track)
        id = wanted
        while id is None or str(id) in self.by_id:
            self.last_id += 1
            id = f"object_{self.last_id}"
        del self.unconfirmed[track.serial]
        track.id, self.by_id[str(id)], self._changed[id] = id, track, id in self._changed
        self.table.put(track)
        moves = [(old, track) for old in self.gone.values() if old.name == track.name]
        return self._take_the_likeliest(moves)

    def revive(self, track: Track) -> None:
        track.gone_since = None
        self.gone.pop(track.serial, None)

    def lose(self, track: Track, frame: int) -> None:
        """It is not where it was. A like thing that has turned up since is that one, moved."""
        if track.id is None:  # it was probably false, and must prove itself anew; only its first time is kept
            track.gone_since, track.sightings, track.votes = frame, 0.5, {track.label: 0.5}
            return self.table.put(track)
        if track.sightings < 2 * MIN_SIGHTINGS and self._is_scattered(track):  # a few false ones fell on one spot
            return self.drop(track)
        track.gone_since, self.gone[track.serial] = frame, track
        self.touch(track)
        self.table.put(track)
        self._take_the_likeliest([(track, new) for new in self.table.named(track.name)])
        if len(self.gone) > self.config.remembered_gone:
            self.drop(next(iter(self.gone.values())))
        return None

    def sweep(self, low: np.ndarray, high: np.ndarray, frame: int, reach: float) -> None:
        """Drop the false detections in the box with these corners, which the sensor has just seen, and the very old."""
        for track in self.table.within(low, high).tracks:
            if track.id is None and track.last_frame < frame - self.config.sweep:
                track.sweeps += 1
                if track.sweeps > self.config.sweeps_survived:
                    self.drop(track)
            elif (
                track.id is not None
                and len(track.votes) > 2
                and 2 * track.votes_for_its_name < sum(track.votes.values())
            ):
                host = self._host_of(track, reach)
                if host:
                    self.unite(host, track)
        before_frame = frame - self.config.forgotten_after
        while self.unconfirmed and (oldest := next(iter(self.unconfirmed.values()))).last_frame < before_frame:
            self.drop(oldest)

    def drop(self, track: Track) -> None:
        self.table.remove(track)
        self.unconfirmed.pop(track.serial, None)
        self.gone.pop(track.serial, None)
        self._free_id(track)

    def double_of(self, track: Track, reach: float) -> Track | None:
        """The nearest confirmed track of its name, if the two were never seen together."""
        reach, center = max(reach, _half_width(track)), np.array(track.center)
        others = [own for own in self.table.within(center - reach, center + reach).tracks if own.name == track.name]
        others = [own for own in others if own is not track and own.id is not None and own.floor == track.floor]
        others = [own for own in others if _apart(own, track) < reach and not own.was_seen_with(track)]
        return min(others, key=lambda own: _apart(own, track), default=None)

    def _host_of(self, track: Track, reach: float) -> Track | None:
        """A track that was seen now and then, and only ever in place of another, is that one under a wrong name."""
        if not self._is_scattered(track):
            return None
        center = np.array(track.center)
        others = self.table.within(center - reach, center + reach, gone_too=False).tracks
        others = [
            own
            for own in others
            if own.sightings > 3 * track.sightings and own.id is not None and not own.was_seen_with(track)
        ]
        return min(others, key=lambda own: _apart(own, track), default=None)

    def _is_scattered(self, track: Track) -> bool:
        return track.last_frame - track.first_frame >= self.config.scattered * track.sightings

    def unite(self, kept: Track, other: Track) -> None:
        latest = max(kept, other, key=lambda track: track.last_frame)
        if kept.is_gone and not latest.is_gone:
            self.revive(kept)
        kept.alias, kept.offset = latest.alias, latest.offset
        kept.absorb(other)
        self.drop(other)
        self.touch(kept)
        self.table.put(kept)

    def _take_the_likeliest(self, moves: list[tuple[Track, Track]]) -> None:
        """Each pair is a track that has gone and one of its name. The new one of the best pair takes the old's id."""
        moves = [(old, new) for old, new in moves if self._may_have_moved(old, new)]
        if moves:
            old, new = min(moves, key=lambda pair: 20 * abs(pair[0].length - pair[1].length) + _apart(*pair))
            id = old.id
            assert id is not None
            self._free_id(new)
            old.id = None
            self.drop(old)
            new.id, new.first_seen, self.by_id[str(id)] = id, old.first_seen, new
            self.touch(new)

    def _may_have_moved(self, old: Track, new: Track) -> bool:
        """A chair that is found in a new room was probably always there, unless the building's only one is missing."""
        if new.id is None or new.is_gone or new.first_seen < old.last_seen or not are_alike(old.length, new.length):
            return False
        if new.has_arrived or new.first_frame < (old.gone_since or 0) - 2 * old.misses:
            return new.has_arrived
        is_the_only_one = sum(own.id is not None and not own.is_gone for own in self.table.named(new.name)) == 1
        return is_the_only_one or _apart(old, new) < self.config.near_move

    def _free_id(self, track: Track) -> None:
        if track.id is not None:
            del self.by_id[str(track.id)]
            if not self._changed.setdefault(track.id, True):
                del self._changed[track.id]


def _skipped(track: Track, id: Id) -> Skipped:
    return Skipped(id=id, label=track.label, reason=GONE, center=vec3(track.center), last_seen=track.last_seen)


def _half_width(track: Track) -> float:
    """How far apart two views of its parts may put its centre. Two doors may stand in one corner."""
    is_furniture = thing_named(track.label) is not None and not is_shared(track.label)
    return math.sqrt(track.size[0] * track.size[1]) / 2 if track.size and is_furniture else 0


def _apart(a: Track, b: Track) -> float:
    return math.dist(a.center, b.center)
