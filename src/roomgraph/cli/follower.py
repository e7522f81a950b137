"""Feeding a mapper from an input, while another thread keeps its graph and its state on disk."""

import glob
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

import msgspec

from roomgraph.api.graph import SceneGraph, load, public_graph
from roomgraph.cli.console import complain
from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.outputs import GRAPH, STANDARD_INPUT, Output, WouldOverwrite
from roomgraph.core.text import counted
from roomgraph.fusion.frame import Frame
from roomgraph.live.live_map import LiveMap, empty_state
from roomgraph.live.stored import STATE, State, read_state
from roomgraph.models.model import load_model
from roomgraph.readers.frame_streams import frames_in
from roomgraph.readers.frames import Item, Poses
from roomgraph.readers.options import Options

INTERVAL, REST = 1.0, 3
"""The files are written every so many seconds, or for a large map, after so many times as long as writing took."""
SAME_COMPLAINTS, KINDS_OF_COMPLAINT = 5, 1000


class Settings(NamedTuple):
    options: Options
    model: str | None
    min_score: float | None
    min_sightings: int | None
    range: float | None


class Follower:
    def __init__(self, path: Path, inputs: list[Path | None], settings: Settings, force: bool) -> None:
        self.path, self.state_path, self.settings = path, path.with_name(f"{path.name}.state"), settings
        self.inputs, self.force = inputs, force
        Output(self.state_path, STATE, inputs, force).check()
        is_resumed = not force and self.state_path.exists()
        self.map = self._resumed() if is_resumed else self._new()
        self.taken, self.written, self.repeated, self.bad = 0, 0, 0, 0
        self._complaints = Counter[str]()
        self._stamps = files.stamp(path), files.stamp(self.state_path)
        self._is_busy = self._is_interrupted = False
        if is_resumed:
            self._take_corrections()
        self._graph_output().check()
        files.remove_drafts(path.parent, f"{glob.escape(path.name)}*")

    def _new(self) -> LiveMap:
        model = load_model(self.settings.model)
        return LiveMap(self._with_settings(empty_state(self.path.stem, model, self.settings.options)), model)

    def _with_settings(self, state: State) -> State:
        _, _, min_score, min_sightings, _ = self.settings
        state.fusion.min_score = state.fusion.min_score if min_score is None else min_score
        state.fusion.min_sightings = min_sightings or state.fusion.min_sightings
        return state

    def _resumed(self) -> LiveMap:
        """The settings stay as they were, unless they are given again."""
        state, given, name = (
            self._with_settings(read_state(self.state_path)),
            self.settings.options,
            self.settings.model,
        )
        kept = state.options
        if given.up not in (None, kept.up) or given.unit not in (None, kept.unit):
            raise RoomgraphError(f"{self.state_path} was made with another `up=` or `units=`; `force=True` starts anew")
        names = given.names if any(given.names) else kept.names
        complain(f"going on from {self.state_path}; `force=True` starts a new map")
        return LiveMap(state._replace(options=kept._replace(names=names)), load_model(name or state.model))

    def run(self, input: Path) -> SceneGraph:
        """Until the input ends, or `interrupt`. What was taken in is written either way."""
        stop = Event()
        writer = Thread(target=self._keep_current, args=[stop])
        writer.start()
        try:
            with suppress(KeyboardInterrupt):
                self._feed(input)
        finally:
            self._is_busy = True
            stop.set()
            writer.join()
            if self.taken or self.repeated:
                self._write_for_good()
        if not self.taken and not self.repeated:
            raise RoomgraphError(f"{input}: it has no frame that can be read")
        return public_graph(self.map.graph(), self.map.model)

    def interrupt(self, *_: object) -> None:
        """For a signal. A frame that is half taken in is finished first."""
        self._is_interrupted = True
        if not self._is_busy:
            raise KeyboardInterrupt

    def summary(self) -> str:
        repeated = [f"{self.repeated:,} already in the map"] if self.repeated else []
        return ", ".join([f"{counted(self.taken, 'frame')} taken in", *repeated, f"{self.bad:,} skipped"])

    def _feed(self, input: Path) -> None:
        key = str(input.resolve()) if input != STANDARD_INPUT and (input.is_file() or input.is_dir()) else None
        items, (count, checksum) = self._items(input), self.map.progress.get(key or "", (0, 0))
        if count and self._checksum_of(items, count) != checksum:  # the file has other frames now
            items, count, checksum = self._items(input), 0, 0
        self.repeated = count
        for place, item in items:
            if isinstance(item, RoomgraphError):
                self._complain(f"{input}: {place}", item)
                continue
            count, checksum = count + 1, _with(checksum, item)
            if isinstance(item, Frame) and item.pose and item.range is None:
                item = item._replace(range=self.settings.range)
            self._is_busy = True
            try:
                self.map.take(item, {key: (count, checksum)} if key else None)
                self.taken += 1
            except RoomgraphError as error:
                self._complain(f"{input}: {place}", error)
            self._is_busy = False
            if self._is_interrupted:
                return

    def _items(self, input: Path) -> Iterator[tuple[str, Item]]:
        return frames_in(input, self.settings.options, self.map.reader)

    def _checksum_of(self, items: Iterator[tuple[str, Item]], count: int) -> int:
        checksum = 0
        for item in islice((item for _, item in items if not isinstance(item, RoomgraphError)), count):
            checksum = _with(checksum, item)
        return checksum

    def _complain(self, place: str, error: RoomgraphError) -> None:
        self.bad += 1
        if len(self._complaints) > KINDS_OF_COMPLAINT:
            self._complaints.clear()
        self._complaints[str(error)] += 1
        if self._complaints[str(error)] <= SAME_COMPLAINTS:
            more = "; more like it are only counted" * (self._complaints[str(error)] == SAME_COMPLAINTS)
            complain(f"{place} is skipped: {error}{more}")

    def _keep_current(self, stop: Event) -> None:
        pause, last_error = INTERVAL / 2, ""
        while not stop.wait(pause):
            start = time.monotonic()
            try:
                if self.taken > self.written or (self.written and files.stamp(self.path) != self._stamps[0]):
                    self._write()
            except RoomgraphError as error:
                if str(error) != last_error:
                    complain(f"{error}; it will be tried again")
                last_error = str(error)
            pause = max(INTERVAL, REST * (time.monotonic() - start))

    def _write_for_good(self) -> None:
        """A correction may be saved in the very moment before the graph is replaced."""
        try:
            self._write()
        except WouldOverwrite:
            self._write()

    def _write(self) -> None:
        """The state comes first, since the graph can be made from it."""
        taken, (graph_stamp, state_stamp) = self.taken, self._stamps
        if files.stamp(self.state_path) not in (state_stamp, ()):
            raise RoomgraphError(f"{self.state_path}: another program is writing it; choose another name")
        if files.stamp(self.path) != graph_stamp:
            self._take_corrections()
        state, graph = self.map.dump()
        Output(self.state_path, STATE, self.inputs, self.force).write(state)
        self._stamps = graph_stamp, files.stamp(self.state_path)
        self._graph_output().write(graph.to_json())
        self._stamps, self.written, self.force = (files.stamp(self.path), self._stamps[1]), taken, False

    def _take_corrections(self) -> None:
        """Those that a person has saved in the graph's file. If that is no graph now, writing it will say so."""
        with suppress(RoomgraphError):
            self.map.take_corrections(load(self.path))

    def _graph_output(self) -> Output:
        return Output(self.path, GRAPH, self.inputs, self.force, self.map.corrections_seen)


def _with(checksum: int, item: Frame | Poses) -> int:
    content = (item.time, item.detections) if isinstance(item, Frame) else list(item)
    return zlib.crc32(msgspec.json.encode(content), checksum)
