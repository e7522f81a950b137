"""The graph that a command is given: a saved one, or that of a scan."""

from pathlib import Path

from roomgraph.api.graph import SceneGraph, load
from roomgraph.cli.console import complain, with_flags
from roomgraph.cli.job import Job
from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.outputs import is_graph
from roomgraph.readers.options import NO_OPTIONS
from roomgraph.readers.source import Source


def saved_graph(source: Source, model: str | None) -> SceneGraph | None:
    """The graph in the file, or None if it holds a scan."""
    if is_graph(source.path):
        return load(source.path, model=model)
    with blaming(source):  # another program may have sorted a graph's keys
        is_json = source.path.is_file() and source.start.startswith(b"{") and not source.is_jsonl
        is_sorted_graph = is_json and source.json.get("format") == "roomgraph"
    return load(source.path, model=model) if is_sorted_graph else None


def open_graph(path: Path, model: str | None = None) -> SceneGraph:
    """The graph in a file, or that of the scan there."""
    source = Source(path, NO_OPTIONS)
    if saved := saved_graph(source, model):
        return saved
    try:
        return Job(model_name=model).build(source)
    except RoomgraphError as error:
        if with_flags(str(error)) == str(error):
            raise
        raise RoomgraphError(f"{error} (in `roomgraph build`, which makes the graph to give here)") from None


class Followed:
    """Call it for the file's graph as it is now. While the file is missing or half written, the last one stands."""

    def __init__(self, path: Path, model: str | None) -> None:
        self.path, self.model = path, model
        self.state = files.stamp(path)
        self.graph = open_graph(path, model)

    def __call__(self) -> SceneGraph:
        state = files.stamp(self.path)
        if state != self.state:
            try:
                self.graph = open_graph(self.path, self.model)
            except RoomgraphError as error:
                complain(f"{error}; the earlier graph is served")
            self.state = state
        return self.graph
