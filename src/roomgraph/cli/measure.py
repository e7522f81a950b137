"""The commands that score and time."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from roomgraph.cli import options
from roomgraph.cli.console import complain, print_json, print_scores
from roomgraph.core.errors import RoomgraphError
from roomgraph.models.model import load_model

commands = typer.Typer()


@commands.command("eval")
def evaluate(
    rooms: options.Rooms,
    regions: options.Regions = None,
    split: Annotated[str | None, Option(help="Score only the rooms of this split.", metavar="NAME")] = None,
    model: options.Model = None,
    predictions: Annotated[
        Path | None, Option(help="Score this JSONL of id, room_type and regions, not a model.", metavar="FILE")
    ] = None,
    buildings: Annotated[bool, Option("--buildings", help="Score finding the rooms of whole houses.")] = False,
    walks: Annotated[bool, Option("--walks", help="Score the mapper on simulated walks through houses.")] = False,
    seed: Annotated[int, Option(help="For --walks.", min=0)] = 0,
    frames: Annotated[bool, Option("--frames", help="Score refusing scenes that are not in metres with z up.")] = False,
    search: Annotated[bool, Option("--search", help="Score finding things that were taken out.")] = False,
    sentences: Annotated[
        Path | None, Option(help="Score `find` on this JSONL of scan, target and text.", metavar="FILE")
    ] = None,
    detected: Annotated[
        Path | None, Option(help="With --sentences: the same rooms as a detector saw them.", metavar="FILE")
    ] = None,
    requests: Annotated[bool, Option("--requests", help="Score `find` on household requests, in houses.")] = False,
    holders: Annotated[bool, Option("--holders", help="Score what holds what, against `parents`.")] = False,
    endpoint: Annotated[
        str | None, Option(help="Score a language model at this OpenAI-compatible URL.", metavar="URL")
    ] = None,
    llm: Annotated[str | None, Option(help="The language model's name there.", metavar="NAME")] = None,
    limit: Annotated[
        int | None, Option(help="Score only this many rooms, or search queries, evenly spread.", min=1)
    ] = None,
    timeout: options.Timeout = 120,
    max_tokens: options.MaxTokens = None,
    label_field: options.LabelField = "label",
    split_field: options.SplitField = "split",
    as_json: options.Json = False,
) -> None:
    """Score a model, a language model or a file of predictions."""
    from roomgraph.query.chat import Endpoint
    from roomgraph.research.datasets.labelled import in_split, read_rooms
    from roomgraph.research.evaluation import hidden_things as search_benchmark
    from roomgraph.research.evaluation import language_model, metrics, predictors
    from roomgraph.research.evaluation import room_finding as building_benchmark
    from roomgraph.research.evaluation import sentences as reading
    from roomgraph.research.evaluation.frames import score_frames
    from roomgraph.research.evaluation.walks import score_walks

    def some(items: list[Any]) -> list[Any]:
        return items[:: max(len(items) // limit, 1)][:limit] if limit else items

    chat = Endpoint(endpoint, llm, timeout, max_tokens) if endpoint or llm else None
    modes = bool(predictions) + buildings + walks + frames + bool(sentences) + requests + holders + bool(search or chat)
    if modes > 1 or (predictions and model) or (detected and not sentences):
        raise RoomgraphError(
            "score one thing at a time; --predictions goes with no other option, and --detected only with --sentences"
        )
    chosen = in_split(read_rooms(rooms, regions, label_field=label_field, split_field=split_field), split)
    if not split and not predictions and any(room.split == "train" for room in chosen):
        complain("training rooms are among these, so the scores may flatter; --split val leaves them out")
    network = load_model(model)
    if buildings:
        scores = building_benchmark.evaluate_buildings(chosen, network)
    elif walks:
        scores = score_walks(chosen, network, seed)
    elif sentences:
        seen = read_rooms([detected]) if detected else []
        scores = reading.score_sentences(some(reading.read_sentences(sentences, split)), chosen, seen, network)
    elif requests:
        scores = reading.score_requests(chosen, network)
    elif holders:
        scores = {"with sizes": reading.score_holders(chosen, network)}
        scores["with centres only"] = reading.score_holders(chosen, network, sizes=False)
    elif frames:
        scores = score_frames(chosen, network)
    elif search:
        searchers = search_benchmark.searchers(network) | dict(language_model.searchers(chat) if chat else {})
        scores = search_benchmark.score_search(some(list(search_benchmark.hunts(chosen, network))), searchers)
    elif not (chosen := some([room for room in chosen if room.truth.room_type or room.truth.regions])):
        raise RoomgraphError(f"{rooms[0]}: no room has a `room_type` or `regions` to score against; see --regions")
    elif predictions or chat:
        scores = metrics.evaluate(
            language_model.from_chat(chat, network.vocabulary)
            if chat
            else predictors.from_file(Path(predictions or "")),
            chosen,
        )
    else:
        scores = metrics.evaluate_network(network.room_network, chosen)
    print_json(scores) if as_json else print_scores(scores)


@commands.command()
def benchmark(
    only: Annotated[
        list[str] | None,
        Option(
            help="room, ply, batch, building, crowded, readers, graphs, mapper, frames or training. Can be repeated.",
            metavar="WORD",
        ),
    ] = None,
    quick: Annotated[bool, Option("--quick", help="Use inputs a hundredth of the size.")] = False,
    data: Annotated[
        Path | None, Option(help="A folder with scannet.jsonl, for real rooms and for timing training.", metavar="DIR")
    ] = None,
) -> None:
    """Time each feature beside its baseline, and print a Markdown table."""
    from roomgraph.research.benchmark import table

    for line in table(only or (), quick, data):
        print(line, flush=True)
