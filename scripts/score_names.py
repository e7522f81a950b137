"""The figures of docs/names.md: python scripts/score_names.py DATA [--encoder]

DATA holds tables/asset_names.tsv, buildings/buildings.jsonl, rooms/ and labels/regions.jsonl. --encoder also tries a
multilingual sentence encoder on the words that the table lacks, and needs the `train` extra.
"""

import csv
import json
import sys
from collections import defaultdict
from pathlib import Path

from msgspec import structs

import roomgraph
from roomgraph.core.classes import room_types
from roomgraph.research.datasets.labelled import read_rooms
from roomgraph.research.evaluation.metrics import evaluate
from roomgraph.research.evaluation.predictors import from_network
from roomgraph.vocabulary import english
from roomgraph.vocabulary.labels import normalize
from roomgraph.vocabulary.languages import folded_words, thing_languages
from roomgraph.vocabulary.things import aliases, all_things, forms, thing_named

NAMES, DATA, MODEL = Path(__file__).parents[1] / "tests" / "names", Path(sys.argv[1]), roomgraph.load_model()


def rows(path):
    return list(csv.reader(path.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def read(label):
    reading = MODEL.vocabulary.read(label)
    return reading.thing.names[0] if reading.thing else "unknown" if reading.kind == "object" else reading.kind


def is_right(found, answers):
    return any(found == (answer if answer == "unknown" else read(answer)) for answer in answers.split("|"))


def report(title, pairs):
    right, wrong = (
        sum(is_right(read(label), answers) for label, answers in pairs),
        sum(read(label) != "unknown" and not is_right(read(label), answers) for label, answers in pairs),
    )
    print(f"{title}: {right / len(pairs):.1%} right and {wrong / len(pairs):.1%} another thing, of {len(pairs)}")


def buildings():
    """Each furnished room that has a type, with its objects given and its name hidden."""
    for field in ("label", "thing"):
        right = []
        for line in (DATA / "buildings" / "buildings.jsonl").read_text("utf-8").splitlines():
            house = json.loads(line)
            numbers = {room["id"]: n for n, room in enumerate(house["true_rooms"])}
            objects = [o | {"label": o[field], "room": numbers.get(o.get("true_room"))} for o in house["objects"]]
            graph = roomgraph.build({"objects": objects}, up="z", units="m")
            furnished = {o.get("true_room") for o in house["objects"] if read(o["thing"]) not in NOT_FURNITURE}
            for room in house["true_rooms"]:
                if room["type"] and room["id"] in furnished:
                    right.append(graph.room(numbers[room["id"]]).type in room["type"].split("|"))
        print(f"room types from each object's `{field}`: {sum(right) / len(right):.1%} of {len(right)}")


NOT_FURNITURE = ("wall", "floor", "ceiling", "door", "window", "unknown")


def synonyms():
    paths = [DATA / "rooms" / f"{name}.jsonl" for name in ("3rscan", "hm3d", "ithor", "matterport3d", "scannet")]
    rooms = read_rooms(paths, DATA / "labels" / "regions.jsonl")
    validation = [room for room in rooms if room.split == "val" and room.truth.regions]
    trained = {normalize(o.label) for room in rooms if room.split == "train" for o in room.scene.objects}
    unseen = {label: other for label, _, other in rows(NAMES / "synonyms.tsv") if normalize(other) not in trained}
    score_swapped("no synonyms", validation, {})
    score_swapped("in no training room", validation, unseen)
    for synonym in unseen.values():
        forget(synonym)
    score_swapped("and taken out of the tables of synonyms", validation, unseen)


def forget(synonym):
    for form in forms(normalize(synonym)):
        aliases().pop(form, None)
        if form not in all_things():
            english._names().pop(form.replace(" ", ""), None)
            english._names().pop("=" + form.replace(" ", ""), None)
    thing_named.cache_clear()
    MODEL.vocabulary.read.cache_clear()
    MODEL.vocabulary._read_words.cache_clear()


def score_swapped(title, rooms, swaps):
    swapped, changed, count = [], 0, 0
    for room in rooms:
        objects = [structs.replace(o, label=swaps.get(normalize(o.label), o.label)) for o in room.scene.objects]
        changed += sum(new != old for new, old in zip(objects, room.scene.objects, strict=True))
        count += len(objects)
        swapped.append(structs.replace(room, scene=structs.replace(room.scene, objects=tuple(objects))))
    scores = evaluate(from_network(MODEL.room_network), swapped, room_types())
    figures = f"rooms {scores['room_accuracy']}, regions {scores['region_accuracy']}"
    print(f"{title}: {len(swaps)} synonyms on {changed / count:.0%} of objects: {figures}")


def encoder(words):
    from roomgraph.research.training.paper.text_encoder import TextEncoder

    lacking = [row[1:] for row in words if not thing_languages()[row[0]].whole(folded_words(row[1]))]
    report("words that the table lacks, by their parts", lacking)
    encode, names = TextEncoder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"), list(all_things())
    nearest = (encode([label for label, _ in lacking]) @ encode(names).T).argmax(1)
    right = [is_right(read(names[row]), answers) for row, (_, answers) in zip(nearest, lacking, strict=True)]
    unread = [was for was, (label, _) in zip(right, lacking, strict=True) if read(label) == "unknown"]
    print(f"  by the encoder's nearest thing: {sum(right) / len(right):.1%}; {sum(unread)} of the {len(unread)} unread")


report("real asset names", rows(DATA / "tables" / "asset_names.tsv")[1::2])
report("written asset names", rows(NAMES / "assets.tsv")[1::2])
by_language = defaultdict(list)
for language, *pair in rows(NAMES / "words.tsv")[1::2]:
    by_language[language].append(pair)
for language, pairs in by_language.items():
    report(language, pairs)
buildings()
if "--encoder" in sys.argv:
    encoder(rows(NAMES / "words.tsv"))
synonyms()  # last, since it changes the tables
