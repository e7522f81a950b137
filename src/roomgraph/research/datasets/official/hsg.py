"""3DHSG's labels, joined to 3RScan's geometry."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct, structs

from roomgraph.core import files
from roomgraph.core.errors import blaming
from roomgraph.core.scene import SceneData, SceneObject
from roomgraph.geometry.boxes import aligned_extent
from roomgraph.geometry.frames import vec3
from roomgraph.readers.formats import rscan
from roomgraph.research.datasets.labelled import Answer, LabelledRoom, RegionLabel
from roomgraph.research.datasets.official import Converted, needed, read_splits, split_lists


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
    labels = root if root.is_file() else needed(root, "3DHSG.json")[0]
    split_of = read_splits(splits or split_lists(labels.parent, "{}.txt"))
    with blaming(labels):
        rooms = files.convert(files.read_json(labels), dict[str, _Room])
    with blaming(index := needed(scans, "3RScan.json", "`scans=`")[0]):
        places = files.convert(files.read_json(index), list[_Place])
    rescans = {scan.reference: (place.reference, scan.transform) for place in places for scan in place.scans}
    folders = {path.parent.name: path.parent for path in needed(scans, "semseg.v2.json", "`scans=`")}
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
        scene = SceneData(id=room.scanID, objects=tuple(objects.values()))
        yield LabelledRoom(scene, Answer(room.roomtype, tuple(regions)), place, split_of.get(room.scanID), extras), {}


def _axis_aligned(o: SceneObject) -> SceneObject:
    if not o.size or not o.yaw:
        return o
    return structs.replace(
        o, size=vec3([*aligned_extent(np.array([o.size]), np.array([o.yaw]))[0], o.size[2]]), yaw=None
    )
