"""Running the experiments, and keeping each finished run."""

import multiprocessing
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

import torch
from tqdm import tqdm

from roomgraph.core import files
from roomgraph.core.errors import unknown_choice
from roomgraph.models.model import bundled_set
from roomgraph.research.evaluation.metrics import evaluate, evaluate_network
from roomgraph.research.experiments.protocol import EXPERIMENTS, Experiment, splits
from roomgraph.research.experiments.report import write_report
from roomgraph.research.training.loop import fingerprint
from roomgraph.research.training.paper.baselines import fit_baseline
from roomgraph.research.training.recipe import BASELINES, PAPER_NETWORKS, Recipe
from roomgraph.research.training.room_network.train import train_network


class Run(NamedTuple):
    experiment: Experiment
    recipe: Recipe
    data: Path
    regions: Path | None
    out: Path

    def __call__(self) -> None:
        train, validation, test, note = splits(self.experiment.benchmark, self.data, self.regions)
        path = self.out / "runs" / self.experiment.name / f"seed-{self.recipe.seed}.json"
        identity = fingerprint(train, test, self.recipe)
        if path.exists() and files.read_json(path)["fingerprint"] == identity:
            return
        start, vocabulary = time.monotonic(), bundled_set("open").vocabulary
        if self.recipe.network in BASELINES:
            classes = {room.truth.room_type for room in train if room.truth.room_type}
            scores = evaluate(fit_baseline(train, self.recipe, vocabulary), test, classes)
        else:
            trained = train_network(train, validation, self.recipe, vocabulary, path.parent)
            scores = evaluate_network(trained.room_network(), test)
        record: dict[str, Any] = {"fingerprint": identity, "recipe": self.recipe, "note": note}
        files.write_json(path, record | {"seconds": round(time.monotonic() - start), "scores": scores})


def make_tables(
    data: Path,
    out: Path,
    regions: Path | None = None,
    only: Sequence[str] = (),
    seeds: int = 3,
    epochs: int | None = None,
    text_encoder: str | None = None,
    jobs: int = 1,
    teachers: int | None = None,
) -> Path:
    """Run what is still missing among the experiments that match `only`, then report on every run in `out`.

    `epochs` caps the schedule of the paper's networks, and `teachers` the number that the default network distils.
    """
    chosen = [e for e in EXPERIMENTS if any(fnmatch(e.name, pattern) for pattern in only or ["*"])]
    if not chosen:
        raise unknown_choice("experiment", " ".join(only), (e.name for e in EXPERIMENTS))
    runs = []
    for seed in range(seeds):
        for experiment in chosen:
            recipe = experiment.recipe().replace(seed=seed)
            if epochs and recipe.network in PAPER_NETWORKS:
                recipe = recipe.replace(epochs=min(epochs, recipe.epochs))
            if teachers is not None:
                recipe = recipe.replace(teachers=min(teachers, recipe.teachers))
            if recipe.network == "tbhsu-text":
                recipe = recipe.replace(text_encoder=text_encoder)
            runs.append(Run(experiment, recipe, data, regions, out))
    if jobs == 1:
        for run in tqdm(runs, "runs", disable=None):
            run()
    else:
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), torch.set_num_threads, (1,)) as pool:
            list(tqdm(pool.map(Run.__call__, runs), "runs", len(runs), disable=None))
    return write_report(out)
