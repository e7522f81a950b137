"""A graph in other tools' formats."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from roomgraph.api.graph import SceneGraph
from roomgraph.core.errors import RoomgraphError, unknown_choice
from roomgraph.core.files import StrPath
from roomgraph.core.outputs import Kind, Output
from roomgraph.export import geojson, gltf, hsg, spark_dsg, table, training_rooms

ExportFormat = Literal["spark-dsg", "3dhsg", "csv", "passages", "text", "rooms", "gltf", "glb", "geojson"]


class Exporter(NamedTuple):
    dumps: Callable[..., bytes]
    kind: Kind
    options: tuple[str, ...] = ()


def _text(graph: SceneGraph, budget: int | None = None, question: str = "") -> bytes:
    return graph.to_text(budget, question).encode()


EXPORTERS: Mapping[str, Exporter] = {
    "spark-dsg": Exporter(spark_dsg.dumps, Kind("a Spark-DSG export", rb'\{.*?"roomgraph":\s*\{'), ("into",)),
    "3dhsg": Exporter(hsg.dumps, Kind("a 3DHSG export", rb'(?!.*"segments")\{\n "0": \{\n  "scanID"')),
    "csv": Exporter(table.dumps, Kind("a CSV export", table.SIGNATURE.encode())),
    "passages": Exporter(table.dumps_passages, Kind("a passages export", table.PASSAGES_HEADER.encode())),
    "text": Exporter(_text, Kind("an outline", rb"Scene [^\n]*: rooms, their areas"), ("budget", "question")),
    "rooms": Exporter(training_rooms.dumps, Kind("a rooms export", rb'\{"id":"[^"]*/[^"]*","place":[^,]*,"room_type"')),
    "gltf": Exporter(gltf.dumps, Kind("a glTF export", gltf.SIGNATURE)),
    "glb": Exporter(gltf.dumps_binary, Kind("a glTF export", gltf.SIGNATURE)),
    "geojson": Exporter(geojson.dumps, Kind("a GeoJSON export", geojson.SIGNATURE)),
}


def for_file(to: ExportFormat, path: Path) -> ExportFormat:
    """Programs tell glTF's two forms by a file's suffix, so that decides."""
    forms: dict[str, ExportFormat] = {".gltf": "gltf", ".glb": "glb"}
    return forms.get(path.suffix.lower(), to) if to in forms.values() else to


def dumps(
    graph: SceneGraph,
    to: ExportFormat,
    *,
    into: StrPath | None = None,
    budget: int | None = None,
    question: str | None = None,
) -> bytes:
    """The graph in another format. All but "glb" are UTF-8.

    Args:
        graph: the graph to export.
        to: the format.
        into: for "spark-dsg", the file that the graph was built from, to add to a copy of.
        budget: for "text", the most tokens.
        question: for "text", what to keep unfolded.

    Raises:
        RoomgraphError: if the format is unknown or has no such option, or `into` is not the graph's source.
    """
    if to not in EXPORTERS:
        raise unknown_choice("format", to, EXPORTERS)
    options = {"into": into, "budget": budget, "question": question}
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if name not in EXPORTERS[to].options:
            raise RoomgraphError(f"the {to} format has no option `{name}=`")
    return EXPORTERS[to].dumps(graph, **given)


def export(
    graph: SceneGraph,
    to: ExportFormat,
    path: StrPath,
    *,
    into: StrPath | None = None,
    budget: int | None = None,
    question: str | None = None,
    force: bool = False,
) -> None:
    """Write what `dumps` gives to `path`, whole or not at all.

    Raises:
        RoomgraphError: as `dumps` does; if `path` is `into`; or, without `force`, if it is a file of another kind.
    """
    content = dumps(graph, for_file(to, Path(path)), into=into, budget=budget, question=question)
    Output(Path(path), EXPORTERS[to].kind, [Path(into)] if into else [], force).write(content)
