"""Taking in one frame after another."""

import math
import time as clock
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, field, structs

from roomgraph.core import limits
from roomgraph.core.scene import MIN_SCORE, Id, SceneObject, Time
from roomgraph.fusion import loop_closure
from roomgraph.fusion.absence import Sensor, missed, offsets_from, patience_for
from roomgraph.fusion.association import associate, neighbours_among
from roomgraph.fusion.config import MEMORY, MIN_SIGHTINGS, FusionConfig
from roomgraph.fusion.frame import Frame, Pose
from roomgraph.fusion.inventory import Inventory
from roomgraph.fusion.noise import Noise
from roomgraph.fusion.track import Track, is_shared, name_of
from roomgraph.geometry.tiles import tiles
from roomgraph.vocabulary.things import is_living

TILE = 200
"""The most detections that are matched together."""
COMPANIONS, SURROUNDINGS = 4, 8
RECENT_POSES = 2000
AROUND = 0.5
"""In metres: how far past its detections a frame is taken to have seen."""
TRUST_MEMORY = 10
"""About how many of a tracker's ids the trust in it rests on."""


class FusionState(Struct, kw_only=True):
    """All that a restart needs."""

    min_score: float = MIN_SCORE
    min_sightings: Annotated[int, Meta(ge=1)] = MIN_SIGHTINGS
    frames: int = 0
    latest_time: Time | None = None
    last_serial: int = 0
    last_id: int = 0
    noise: Noise = field(default_factory=Noise)
    trust: Annotated[float, Meta(ge=0, le=1)] = 1
    """The share of a tracker's ids that have lately agreed with the places."""
    floor: Id | None = None
    """The sensor's, if detections state floors."""
    sensor: Sensor = field(default_factory=Sensor)
    tracks: list[Track] = []
    poses: list[tuple[Time, Annotated[list[float], Meta(min_length=16, max_length=16)]]] = []


