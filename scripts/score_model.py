"""The model card's figures that `roomgraph eval` doesn't give: python scripts/score_model.py DATA [PART...]

DATA holds rooms/, labels/regions.jsonl and search/housekeep.csv. The parts are labels, fine-tuning and unseen-things;
the last two train, and take some minutes.
"""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from roomgraph import load_model
from roomgraph.core.classes import room_types
from roomgraph.models.search import SearchModel
from roomgraph.query.guesses import Guesser
from roomgraph.research.datasets.labelled import Answer, RegionLabel, in_split, read_rooms
from roomgraph.research.datasets.own_tables import roomplan_class
from roomgraph.research.evaluation.hidden_things import hunts, score_search
from roomgraph.research.evaluation.metrics import evaluate
from roomgraph.research.evaluation.predictors import from_network
from roomgraph.vocabulary.labels import kind_of, normalize
from roomgraph.vocabulary.things import all_things, forms, thing_named
from roomgraph.vocabulary.vocabulary import Vocabulary

data, parts = Path(sys.argv[1]), sys.argv[2:] or ["labels"]
names = ["3rscan", "hm3d", "ithor", "matterport3d", "procthor", "scannet", "virtualhome"]
sources = [read_rooms([data / "rooms" / f"{name}.jsonl"], data / "labels" / "regions.jsonl") for name in names]
train = [in_split(rooms, "train") for rooms in sources]
validation = [room for rooms in sources for room in rooms if room.split == "val" and room.truth.regions]
model = load_model()


def report(title, rooms, predictor=None):
    scores = evaluate(predictor or from_network(model.room_network), rooms, room_types())
    keys = ("rooms", "room_accuracy", "region_accuracy", "pair_f1", "room_ece", "region_ece")
    print(f"{title}: " + ", ".join(f"{key} {scores[key]}" for key in keys), flush=True)


def relabelled(room, rename):
    """`rename` gives an object's new label, or None to take the object out."""
    named = ((o, rename(o.label)) for o in room.scene.objects)
    objects = tuple(structs.replace(o, label=label) for o, label in named if label is not None)
    left = {o.id for o in objects}
    regions = tuple(RegionLabel(r.affordance, tuple(id for id in r.objects if id in left)) for r in room.truth.regions)
    return structs.replace(
        room, scene=structs.replace(room.scene, objects=objects), truth=Answer(room.truth.room_type, regions)
    )


def labels():
    seen = {normalize(o.label) for rooms in train for room in rooms for o in room.scene.objects} | set(all_things())
    rng = random.Random(0)

    def typo(label):
        text = normalize(label)
        for _ in range(20 if kind_of(label) == "object" and len(text) > 2 else 0):
            i, letter = rng.randrange(1, len(text) - 1), rng.choice("abcdefghijklmnopqrstuvwxyz")
            slips = [text[i + 1 :], text[i] + text[i:], letter + text[i + 1 :], text[i + 1] + text[i] + text[i + 2 :]]
            if (slip := text[:i] + rng.choice(slips)) not in seen:
                return slip
        return label

    report("as labelled", validation)
    report("a typo in every label", [relabelled(room, typo) for room in validation])
    reduced = (relabelled(room, roomplan_class) for room in validation)
    report("RoomPlan's classes only", [room for room in reduced if room.scene.objects])


def fine_tuning():
    from roomgraph.research.training.recipe import FINE_TUNING
    from roomgraph.research.training.room_network.fine_tune import fine_tune, open_trained

    def members(room, things):
        return tuple(o.id for o in room.scene.objects if (t := thing_named(o.label)) and t.names[0] in things)

    def ruled(room, things, affordance):
        moved = members(room, things)
        rest = (RegionLabel(r.affordance, tuple(id for id in r.objects if id not in moved)) for r in room.truth.regions)
        regions = (*(r for r in rest if r.objects), *(RegionLabel(affordance, (id,)) for id in moved))
        return structs.replace(room, truth=Answer(room.truth.room_type, regions))

    for things, affordance in (
        ({"trash can", "recycling bin"}, "for waste"),
        ({"plant"}, "others"),
        ({"mirror"}, "for decoration"),
    ):
        with_it = [room for rooms in train for room in rooms if room.truth.regions and members(room, things)]
        corrected = [ruled(room, things, affordance) for room in random.Random(0).sample(with_it, 10)]
        tuned = from_network(fine_tune(open_trained(model.folder), corrected, FINE_TUNING).room_network())
        followed = [
            region.affordance == affordance
            for room in validation
            for region in tuned(room.scene).regions
            for _ in set(region.objects) & set(members(room, things))
        ]
        print(
            f"{sorted(things)} are {affordance!r}: followed for {sum(followed) / len(followed):.1%} of {len(followed)}"
        )
        elsewhere = [room for room in validation if not members(room, things)]
        report("  elsewhere, before", elsewhere)
        report("  elsewhere, after", elsewhere, tuned)


def unseen_things():
    """Half of the benchmark's things at a time are kept out of training and the table, with all their synonyms."""
    from roomgraph.research.datasets.votes import from_housekeep
    from roomgraph.research.training.recipe import SEARCH_RECIPE
    from roomgraph.research.training.search_model.train import train_search
    from roomgraph.research.training.whole_set import search_sources

    asked = [hunt for name in ("hm3d", "ithor") for hunt in hunts(in_split(sources[names.index(name)], "val"), model)]
    kinds = sorted({thing.names if (thing := thing_named(hunt.thing)) else (hunt.thing,) for hunt in asked})
    learned_from = [train[names.index(name)] for name in ("ithor", "virtualhome")]
    opinions = from_housekeep(data / "search" / "housekeep.csv")
    answers = {}
    for half in (kinds[::2], kinds[1::2]):
        unseen = {form for kind in half for name in kind for form in forms(name)}
        with TemporaryDirectory() as folder:
            train_search(
                search_sources(learned_from, opinions, SEARCH_RECIPE), model, Path(folder), SEARCH_RECIPE, unseen
            )
            search = SearchModel(
                Path(folder),
                Vocabulary(model.vocabulary.words, {n: t for n, t in all_things().items() if n not in unseen}),
            )
        for hunt in asked:
            if hunt.thing in unseen:
                answers[id(hunt.graph), hunt.thing] = [
                    g.holder
                    for g in Guesser(hunt.graph, search, {o.id: o.label for o in hunt.graph.objects}).guesses(
                        hunt.thing, 3
                    )
                ]
    print(score_search(asked, {"unseen things": lambda graph, thing: answers[id(graph), thing]}))


for part in parts:
    {"labels": labels, "fine-tuning": fine_tuning, "unseen-things": unseen_things}[part]()
