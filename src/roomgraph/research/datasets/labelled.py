"""Rooms JSONL: the scene format, plus `room_type`, `regions`, `place` and `split`."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming, unknown_choice
from roomgraph.core.scene import Id, SceneData, check_unique
from roomgraph.readers.options import NO_OPTIONS
from roomgraph.readers.scene_format import parse_scene


class RegionLabel(Struct, frozen=True, omit_defaults=True):
    affordance: str
    objects: tuple[Id, ...]
    confidence: float | None = None


class Answer(Struct, frozen=True, omit_defaults=True):
    """A room's type and regions, true or predicted."""

    room_type: str | None = None
    regions: tuple[RegionLabel, ...] = ()
    confidence: float | None = None


class LabelledRoom(Struct, frozen=True):
    scene: SceneData
    truth: Answer
    place: Id
    """The physical room or building."""
    split: str | None = None
    extras: dict[Id, dict[str, Any]] = {}
    """Each object's other fields, by id: coarser labels, `parents`, `portable`."""


class _Header(Struct):
    id: Id | None = None
    dataset: str | None = None
    place: Id | None = None
    split: str | None = None


def _records(path: Path) -> Iterator[tuple[int, _Header, Answer, dict[str, Any]]]:
    with blaming(path), path.open("rb") as stream:
        for number, line in files.numbered_lines(stream):
            with blaming(f"line {number}"):
                data = files.parse_json(files.decode(line))
                header, answer = files.convert(data, _Header), files.convert(data, Answer)
            yield number, header, answer, data


def read_answers(path: Path) -> dict[Id, dict[str | None, Answer]]:
    """A file of labels or predictions, by room id and then by data set."""
    answers: dict[Id, dict[str | None, Answer]] = defaultdict(dict)
    for number, header, answer, _ in _records(path):
        if header.id is None or header.dataset in answers[header.id]:
            raise RoomgraphError(f"{path}: line {number} needs an `id` of its own")
        answers[header.id][header.dataset] = answer
    return dict(answers)


def read_rooms(
    paths: Iterable[Path], regions: Path | None = None, *, label_field: str = "label", split_field: str = "split"
) -> list[LabelledRoom]:
    """Read rooms, with labels joined by id from `regions`. Objects that lack `label_field` are left out."""
    joined = read_answers(regions) if regions else {}
    rooms = []
    for path in paths:
        for number, header, truth, data in _records(path):
            with blaming(f"{path}: line {number}"):
                room_id = f"{path.stem}:{number}" if header.id is None else header.id
                scene = parse_scene(data | {"id": room_id}, NO_OPTIONS)
                extras = {o["id"]: {k: v for k, v in o.items() if k not in _USUAL} for o in data["objects"]}
                if by_dataset := joined.get(room_id):
                    more = by_dataset.get(path.stem) or next(iter(by_dataset.values()))
                    # A detector's view of a labelled room has the room's id, but not its objects' ids.
                    detected = not {path.stem, None} & by_dataset.keys() and any(o.score for o in scene.objects)
                    truth = Answer(
                        truth.room_type or more.room_type, (() if detected else more.regions) or truth.regions
                    )
                _check_regions(truth, extras)
                if label_field != "label":
                    named = ((o, extras[o.id].get(label_field)) for o in scene.objects)
                    objects = tuple(structs.replace(o, label=str(label)) for o, label in named if label is not None)
                    scene = structs.replace(scene, objects=objects)
                split = files.convert({"split": data.get(split_field)}, _Header).split
                rooms.append(
                    LabelledRoom(scene, truth, room_id if header.place is None else header.place, split, extras)
                )
    if not any(room.scene.objects for room in rooms):
        raise RoomgraphError(f"{', '.join(map(str, paths))}: no room has an object with a `{label_field}`")
    return rooms


_USUAL = {"id", "label", "center", "size", "yaw", "centroid"}


def _check_regions(truth: Answer, objects: dict[Id, Any]) -> None:
    members = [member for region in truth.regions for member in region.objects]
    check_unique(members, "members of regions")
    if missing := [member for member in members if member not in objects]:
        raise RoomgraphError(f"a region holds the object {missing[0]!r}, which is not in the room")


def as_line(room: LabelledRoom, **more: object) -> bytes:
    """The room as a line of rooms JSONL."""
    head = {"id": room.scene.id, "place": room.place, "split": room.split} | more | msgspec.to_builtins(room.truth)
    objects = [msgspec.to_builtins(o) | room.extras.get(o.id, {}) for o in room.scene.objects]
    return msgspec.json.encode({k: v for k, v in head.items() if v is not None} | {"objects": objects}) + b"\n"


def in_split(rooms: Sequence[LabelledRoom], split: str | None) -> list[LabelledRoom]:
    chosen = [room for room in rooms if split in (None, room.split)]
    if not chosen:
        raise unknown_choice("split", split, sorted({str(room.split) for room in rooms}))
    return chosen


def hold_out(rooms: Sequence[LabelledRoom], share: float, seed: int) -> tuple[list[LabelledRoom], list[LabelledRoom]]:
    """Split rooms into kept and held out, with each physical place on one side."""
    places = list(dict.fromkeys(room.place for room in rooms))
    held = set(random.Random(seed).sample(places, int(share * len(places))))
    return [room for room in rooms if room.place not in held], [room for room in rooms if room.place in held]


def buildings(rooms: Sequence[LabelledRoom]) -> list[list[LabelledRoom]]:
    """The houses, and then each other room as a building of its own."""
    whole = houses(rooms)
    in_houses = {id(room) for house in whole for room in house}
    return whole + [[room] for room in rooms if id(room) not in in_houses]


def houses(rooms: Sequence[LabelledRoom]) -> list[list[LabelledRoom]]:
    """The places whose rooms share a frame. Rescans of one room are told apart by repeating their objects' ids."""
    places = defaultdict(list)
    for room in rooms:
        if room.scene.objects:
            places[room.place].append(room)

    def is_house(parts: list[LabelledRoom]) -> bool:
        ids = [o.id for room in parts for o in room.scene.objects]
        return len(parts) > 1 and len(set(ids)) > 0.95 * len(ids)

    return list(filter(is_house, places.values()))
