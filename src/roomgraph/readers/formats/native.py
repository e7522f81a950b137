"""The scene format, or any plain list of objects, as JSON, as YAML, or with an object on each line."""

from contextlib import suppress

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.core.scene import SceneData
from roomgraph.readers.field_names import has_a_place
from roomgraph.readers.options import Options
from roomgraph.readers.records import Record, layout_of
from roomgraph.readers.scene_format import parse_scene
from roomgraph.readers.source import Source


def read(source: Source) -> SceneData:
    if not source.number and source.is_jsonl and is_one_object(source.first_line, source.options):
        document = list(files.parse_lines(source.text))
    else:
        document = source.json if source.is_json else files.parse_yaml(source.text)
    return parse_scene(document, source.options, source.name)


def is_one_object(line: bytes, options: Options) -> bool:
    """Whether this line of JSONL is an object, where it could be a whole scene."""
    with suppress(RoomgraphError):
        data = files.parse_json(files.decode(line))
        if isinstance(data, dict) and "objects" not in data and "objects" not in options.fields:
            columns = layout_of([Record(data)], options.fields).columns
            holds_others = any(isinstance(own, list) and own and isinstance(own[0], dict) for own in data.values())
            return (has_a_place(columns) and "classes" in columns) or ("label" in columns and not holds_others)
    return False
