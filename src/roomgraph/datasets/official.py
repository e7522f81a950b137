"""A user's own copies of the paper's data sets, as labelled rooms."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct, structs

from roomgraph import files, knowledge
from roomgraph.datasets.rooms import Answer, LabelledRoom, RegionLabel
from roomgraph.errors import RoomgraphError, blaming
from roomgraph.model.features import aligned_extent
from roomgraph.readers import matterport, rscan, scannet
from roomgraph.readers.frames import vec3
from roomgraph.scene import Id, Scene, SceneObject

Converted = Iterator[tuple[LabelledRoom, dict[str, Any]]]
"""Each room, and its further fields."""

# The NYU40 classes of ScanNet's benchmark.
SCANNET20 = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 24, 28, 33, 34, 36, 39}


def _find(root: Path, pattern: str) -> list[Path]:
    return sorted(root.rglob(pattern)) if root.is_dir() else [root] * root.match(pattern)


def _needed(root: Path, pattern: str, option: str = "") -> list[Path]:
    if not (found := _find(root, pattern)):
        raise RoomgraphError(f"{root}: there is no {pattern} in it" + (f"; name one with {option}" if option else ""))
    return found


def _splits(lists: Iterable[Path]) -> dict[str, str]:
    """Each scan's split. A list's name says which it is: scannetv2_val.txt, scenes_train.txt, test.txt."""
    split_of = {}
    for path in lists:
        with blaming(path):
            names = [name for name in ("train", "val", "test") if name in path.stem.lower()]
            if len(names) != 1:
                raise RoomgraphError("a split list's name must hold one of train, val and test")
            split_of.update(dict.fromkeys(files.read_text(path).split(), names[0]))
    return split_of


def _lists(root: Path, *patterns: str) -> list[Path]:
    return [
        path
        for pattern in patterns
        for split in ("train", "val", "test")
        for path in _find(root, pattern.format(split))
    ]


def from_scannet(
    root: Path, splits: Sequence[Path], paper_splits: Sequence[Path], table: Path | None, classes: Path | None
) -> Converted:
    split_of, paper_split_of = _splits(splits or _lists(root, "scannetv2_{}.txt")), _splits(paper_splits)
    with blaming(table := table or _needed(root, "scannetv2-labels.combined.tsv", "--label-table")[0]):
        rows = list(csv.DictReader(files.read_text(table).splitlines(), delimiter="\t"))
        try:
            known = {
                r["raw_category"]: (int(r["id"]), int(r["nyu40id"] or 0), r["nyu40class"], r["category"]) for r in rows
            }
        except (KeyError, TypeError, ValueError):
            raise RoomgraphError("not ScanNet's label table") from None
    classes = classes or next(iter(_find(root, "scannet200_constants.py")), None)
    large = _scannet200(classes) if classes else {}
    for folder in dict.fromkeys(path.parent for path in _needed(root, "*.aggregation.json")):
        with blaming(folder):
            scene = scannet.read_scan(folder)
        extras: dict[Id, dict[str, Any]] = {}
        for o in scene.objects:
            number, nyu40, coarse, _ = known.get(o.label, (0, 0, None, None))
            fields = {
                "nyu40": coarse,
                "scannet20": coarse if nyu40 in SCANNET20 else None,
                "scannet200": large.get(number),
            }
            extras[o.id] = {name: value for name, value in fields.items() if value}
        name = str(scene.id)
        room = LabelledRoom(
            scene,
            Answer(scannet.settings(folder, name).get("sceneType")),
            name.split("_")[0],
            split_of.get(name),
            extras,
        )
        yield room, {"paper_split": paper_split_of.get(name)}


class _Class(Struct):
    id: int
    name: str


def _scannet200(path: Path) -> dict[int, str]:
    """From ScanNet's scannet200_constants.py (read, never run), or from JSON: {"scannet200": [{"id", "name"}]}."""
    with blaming(path):
        text = files.read_text(path)
        if path.suffix == ".json":
            return {
                c.id: c.name
                for c in files.convert(files.parse_json(text), dict[str, list[_Class]]).get("scannet200", [])
            }
        numbers, names = (
            re.search(rf"{name}\s*=\s*[(\[](.*?)[)\]]", text, re.S)
            for name in ("VALID_CLASS_IDS_200", "CLASS_LABELS_200")
        )
        if not numbers or not names:
            raise RoomgraphError("it has no VALID_CLASS_IDS_200 and CLASS_LABELS_200")
        return dict(
            zip(map(int, re.findall(r"\d+", numbers[1])), re.findall(r"['\"](.+?)['\"]", names[1]), strict=False)
        )


