"""The user's table of labels: names for class numbers, and the things that other labels stand for."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from roomgraph.core import files, limits
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.scene import SceneData, SceneObject
from roomgraph.core.text import folded, squeezed
from roomgraph.readers.delimited import possible_headers, rows, rows_under
from roomgraph.vocabulary.labels import normalize

_NUMBER = re.compile(r"(-?\d+)(\.0*)?")
_NUMBER_KEYS = ("id", "label", "index", "labelid", "classid", "number", "mpcat40index")
_NAME_KEYS = ("name", "label", "class", "classname", "labelname", "category", "rawcategory", "mpcat40")


class Names(NamedTuple):
    by_key: dict[str, str]
    """By class number."""
    by_name: dict[str, str]
    by_nyu40: dict[str, str]
    """ScanNet's table numbers its classes in two ways, and its files use both."""


NO_NAMES = Names({}, {}, {})
_THING_KEYS = ("thing", "readas", "means", "meaning", "english", "translation", "to")


def name_of(label: str, names: Mapping[str, str]) -> str:
    """A number that the table lacks has no name."""
    number = _NUMBER.fullmatch(label)
    return names.get(number[1], "") if number and names else label


def map_labels(scene: SceneData, by_name: Mapping[str, str]) -> SceneData:
    """A name with no number in it stands for all its spellings and serials: "cube" for "Cube.001"."""
    by_words = {normalize(name): thing for name, thing in by_name.items() if not re.search(r"\d", name)}
    by_label = {folded(name): thing for name, thing in by_name.items()}

    def mapped(o: SceneObject) -> SceneObject:
        thing = by_name.get(o.label) or by_label.get(folded(o.label)) or by_words.get(normalize(o.label))
        return structs.replace(o, read_as=thing) if thing else o

    return structs.replace(scene, objects=tuple(map(mapped, scene.objects)))


def name_objects(scene: SceneData, names: Mapping[str, str]) -> SceneData:
    numbered = [o.label for o in scene.objects if not o.label[:1].isalpha() and _NUMBER.fullmatch(o.label)]
    if not numbered:
        return scene
    if not names:
        if 2 * len(numbered) <= sum(bool(o.label) for o in scene.objects):
            return scene
        raise RoomgraphError(
            f"the labels are numbers (such as {numbered[0]}) with no names; "
            "give a table of names with `labels=` (Hydra's label space YAML, CSV or JSON)"
        )
    objects = tuple(structs.replace(o, label=name_of(o.label, names)) for o in scene.objects)
    if not any(o.label for o in objects):
        raise RoomgraphError(f"the table of `labels=` names none of the numbers here (such as {numbered[0]})")
    missing = sorted({label for label in numbered if not name_of(label, names)})
    notes = [f"the table of labels has no name for {', '.join(missing[:20])}"] if missing else []
    return structs.replace(scene, objects=objects, notes=(*scene.notes, *notes))


def read_names(path: Path) -> Names:
    """Hydra's label space, a table with a column of numbers and one of names, or a JSON mapping or list."""
    with blaming(path):
        text = files.read_text(path)
        if path.suffix.lower() in (".yaml", ".yml"):
            entries = _data_entries(files.parse_yaml(text))
        elif text.lstrip().startswith(("[", "{")):
            entries = _data_entries(files.parse_json(text))
        else:
            entries = _table_entries(text)
        nyu40 = [(entry.get("nyu40id"), entry.get("nyu40class")) for entry in entries if isinstance(entry, dict)]
        names = Names(_from_entries(entries), _meanings(entries), _from_entries(nyu40))
        if not names.by_key and not names.by_name:
            raise RoomgraphError("it has no rows such as `5,chair` or `Cube.001,sofa`")
    return names


def _data_entries(data: Any) -> list[Any]:
    if isinstance(data, dict):
        lists = [data[key] for key in ("label_names", "objects") if isinstance(data.get(key), list | dict)]
        data = lists[0] if lists else data  # Hydra's label space, or Replica's objects
    if isinstance(data, list):
        data = [{"id": i, "name": entry} if isinstance(entry, str) else entry for i, entry in enumerate(data)]
    entries = data.items() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return [entry for entry in entries if isinstance(entry, dict | list | tuple)]


def _table_entries(text: str) -> list[Any]:
    for header in possible_headers(text):
        if len({squeezed(cell) for cell in header.cells} & {*_NUMBER_KEYS, *_NAME_KEYS, *_THING_KEYS}) > 1:
            return [dict(zip(header.cells, row.cells, strict=False)) for row in rows_under(header, text)]
    first = next((row for row in possible_headers(text) if len(list(filter(None, row.cells))) > 1), None)
    table = [row.cells for row in rows(text, first.delimiter)] if first else []
    if any(sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > 1 for cells in table):
        raise RoomgraphError("it has several columns of numbers; head the class numbers `id`, and the names `name`")
    return table


def _meanings(entries: list[Any]) -> dict[str, str]:
    """The entries that are two texts: a label, and what it is."""
    meanings: dict[str, str] = {}
    for entry in entries:
        if isinstance(entry, dict):
            fields = {squeezed(str(key)): value for key, value in entry.items()}
            labels, things = ([fields[key] for key in keys if key in fields] for keys in (_NAME_KEYS, _THING_KEYS))
            is_pair = len(fields) == 2 and not things  # a header such as `label,class`
            entry = list(fields.values()) if is_pair else labels[:1] + things[:1]
        texts = [cell for cell in entry if isinstance(cell, str) and cell and not _NUMBER.fullmatch(cell)]
        if len(texts) == 2 == len([cell for cell in entry if cell != ""]):
            limits.check(len(texts[1]), limits.LABEL_CHARACTERS, "characters in a label")
            if meanings.setdefault(texts[0], texts[1]) != texts[1]:
                raise RoomgraphError(f"{texts[0]!r} is listed twice, as {meanings[texts[0]]!r} and as {texts[1]!r}")
    return meanings


def names_from(mapping: Mapping[Any, str]) -> Names:
    pairs = [(str(key), name) for key, name in mapping.items()]
    return Names({key: name for key, name in pairs if _NUMBER.fullmatch(key)}, _meanings(pairs), {})


def _from_entries(entries: list[Any]) -> dict[str, str]:
    names = {}
    for entry in entries:
        if isinstance(entry, dict):
            fields = {squeezed(str(key)): value for key, value in entry.items()}
            entry = [fields[key] for key in (*_NUMBER_KEYS, *_NAME_KEYS) if key in fields]
        cells = [str(value) for value in entry if isinstance(value, str | int)]
        number = next((match[1] for cell in cells if (match := _NUMBER.fullmatch(cell))), None)
        name = next((cell for cell in cells if cell and not _NUMBER.fullmatch(cell)), None)
        if number and name:
            names[number] = name
    return names