class Fuser:
    def __init__(self, state: FusionState, config: FusionConfig) -> None:
        self.state, self.config = state, config
        self.inventory = Inventory(state.tracks, state.last_id, config)
        self.table = self.inventory.table
        self.poses = {time: np.reshape(matrix, (4, 4)) for time, matrix in state.poses}
        self._most_poses = len(self.poses) + RECENT_POSES
        self._serial_of = {str(track.alias): track.serial for track in state.tracks if track.alias is not None}
        state.tracks, state.poses = [], []

    def snapshot(self) -> FusionState:
        """It shares the tracks, so encode it before the next frame."""
        poses = [(time, matrix.ravel().tolist()) for time, matrix in self.poses.items()]
        return structs.replace(self.state, tracks=list(self.table), poses=poses, last_id=self.inventory.last_id)

    def take(self, item: Frame | Mapping[float, Pose]) -> None:
        if isinstance(item, Frame):
            self.observe(item)
        else:
            self.correct_poses(item)

    def observe(self, frame: Frame) -> None:
        state = self.state
        limits.check(len(self.table) + len(frame.detections), limits.SCENE_OBJECTS, "objects in a map and a frame")
        time = clock.time() if frame.time is None else frame.time
        sure = [row for row, o in enumerate(frame.detections) if o.score is None or o.score >= state.min_score]
        rows = [row for row in sure if not is_living(frame.detections[row].read_as or frame.detections[row].label)]
        things, aliases = [frame.detections[row] for row in rows], [frame.aliases[row] for row in rows]
        center = np.array([o.center for o in things]).reshape(-1, 3)
        state.frames += 1

        seen: dict[int, Track] = {}
        for tile in tiles(center, TILE) if things else ():
            own = tile.tolist()
            tracks = self._sight([things[row] for row in own], [aliases[row] for row in own], seen, time)
            self._note_the_view(tracks, center[tile], frame.pose)
            seen |= {track.serial: track for track in tracks}
        if frame.pose:
            people = np.array([frame.detections[row].center for row in set(sure) - set(rows)]).reshape(-1, 3)
            self._keep_pose(time, frame.pose)
            self._count_misses(frame, frame.pose, seen, center, people)
        self._confirm(seen.values())
        if things and state.frames % self.config.sweep == 0:
            self.inventory.sweep(
                center.min(0) - AROUND, center.max(0) + AROUND, state.frames, self._reach_of_a_double()
            )
        state.latest_time = time if state.latest_time is None else max(time, state.latest_time)

    def correct_poses(self, corrected: Mapping[float, Pose]) -> None:
        """A thing that drift had put in two places is one again, under its first id."""
        tracks = list(self.table)
        loop_closure.correct(tracks, self.poses, corrected)
        self.table.put(*tracks)
        for track in sorted(tracks, key=lambda track: -track.first_seen):
            if track.id is not None and self.table.get(track.serial):
                self.inventory.touch(track)
                if double := self.inventory.double_of(track, self._reach_of_a_double()):
                    self.inventory.unite(*sorted((double, track), key=lambda own: own.first_seen))

    def _sight(
        self, things: list[SceneObject], aliases: list[Id | None], taken: Mapping[int, Track], time: float
    ) -> list[Track]:
        """Each detection's track, which is new if need be."""
        state = self.state
        aliased = [None if alias is None else self._serial_of.get(str(alias)) for alias in aliases]
        trusted = aliased if state.trust > self.config.trust else []
        matches = associate(things, trusted, taken, self.table, state.noise, self.config.match)
        if any(aliased):
            self._follow_aliases(things, aliased, matches, taken)

        is_replay = state.latest_time is not None and time < state.latest_time
        tracks = []
        for o, alias, track in zip(things, aliases, matches, strict=True):
            if track is None:
                state.last_serial += 1
                track = Track.of(o, state.last_serial, time, state.frames)
            elif is_replay and time in track.times:
                track.misses = 0
            else:
                track.add(o, time, state.frames)
            if track.is_gone:
                self.inventory.revive(track)
            if alias is not None and self._serial_of.get(str(alias)) != track.serial:
                self._give_alias(track, alias)
            self.inventory.touch(track)
            tracks.append(track)
        state.floor = things[0].floor
        return tracks

    def _follow_aliases(
        self,
        things: list[SceneObject],
        aliased: list[int | None],
        matches: list[Track | None],
        taken: Mapping[int, Track],
    ) -> None:
        """A thing with a known id, in a place where there was none, has moved there: if the ids mean anything.

        Some detectors only number each frame's boxes, and a tracker that restarts gives its ids anew.
        """
        matched, jumps, votes = {track.serial for track in matches if track}, {}, []
        for row, (serial, match) in enumerate(zip(aliased, matches, strict=True)):
            known = self.table.get(serial)
            if known and not match and known.name == name_of(things[row].label):
                jumps[known.serial] = row, known
            elif known:
                votes.append(match is known)
        self.state.trust = (self.state.trust * TRUST_MEMORY + sum(votes)) / (TRUST_MEMORY + len(votes))
        are_few = len(jumps) <= max(sum(votes), 1)  # a whole view doesn't move
        if self.state.trust > self.config.trust and sum(votes) >= len(votes) / 2 and are_few:
            for serial, (row, track) in jumps.items():
                if serial not in matched and serial not in taken:
                    track.move_to(things[row])
                    matches[row] = track

    def _give_alias(self, track: Track, alias: Id) -> None:
        if other := self.table.get(self._serial_of.get(str(alias))):
            other.alias = None
        if track.alias is not None:
            self._serial_of.pop(str(track.alias), None)
        track.alias, self._serial_of[str(alias)] = alias, track.serial
        if len(self._serial_of) > 2 * (len(self.table) + TILE):  # those of dropped tracks
            self._serial_of = {str(own.alias): own.serial for own in (*self.table, track) if own.alias is not None}

    def _note_the_view(self, tracks: Sequence[Track], center: np.ndarray, pose: Pose | None) -> None:
        """What each was seen with, and from where."""
        serials = [0 if is_shared(track.label) else track.serial for track in tracks]
        for track, rows in zip(tracks, neighbours_among(center, SURROUNDINGS), strict=True):
            if track.sightings < MEMORY or track.sightings % COMPANIONS < 1:  # they seldom change
                track.seen_with([serials[row] for row in rows if serials[row]][:COMPANIONS])
            if track.sightings == 1:
                self._note_arrival(track, [tracks[row] for row in rows])
        if pose:
            offsets, distances = offsets_from(pose, center)
            self.state.sensor.learn(offsets, distances, pose)
            for track, (x, y, z), distance in zip(tracks, offsets.tolist(), distances.tolist(), strict=True):
                track.offset, track.farthest = (x, y, z), max(track.farthest, distance)
        self.table.put(*tracks)

    def _note_arrival(self, new: Track, around: Sequence[Track]) -> None:
        """A new track is of a thing that has just come, or that was only now seen, or only now told from its twin."""
        blur = self.config.blur * self.state.noise.place
        twins = [own for own in around if own.name == new.name and math.dist(own.center, new.center) < blur]
        new.first_seen = min(own.first_seen for own in (new, *twins))
        ages = [new.first_frame - own.first_frame for own in around if not is_shared(own.label)]
        new.has_arrived = 3 * sum(age > self.config.well_seen for age in ages) >= 2 * len(ages) > 0

    def _count_misses(
        self, frame: Frame, pose: Pose, seen: Mapping[int, Track], center: np.ndarray, people: np.ndarray
    ) -> None:
        state, config = self.state, self.config.absence
        eye = pose.matrix[:3, 3]
        reach = state.sensor.farthest + config.same_view if frame.range is None else frame.range
        near = self.table.within(eye - reach, eye + reach, gone_too=False)
        tracks, weight = missed(near, set(seen), center, people, pose, frame.range, state.sensor, config)
        for track in tracks:
            interval = 0 if frame.time is None or track.missed_at is None else frame.time - track.missed_at
            if track.floor in (None, state.floor) and not 0 < interval < config.least_interval:
                track.misses, track.missed_at = track.misses + weight, frame.time
                self.table.put_misses(track)
                if track.misses >= config.fewest_misses and track.misses >= patience_for(track, config):
                    self.inventory.lose(track, state.frames)

    def _confirm(self, seen: Iterable[Track]) -> None:
        """False detections that happen to fall on one spot seldom agree on a name too."""
        state = self.state
        for track in seen:
            is_due = track.id is None and track.sightings >= state.min_sightings
            if is_due and track.votes_for_its_name >= max(min(2, state.min_sightings), track.sightings / 2):
                wanted = track.alias if state.trust > self.config.trust else None
                self.inventory.confirm(track, wanted, self._reach_of_a_double())

    def _reach_of_a_double(self) -> float:
        return max(self.config.match.same_name_reach, 3 * self.state.noise.place)

    def _keep_pose(self, time: float, pose: Pose) -> None:
        """Only the recent ones are kept, and those from which some track's latest sightings were made."""
        self.poses[time] = pose.matrix
        if len(self.poses) > self._most_poses:
            needed = {time for track in self.table for time in track.times}.union(list(self.poses)[-RECENT_POSES:])
            self.poses = {time: matrix for time, matrix in self.poses.items() if time in needed}
            self._most_poses = len(self.poses) + max(RECENT_POSES, len(self.table))
