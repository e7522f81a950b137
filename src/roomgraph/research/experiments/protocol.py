"""The paper's experiments: which models run on which rooms, with which split."""

import random
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from roomgraph.core.classes import standard_types
from roomgraph.core.errors import RoomgraphError
from roomgraph.research.datasets.labelled import LabelledRoom, read_rooms
from roomgraph.research.training.recipe import Recipe, recipe_for

STAND_IN_ROOMS = 500

# Chosen by cross-validation on training rooms. Where the test rooms are rescans of training rooms, it pays to remember.
FOR_NEW_PLACES = Recipe(epochs=60, batch=96, dropout=0.3, weight_decay=0.5, other_scanners=False, teachers=2)
FOR_RESCANS = FOR_NEW_PLACES.replace(epochs=100, dropout=0.1, label_noise=0.1, width=96, layers=2)


class Benchmark(NamedTuple):
    title: str
    file: str
    label_field: str = "label"
    split_field: str = "split"


BENCHMARKS = {
    "3dhsg": Benchmark("3DHSG", "3dhsg.jsonl"),
    "matterport3d": Benchmark("Matterport3D", "matterport3d.jsonl", "mpcat40"),
    "scannet20": Benchmark("ScanNet20, paper's split", "scannet.jsonl", "scannet20", "paper_split"),
    "scannet200": Benchmark("ScanNet200, paper's split", "scannet.jsonl", "scannet200", "paper_split"),
    "scannet20-official": Benchmark("ScanNet20, official split", "scannet.jsonl", "scannet20"),
    "scannet200-official": Benchmark("ScanNet200, official split", "scannet.jsonl", "scannet200"),
}


class Experiment(NamedTuple):
    table: int
    benchmark: str
    network: str
    published: tuple[float, ...] = ()
    """Room accuracy; in Tables 1 and 4 also room mIoU, region accuracy and region mIoU."""

    @property
    def name(self) -> str:
        return f"{self.benchmark}/{self.network}"

    def recipe(self) -> Recipe:
        """With the paper's schedule."""
        if self.network == "default":
            if self.benchmark == "3dhsg":  # its boxes are looser than those of the rooms that may stand in
                return FOR_NEW_PLACES.replace(other_scanners=True, dropout=0.1)
            return FOR_RESCANS if BENCHMARKS[self.benchmark].split_field == "paper_split" else FOR_NEW_PLACES
        slow = self.benchmark.split("-")[0] == "scannet20"
        epochs = 30 if self.benchmark == "matterport3d" else 500
        return recipe_for(self.network).replace(epochs=epochs, learning_rate=1e-4 if slow else None)


EXPERIMENTS = [
    Experiment(1, "3dhsg", "forest-tfidf", (83.3, 58.3, 62.26, 50.38)),
    Experiment(1, "3dhsg", "forest-neighbor-vote", (83.3, 58.3, 62.62, 50.48)),
    Experiment(1, "3dhsg", "mlp", (29.17, 3.24, 44.56, 25.74)),
    Experiment(1, "3dhsg", "cnn", (86.11, 68.58, 83.91, 72.35)),
    Experiment(1, "3dhsg", "resnet", (87.5, 72.02, 85.02, 73.24)),
    Experiment(1, "3dhsg", "tbhsu-no-position", (90.28, 73.74, 84.95, 74.87)),
    Experiment(1, "3dhsg", "tbhsu", (91.67, 74.6, 87.27, 78.55)),
    Experiment(1, "3dhsg", "default"),
    Experiment(2, "matterport3d", "histogram"),
    Experiment(2, "matterport3d", "tbhsu", (62.19,)),
    Experiment(2, "matterport3d", "default"),
    Experiment(2, "scannet20", "histogram", (85.0,)),
    Experiment(2, "scannet20", "tbhsu-no-position", (86.0,)),
    Experiment(2, "scannet20", "tbhsu", (86.8,)),
    Experiment(2, "scannet20", "default"),
    Experiment(2, "scannet200", "histogram"),
    Experiment(2, "scannet200", "tbhsu-no-position", (88.6,)),
    Experiment(2, "scannet200", "tbhsu", (89.6,)),
    Experiment(2, "scannet200", "default"),
    *(
        Experiment(2, benchmark, network)
        for benchmark in ("scannet20-official", "scannet200-official")
        for network in ("histogram", "tbhsu", "default")
    ),
    Experiment(4, "3dhsg", "tbhsu-text", (91.67, 79.63, 83.86, 76.45)),
]


class Splits(NamedTuple):
    train: list[LabelledRoom]
    validation: list[LabelledRoom]
    test: list[LabelledRoom]
    note: str = ""


@cache
def splits(name: str, folder: Path, regions: Path | None) -> Splits:
    _, file, label_field, split_field = BENCHMARKS[name]
    rooms = read_rooms([folder / file], label_field=label_field, split_field=split_field)
    if name == "matterport3d":
        rooms = [room for room in rooms if len(room.scene.objects) >= 3]
    train, validation, test = ([room for room in rooms if room.split == s] for s in ("train", "val", "test"))
    if not test:  # ScanNet's test labels are not public, so its validation rooms serve, and nothing is chosen on them
        validation, test = [], validation
    if train and test:
        return Splits(train, validation, test)
    if name != "3dhsg" or not test or not regions:
        raise RoomgraphError(f"{folder / file} lacks training or test rooms; for 3DHSG, `regions=` gives stand-ins")
    labelled = list(_stand_ins(folder, regions))
    train = random.Random(0).sample(labelled, min(STAND_IN_ROOMS, len(labelled)))
    note = (
        f"3DHSG's training rooms were not given, so the models trained on {len(train)} rooms of other data sets, with "
        f"the regions of {regions.name}, and were tested on {len(test)} rooms of 3DHSG. "
        "That is not the paper's protocol."
    )
    return Splits(train, [], test, note)


def _stand_ins(folder: Path, regions: Path) -> Iterator[LabelledRoom]:
    for room in read_rooms(sorted(folder.glob("*.jsonl")), regions):
        if room.split == "train" and room.truth.regions:
            types = standard_types(room.truth.room_type or "")
            yield structs.replace(room, truth=structs.replace(room.truth, room_type=types[0] if types else None))
