"""The commands that prepare data and train."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from roomgraph.cli import options
from roomgraph.cli.console import print_scores
from roomgraph.core.errors import RoomgraphError, needs_extra, unknown_choice
from roomgraph.core.outputs import Kind, Output, matches
from roomgraph.models.card import CARD, NETWORK, WEIGHTS
from roomgraph.models.model import PART_FILES, load_model
from roomgraph.models.room_context import CONTEXT
from roomgraph.research.training.recipe import BUNDLED_FROM_A_BASE, BUNDLED_RECIPE, FINE_TUNING, MODELS, recipe_for

commands = typer.Typer()
Folder = Annotated[Path, Option("-o", "--out", help="The folder to write.", metavar="DIR")]
TextEncoder = Annotated[
    str | None, Option(help="For tbhsu-text: a Hugging Face model; CLIP ViT-B/32 by default.", metavar="NAME")
]

MODEL_CARD = Kind("a model's card", rb'\s*\{.*?"format"\s*:\s*"roomgraph-model"')
PART_OF_A_MODEL = Kind("part of a model", rb"(?!)")  # only the card beside it can tell
MODEL_FILES = {
    CARD: MODEL_CARD,
    "predictions.jsonl": Kind("a file of predictions", rb'\{"id":(?![^\n]*"center")'),
    **dict.fromkeys(
        [NETWORK, WEIGHTS, CONTEXT, *(name for names in PART_FILES.values() for name in names)], PART_OF_A_MODEL
    ),
}
ROOMS = Kind("a converted data set", rb'\{"id":"[^"/]*","place":')
TABLE_FILES = {
    "tables.md": Kind("a report", rb"# The paper's tables"),
    "tables.json": Kind("a report", rb'\{\s*"[\w-]+/[\w-]+": \{\s*"table"'),
}


@commands.command()
def train(
    out: Folder,
    rooms: Annotated[
        list[Path] | None, Argument(help="Rooms JSONL. --bundled needs none.", metavar="ROOMS...", show_default=False)
    ] = None,
    regions: options.Regions = None,
    network: Annotated[str, Option(help=", ".join(MODELS), metavar="NAME")] = "default",
    fine_tune: Annotated[
        bool, Option("--fine-tune", help="Start from the default model, or from --base, and keep what it knows.")
    ] = False,
    base: Annotated[str | None, Option(help="The model to start from.", metavar="NAME|DIR")] = None,
    bundled: Annotated[
        bool, Option("--bundled", help="Train every network of a set, on generated rooms and any that are given.")
    ] = False,
    housekeep: Annotated[
        Path | None, Option(help="With --bundled: Housekeep's table, for the search.", metavar="FILE")
    ] = None,
    seed: int = 0,
    epochs: int | None = None,
    batch: int | None = None,
    learning_rate: float | None = None,
    teachers: Annotated[
        int | None, Option(help="Train this many larger networks first, and distil them.", min=0)
    ] = None,
    validation: Annotated[
        float, Option(help='The share of places to hold out if no room has the split "val".', min=0, max=0.9)
    ] = 0.15,
    text_encoder: TextEncoder = None,
    label_field: options.LabelField = "label",
    split_field: options.SplitField = "split",
    force: options.Force = False,
) -> None:
    """Train a model. After a kill, the same command goes on from its last checkpoint."""
    from roomgraph.research.datasets.labelled import read_rooms

    with needs_extra("train"):
        from roomgraph.research.training import job, whole_set

    if (fine_tune or (bool(base) and not bundled)) + bundled + (network != "default") > 1:
        raise RoomgraphError("choose only one of --fine-tune, --bundled and --network")
    if not rooms and not bundled:
        raise RoomgraphError("name the rooms to learn from; only --bundled can do without")
    rooms, start = rooms or [], load_model(base).folder if base or fine_tune else None
    if start == out.resolve():
        raise RoomgraphError(f"{out}: the output would replace the model that it starts from; choose another folder")
    is_model = matches(out / CARD, MODEL_CARD.signature)
    for name, kind in MODEL_FILES.items():
        Output(out / name, kind, [*rooms, regions], force or (is_model and kind is PART_OF_A_MODEL)).check()
    if bundled:
        recipe = BUNDLED_FROM_A_BASE if start else BUNDLED_RECIPE
    else:
        recipe = FINE_TUNING if start else recipe_for(network)
    recipe = recipe.replace(
        seed=seed, epochs=epochs, least_steps=epochs and 1, batch=batch, learning_rate=learning_rate
    )
    sources = [
        (path.name, read_rooms([path], regions, label_field=label_field, split_field=split_field)) for path in rooms
    ]
    recipe = recipe.replace(teachers=teachers, text_encoder=text_encoder)
    if bundled:
        scores = whole_set.train_set(sources, out, recipe, validation, start, housekeep)
    else:
        scores = job.run(sources, out, recipe, validation, start)
    print(
        f"Wrote {out}. "
        + ("On the validation rooms:" if any(scores.values()) else "No rooms were held out to score it on.")
    )
    print_scores(scores if any(scores.values()) else {})


@commands.command()
def dataset(
    name: Annotated[str, Argument(help="scannet, matterport3d or 3dhsg.")],
    root: Annotated[Path, Argument(help="Your copy of the data set.", exists=True)],
    out: Annotated[Path, Option("-o", "--out", help="The rooms JSONL to write.")],
    splits: Annotated[
        list[Path] | None,
        Option("--splits", help="A list of scans, named train, val or test. Repeat it for each.", metavar="FILE"),
    ] = None,
    paper_splits: Annotated[
        list[Path] | None, Option(help="ScanNet: the same, for the paper's 1013/500 split.", metavar="FILE")
    ] = None,
    label_table: Annotated[Path | None, Option(help="ScanNet: scannetv2-labels.combined.tsv.", metavar="FILE")] = None,
    classes: Annotated[
        Path | None, Option(help="ScanNet: scannet200_constants.py, or its classes as JSON.", metavar="FILE")
    ] = None,
    scans: Annotated[
        Path | None, Option(help="3DHSG: your copy of 3RScan, if it isn't in ROOT.", metavar="DIR")
    ] = None,
    force: options.Force = False,
) -> None:
    """Turn your own copy of a data set into rooms JSONL."""
    from tqdm import tqdm

    from roomgraph.research.datasets.labelled import as_line
    from roomgraph.research.datasets.official import hsg, matterport, scannet

    converters = {
        "scannet": lambda: scannet.from_scannet(root, splits or [], paper_splits or [], label_table, classes),
        "matterport3d": lambda: matterport.from_matterport(root, splits or []),
        "3dhsg": lambda: hsg.from_3dhsg(root, scans or root, splits or []),
    }
    if name.lower() not in converters:
        raise unknown_choice("data set", name, converters)
    if out.suffix.lower() != ".jsonl":  # no file of these data sets is, so none can be overwritten
        raise RoomgraphError(f"{out}: the output is JSONL, so its name must end in .jsonl")
    written = unsplit = 0
    with Output(out, ROOMS, force=force).open() as stream:
        for room, more in tqdm(converters[name.lower()](), unit=" rooms", disable=None, leave=False):
            stream.write(as_line(room, **more))
            written, unsplit = written + 1, unsplit + (room.split is None)
        if not written:
            raise RoomgraphError(f"{root}: none of its rooms' scans were found")
    print(f"Wrote {written:,} rooms to {out}.")
    if unsplit:
        print(f"{unsplit:,} are in no split list; see --splits.")


@commands.command()
def tables(
    data: Annotated[Path, Argument(help="A folder with scannet.jsonl, matterport3d.jsonl and 3dhsg.jsonl.")],
    out: Folder,
    regions: options.Regions = None,
    only: Annotated[
        list[str] | None, Option(help='Run only these, as in "scannet200/*". Can be repeated.', metavar="PATTERN")
    ] = None,
    seeds: Annotated[int, Option(min=1)] = 3,
    epochs: Annotated[int | None, Option(help="Cap the schedule of the paper's networks.", min=1)] = None,
    teachers: Annotated[int | None, Option(help="Cap the number that the default network distils.", min=0)] = None,
    text_encoder: TextEncoder = None,
    jobs: Annotated[int, Option(help="Runs at a time.", min=1)] = 1,
    force: options.Force = False,
) -> None:
    """Rerun the paper's experiments. Finished runs are kept, so it can be stopped and continued."""
    with needs_extra("train"):
        from roomgraph.research.experiments.tables import make_tables

    for name, kind in TABLE_FILES.items():
        Output(out / name, kind, force=force).check()
    print(f"Wrote {make_tables(data, out, regions, only or (), seeds, epochs, text_encoder, jobs, teachers)}.")
