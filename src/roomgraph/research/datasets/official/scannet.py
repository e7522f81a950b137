"""ScanNet, with its 20 and 200 classes."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError, blaming
from roomgraph.core.scene import Id
from roomgraph.readers.formats import scannet
from roomgraph.research.datasets.labelled import Answer, LabelledRoom
from roomgraph.research.datasets.official import Converted, find, needed, read_splits, split_lists

# The NYU40 classes of ScanNet's benchmark.
SCANNET20 = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 24, 28, 33, 34, 36, 39}


def from_scannet(
    root: Path, splits: Sequence[Path], paper_splits: Sequence[Path], table: Path | None, classes: Path | None
) -> Converted:
    split_of, paper_split_of = read_splits(splits or split_lists(root, "scannetv2_{}.txt")), read_splits(paper_splits)
    with blaming(table := table or needed(root, "scannetv2-labels.combined.tsv", "`label_table=`")[0]):
        rows = list(csv.DictReader(files.read_text(table).splitlines(), delimiter="\t"))
        try:
            known = {
                r["raw_category"]: (int(r["id"]), int(r["nyu40id"] or 0), r["nyu40class"], r["category"]) for r in rows
            }
        except (KeyError, TypeError, ValueError):
            raise RoomgraphError("not ScanNet's label table") from None
    classes = classes or next(iter(find(root, "scannet200_constants.py")), None)
    large = _scannet200(classes) if classes else {}
    for folder in dict.fromkeys(path.parent for path in needed(root, "*.aggregation.json")):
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
