"""The finished runs as Markdown, JSON and pictures."""

import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from roomgraph.core import files
from roomgraph.research.experiments.protocol import BENCHMARKS, EXPERIMENTS, Experiment
from roomgraph.research.training.recipe import BASELINES

METRICS = {
    "room_accuracy": "room accuracy",
    "room_miou": "room mIoU",
    "region_accuracy": "region accuracy",
    "region_miou": "region mIoU",
}
TITLES = {1: "Rooms and regions on 3DHSG", 2: "Room accuracy", 4: "A pretrained text encoder"}
Record = dict[str, Any]


def write_report(out: Path) -> Path:
    runs = {e: [files.read_json(p) for p in sorted((out / "runs" / e.name).glob("seed-*.json"))] for e in EXPERIMENTS}
    results = {experiment: _summary(experiment, records) for experiment, records in runs.items() if records}
    lines = ["# The paper's tables", "", "Percent: mean ± standard deviation over seeds, and (published).", ""]
    for table, title in TITLES.items():
        shown = {e: result for e, result in results.items() if e.table == table}
        keys = list(METRICS)[: 1 if table == 2 else 4]
        lines += [f"## Table {table}: {title}", "", *sorted({r["note"] + "\n" for r in shown.values() if r["note"]})]
        lines += _table(
            ["benchmark", "model", "epochs", "seeds", *(METRICS[key] for key in keys)],
            [
                [BENCHMARKS[e.benchmark].title, r["model"], r["epochs"] or "", r["seeds"], *(_cell(r[k]) for k in keys)]
                for e, r in shown.items()
            ],
        )
    for name, benchmark in BENCHMARKS.items():
        for task in ("room", "region"):
            shown = {e: result for e, result in results.items() if e.benchmark == name and result[f"{task}_iou"]}
            if not shown:
                continue
            ious = [result[f"{task}_iou"] for result in shown.values()]
            lines += [f"## IoU by {task} class: {benchmark.title}", ""]
            rows = [[label, *(iou.get(label, "") for iou in ious)] for label in ious[0]]
            lines += _table(["class", *(e.network for e in shown)], rows)
            for experiment in shown:
                picture = f"confusion/{name}-{experiment.network}-{task}.png"
                cells = [cell for record in runs[experiment] for cell in record["scores"][f"{task}_confusion"]]
                _draw_confusion(cells, experiment.name, out / picture)
                lines.append(f"- [Confusion matrix of {experiment.network}]({picture})")
            lines.append("")
    files.write_json(out / "tables.json", {experiment.name: result for experiment, result in results.items()})
    files.write(out / "tables.md", "\n".join(lines))
    return out / "tables.md"


def _summary(experiment: Experiment, records: list[Record]) -> Record:
    recipe, scores = records[0]["recipe"], [record["scores"] for record in records]
    # Seeds left over from another schedule don't belong in the same mean.
    scores = [s for s, r in zip(scores, records, strict=True) if r["recipe"] | {"seed": 0} == recipe | {"seed": 0}]
    encoder = f" ({recipe['text_encoder'].split('/')[-1]})" if experiment.network == "tbhsu-text" else ""
    summary = {"table": experiment.table, "model": experiment.network + encoder, "seeds": len(scores)}
    summary |= {"epochs": None if experiment.network in BASELINES else recipe["epochs"], "note": records[0]["note"]}
    published = dict(zip(METRICS, experiment.published, strict=False))
    for key in (*METRICS, "pair_f1", "region_f1"):
        values = [s[key] for s in scores if s[key] is not None]
        summary[key] = {
            "mean": round(statistics.mean(values), 2) if values else None,
            "spread": round(statistics.stdev(values), 2) if len(values) > 1 else None,
            "published": published.get(key),
        }
    for key in ("room_iou", "region_iou"):
        summary[key] = {name: round(statistics.mean(s[key][name] for s in scores), 1) for name in scores[0][key]}
    return summary


def _cell(figure: Record) -> str:
    forms = {"mean": "{:.1f}", "spread": "± {:.1f}", "published": "({:g})"}
    return " ".join(form.format(figure[key]) for key, form in forms.items() if figure[key] is not None)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    return [*("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows)), ""]


def _draw_confusion(cells: list[list[Any]], title: str, path: Path) -> None:
    names = sorted({str(name) for cell in cells for name in cell[:2]})
    counts = np.zeros((len(names), len(names)))
    for true, predicted, count in cells:
        counts[names.index(true), names.index(str(predicted))] += count
    figure = Figure((9, 8), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(counts / np.maximum(counts.sum(1, keepdims=True), 1), cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(names)), names, rotation=90, parse_math=False)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set(title=title, xlabel="predicted", ylabel="true")
    figure.colorbar(image, label="share of the true class", shrink=0.7)
    with files.replacing(path) as stream:
        figure.savefig(stream, format="png", dpi=90)
