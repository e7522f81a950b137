"""Building a graph from one source, with the command line's settings."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from roomgraph.errors import RoomgraphError, blaming
from roomgraph.graph import SceneGraph
from roomgraph.model.rooms import Model, load_model
from roomgraph.readers import read_source
from roomgraph.readers.many import sources
from roomgraph.readers.source import Options, Source
from roomgraph.understand.build import build
from roomgraph.understand.selection import MIN_SCORE

_load_once = cache(load_model)


class Job(NamedTuple):
    single_room: bool = False
    min_score: float = MIN_SCORE
    model_folder: Path | None = None

    def model(self) -> Model | None:
        return _load_once(self.model_folder) if self.model_folder else None

    def build(self, source: Source | RoomgraphError) -> SceneGraph:
        if isinstance(source, RoomgraphError):
            raise source
        scene, model = read_source(source), self.model()
        with blaming(source):
            return build(scene, self.single_room, min_score=self.min_score, model=model)


def all_sources(paths: Iterable[Path], given: Options) -> Iterator[Source | RoomgraphError]:
    """A file that can't be opened gives its error in its place, so that it doesn't stop the others."""
    for path in paths:
        try:
            yield from sources(path, given)
        except RoomgraphError as error:
            yield error