def from_matterport(root: Path, splits: Sequence[Path]) -> Converted:
    split_of = _splits(splits or _lists(root, "scenes_{}.txt"))
    types = {row[0]: row[1] for row in knowledge.table("matterport_rooms.txt")}
    for path in _needed(root, "*.house"):
        with blaming(path):
            house = matterport.parse(files.read_text(path))
        extras: dict[Id, dict[str, Any]] = {
            o.id: {"mpcat40": c} for o, c in zip(house.objects, house.mpcat40, strict=True) if c
        }
        for mark, code in zip(house.rooms, house.codes, strict=True):
            inside = zip(house.objects, house.extents, strict=True)
            objects = (
                SceneObject(o.id, o.label or "void", o.center, extent) for o, extent in inside if o.room == mark.id
            )
            scene = Scene(id=f"{path.stem}_{mark.id}", objects=tuple(objects))
            yield (
                LabelledRoom(scene, Answer(types.get(code)), path.stem, split_of.get(path.stem), extras),
                {"floor": mark.floor},
            )


class _Region(Struct):
    region_specific_aff: str
    contents: list[int | str | tuple[int | str, str]]


class _Room(Struct):
    scanID: str
    roomtype: str
    regions: dict[str, _Region]
    objects: dict[str, dict[str, Any]]


class _Rescan(Struct):
    reference: str
    transform: list[float] = []


class _Place(Struct):
    reference: str
    scans: list[_Rescan] = []


def from_3dhsg(root: Path, scans: Path, splits: Sequence[Path]) -> Converted:
    """Rooms whose 3RScan folder is absent are left out. Positions are in the frame of each room's reference scan."""
    labels = root if root.is_file() else _needed(root, "3DHSG.json")[0]
    split_of = _splits(splits or _lists(labels.parent, "{}.txt"))
    with blaming(labels):
        rooms = files.convert(files.read_json(labels), dict[str, _Room])
    with blaming(index := _needed(scans, "3RScan.json", "--scans")[0]):
        places = files.convert(files.read_json(index), list[_Place])
    rescans = {scan.reference: (place.reference, scan.transform) for place in places for scan in place.scans}
    folders = {path.parent.name: path.parent for path in _needed(scans, "semseg.v2.json", "--scans")}
    for room in rooms.values():
        if room.scanID not in folders:
            continue
        place, transform = rescans.get(room.scanID, (room.scanID, []))
        with blaming(folders[room.scanID]):
            scene = rscan.read_scan(
                folders[room.scanID], np.reshape(transform, (4, 4)).T if len(transform) == 16 else np.eye(4)
            )
        objects = {str(o.id): _axis_aligned(o) for o in scene.objects if str(o.id) in room.objects}
        regions = []
        for region in room.regions.values():
            ids = (str(member[0] if isinstance(member, tuple) else member) for member in region.contents)
            if members := tuple(objects[id].id for id in ids if id in objects):
                regions.append(RegionLabel(region.region_specific_aff, members))
        extras = {o.id: {"attributes": a} for id, o in objects.items() if (a := room.objects[id].get("attributes"))}
        scene = Scene(id=room.scanID, objects=tuple(objects.values()))
        yield LabelledRoom(scene, Answer(room.roomtype, tuple(regions)), place, split_of.get(room.scanID), extras), {}


def _axis_aligned(o: SceneObject) -> SceneObject:
    if not o.size or not o.yaw:
        return o
    return structs.replace(
        o, size=vec3([*aligned_extent(np.array([o.size]), np.array([o.yaw]))[0], o.size[2]]), yaw=None
    )
