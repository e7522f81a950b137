"""Building a graph from one source, with the command line's settings."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from roomgraph.api.graph import SceneGraph, build
from roomgraph.api.scene import public_scene
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.occupancy import Occupancy
from roomgraph.core.scene import MIN_SCORE, SceneData
from roomgraph.models.model import Model, load_model
from roomgraph.readers.many import sources
from roomgraph.readers.merging import merged
from roomgraph.readers.options import Options
from roomgraph.readers.registry import read_source
from roomgraph.readers.source import Source

_load_once = cache(load_model)


class Job(NamedTuple):
    single_room: bool = False
    min_score: float = MIN_SCORE
    model_name: str | None = None
    occupancy: Occupancy | None = None
    previous: SceneGraph | None = None

    def model(self) -> Model:
        return _load_once(self.model_name)

    def build(self, *parts: Source | RoomgraphError) -> SceneGraph:
        """Several sources make one building."""
        scene, model = public_scene(merged([self._read(part) for part in parts])), self.model()
        with blaming(parts[0]):
            single_room, min_score, _, occupancy, previous = self
            return build(scene, single_room, min_score=min_score, model=model, occupancy=occupancy, previous=previous)

    def _read(self, source: Source | RoomgraphError) -> SceneData:
        if isinstance(source, RoomgraphError):
            raise source
        source.options = source.options._replace(min_score=self.min_score)
        return read_source(source)


def all_sources(paths: Iterable[Path], given: Options) -> Iterator[Source | RoomgraphError]:
    """A file that can't be opened gives its error in its place, so that it doesn't stop the others."""
    for path in paths:
        try:
            yield from sources(path, given)
        except RoomgraphError as error:
            yield error
