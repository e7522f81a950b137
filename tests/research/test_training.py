import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs
from support import FLAT, run, thing

torch = pytest.importorskip("torch")

import roomgraph
from roomgraph.cli import learn
from roomgraph.core.classes import room_types
from roomgraph.geometry.boxes import Boxes
from roomgraph.models.room_finder import RANKS, neighbours
from roomgraph.models.room_network import LabelEncoder
from roomgraph.research.datasets.labelled import Answer, LabelledRoom, RegionLabel, as_line
from roomgraph.research.evaluation.metrics import evaluate
from roomgraph.research.evaluation.predictors import from_network
from roomgraph.research.experiments.tables import make_tables
from roomgraph.research.generator import places
from roomgraph.research.generator.mixing import IN_ANY_ROOM
from roomgraph.research.generator.pieces import name_of
from roomgraph.research.training import loop, whole_set
from roomgraph.research.training.paper.baselines import fit_baseline
from roomgraph.research.training.paper.network import PaperNetwork
from roomgraph.research.training.recipe import BASELINES, FINE_TUNING, MODELS, PAPER_NETWORKS, Recipe, recipe_for
from roomgraph.research.training.room_network.classes import card_for, with_workplace_affordances
from roomgraph.research.training.room_network.examples import Batch, Example
from roomgraph.research.training.room_network.fine_tune import fine_tune, open_trained
from roomgraph.research.training.room_network.train import new_network, train_network
from roomgraph.research.training.search_model import train as search

MODEL = roomgraph.load_model()
VOCABULARY = roomgraph.load_model("open").vocabulary
ROOMS = places.rooms(44, seed=5, scanned=False)


@pytest.mark.parametrize("count", [1, 2, 25, 200])
def test_onnx_and_pytorch_agree(count):
    boxes = Boxes.of([o for room in ROOMS for o in room.scene.objects][:count])
    for ours, theirs in zip(MODEL.room_network(boxes), open_trained(MODEL.folder).room_network()(boxes), strict=True):
        assert np.allclose(ours, theirs, atol=1e-4)


@pytest.fixture(scope="module")
def tiny_clip(tmp_path_factory):
    from transformers import CLIPConfig, CLIPModel, CLIPTokenizer

    folder = tmp_path_factory.mktemp("clip")
    pieces = [letter + end for end in ("", "</w>") for letter in "abcdefghijklmnopqrstuvwxyz"]
    vocabulary = {piece: i for i, piece in enumerate([*pieces, "<|startoftext|>", "<|endoftext|>"])}
    CLIPTokenizer(vocab=vocabulary, merges=[]).save_pretrained(folder)
    layers = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = layers | {"vocab_size": 54, "bos_token_id": 52, "eos_token_id": 53, "pad_token_id": 53}
    torch.manual_seed(0)
    CLIPModel(
        CLIPConfig(text_config=text, vision_config=layers | {"image_size": 32}, projection_dim=32)
    ).save_pretrained(folder)
    return str(folder)


def tiny(network, **more):
    return (
        recipe_for(network)
        .replace(width=48, layers=1, epochs=1, least_steps=200, batch=8, learning_rate=0.01)
        .replace(**more)
    )


def telling_part(room):
    """The room without what any room may have, and with plain names, so that a tiny network learns it in seconds."""
    regions = tuple(region for region in room.truth.regions if region.affordance not in IN_ANY_ROOM)
    kept = {id for region in regions for id in region.objects}
    objects = tuple(structs.replace(o, label=name_of(o.label)) for o in room.scene.objects if o.id in kept)
    scene = structs.replace(room.scene, objects=objects)
    return structs.replace(room, scene=scene, truth=Answer(room.truth.room_type, regions))


PLAIN = places.rooms(100, seed=6, scanned=False, types=["bathroom", "kitchen", "bedroom"])
EASY = [room for room in map(telling_part, PLAIN) if room.scene.objects]


@pytest.mark.parametrize("network", MODELS)
def test_every_model_learns_behind_one_interface(network, tiny_clip):
    recipe = tiny(network, text_encoder=tiny_clip)
    if network == "tbhsu-text":  # a random encoder's vectors are much alike, so it takes longer
        recipe = recipe.replace(least_steps=800)
    train, test = EASY[:-30], EASY[-30:]
    predictor = (
        fit_baseline(train, recipe, VOCABULARY)
        if network in BASELINES
        else from_network(train_network(train, [], recipe, VOCABULARY).room_network())
    )
    scores = evaluate(predictor, test)
    assert scores["room_accuracy"] > 60
    assert network == "histogram" or scores["region_accuracy"] > 25


@pytest.mark.parametrize("network", ["default", *(name for name in PAPER_NETWORKS if name != "tbhsu-text")])
def test_padding_changes_nothing(network):
    card = card_for(ROOMS, tiny(network), VOCABULARY)
    model = new_network(tiny(network), card).eval()
    short, *_, long = sorted((Example.of(room, card, VOCABULARY) for room in ROOMS), key=len)
    alone, padded = (Batch.of(examples, LabelEncoder(card, VOCABULARY.words)) for examples in ([short], [short, long]))
    a, b = model(alone.labels[0], alone.geometry[0]), model(*padded[:3])
    assert torch.allclose(a.room, b.room[0], atol=1e-4)
    assert torch.allclose(a.affordance, b.affordance[0, : len(short)], atol=1e-4)


def test_tbhsu_has_the_papers_size():
    assert sum(p.numel() for p in PaperNetwork(recipe_for("tbhsu"), 12, 27, 191).parameters()) == pytest.approx(
        7.19e6, rel=0.002
    )


def test_tbhsu_runs_from_its_folder_with_unknown_labels(tmp_path):
    trained = train_network(EASY, EASY[:5], tiny("tbhsu"), VOCABULARY)
    trained.save(tmp_path)
    scene = EASY[0].scene.to_dict()
    scene["objects"] += [thing("new", "gargoyle", [1, 1, 1]), thing("w", "wall", [0, 1, 1])]
    graph = roomgraph.build(scene, model=tmp_path)
    assert graph.rooms[0].type == EASY[0].truth.room_type
    assert graph.unknown_labels == ("gargoyle",)
    assert len({region.affordance for region in graph.regions}) == len(graph.regions)


def ward(seed):
    """An invented domain, with words that no dictionary has."""
    rng = random.Random(seed)
    room_type, groups = [
        ("ward", [("for care", ["hospital bed", "drip stand"])] * 2),
        ("lab", [("for testing", ["zentrix", "bench"]), ("for cooling", ["qvarn", "freezer"])]),
    ][seed % 2]
    objects, regions = [], []
    for i, (affordance, labels) in enumerate(groups):
        members = [
            thing(f"{i}{label}", label, [3.5 * i + rng.random() / 2, rng.random() / 2, 0.5], [0.8, 0.6, 1])
            for label in labels
        ]
        objects += members
        regions.append({"affordance": affordance, "objects": [o["id"] for o in members]})
    return {"id": seed, "room_type": room_type, "objects": objects, "regions": regions}


def test_an_invented_domain_end_to_end(tmp_path):
    (rooms := tmp_path / "rooms.jsonl").write_text("\n".join(json.dumps(ward(seed)) for seed in range(40)))
    assert "room_accuracy" in run("train", rooms, "-o", tmp_path / "model").stdout
    for scene in (ward(100), ward(101)):
        graph = roomgraph.build(scene, model=tmp_path / "model")
        assert [room.type for room in graph] == [scene["room_type"]]
        found = {(r.affordance, frozenset(o.id for o in graph.children(r))) for r in graph.regions}
        assert found == {(r["affordance"], frozenset(r["objects"])) for r in scene["regions"]}
        assert not graph.unknown_labels
        assert graph.model.borrowed_from == "open"  # so the model may be shipped


@pytest.mark.parametrize("network", ["default", "tbhsu"])
def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch, network):
    recipe = tiny(network, least_steps=24)
    expected = train_network(ROOMS, [], recipe, VOCABULARY).network.state_dict()
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    save, saved = loop._save, []

    def save_and_die_once(*arguments):
        save(*arguments)
        saved.append(arguments[4])
        if saved == [1, 2, 3]:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "_save", save_and_die_once)
    with pytest.raises(KeyboardInterrupt):
        train_network(ROOMS, [], recipe, VOCABULARY, tmp_path)
    resumed = train_network(ROOMS, [], recipe, VOCABULARY, tmp_path).network.state_dict()
    assert saved == [1, 2, 3, 4, 5, 6]
    assert all(torch.allclose(resumed[name], expected[name], atol=1e-6) for name in expected)
    assert not list(tmp_path.iterdir())


def test_fine_tuning_learns_a_house_rule_and_keeps_the_rest():
    def with_rule(room):
        regions = (
            RegionLabel("for music" if r.affordance == "for entertainment" else r.affordance, r.objects)
            for r in room.truth.regions
        )
        return structs.replace(room, truth=Answer(room.truth.room_type, tuple(regions)))

    rooms = places.rooms(440, seed=9, scanned=False)
    lounges = [with_rule(room) for room in rooms if any(o.label == "tv" for o in room.scene.objects)]
    others = [room for room in rooms if all(r.affordance != "for entertainment" for r in room.truth.regions)]
    tuned = from_network(fine_tune(open_trained(MODEL.folder), lounges[:10], FINE_TUNING).room_network())
    sets = [(room, o.id) for room in lounges[10:] for o in room.scene.objects if o.label == "tv"]
    said = [next(r.affordance for r in tuned(room.scene).regions if id in r.objects) for room, id in sets]
    assert said.count("for music") > 0.8 * len(said)
    before, after = evaluate(from_network(MODEL.room_network), others), evaluate(tuned, others)
    assert after["region_accuracy"] > before["region_accuracy"] - 2
    assert after["room_accuracy"] > before["room_accuracy"] - 2


def test_one_command_makes_a_whole_set_from_the_repository_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(learn, "BUNDLED_RECIPE", Recipe(least_steps=8, epochs=1, batch=8, general=True, generated=300))
    monkeypatch.setattr(whole_set, "FINDER_RECIPE", Recipe(least_steps=4, batch=2, generated=30))
    monkeypatch.setattr(whole_set, "SEARCH_RECIPE", Recipe(least_steps=4, batch=4, generated=30))
    monkeypatch.setattr(search, "MEMBERS", 1)
    opened, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: opened.append(path) or read_bytes(path))
    learn.train(tmp_path, bundled=True)
    assert [path.name for path in opened if tmp_path not in path.parents] == ["words.safetensors"]

    model = roomgraph.load_model(tmp_path)
    assert (model.borrowed, model.card.room_types, model.card.reads_context) == ((), room_types(), True)
    graph = roomgraph.build(roomgraph.read(FLAT, up="z", units="m"), model=model)
    assert graph.find("shampoo")
    boxes = Boxes.of(ROOMS[0].scene.objects[:2])
    assert model.room_finder(boxes, neighbours(boxes.center)).shape == (2, len(RANKS))


def test_a_student_learns_from_a_teacher_and_from_a_base():
    recipe = Recipe(epochs=1, least_steps=4, batch=8, general=True, width=96, layers=2, learning_rate=1e-5)
    trained = train_network(ROOMS, [], recipe.replace(teachers=1), MODEL.vocabulary, base=open_trained(MODEL.folder))
    assert evaluate(from_network(trained.room_network()), EASY)["room_accuracy"] > 85


def test_labels_from_the_27_alone_get_the_workplaces_affordances():
    objects = [thing(1, "treadmill", [0, 0, 1]), thing(2, "pipe", [3, 0, 1]), thing(3, "bicycle", [6, 0, 1])]
    regions = RegionLabel("others", (1,)), RegionLabel("others", (2,)), RegionLabel("for decoration", (3,))
    room = LabelledRoom(roomgraph.Scene.from_dict({"objects": objects}), Answer("gym", regions), "gym")
    found = [region.affordance for region in with_workplace_affordances(room).truth.regions]
    assert found == ["for exercise", "others", "for decoration"]


def test_only_the_neighbours_can_tell_two_like_rooms_apart(tmp_path):
    def house(seed):
        labels, types = (
            [("sink", "stove"), ("sink", "bed")][seed % 2],
            [("scullery", "kitchen"), ("ensuite", "bedroom")],
        )
        return [
            {"id": f"{seed}-{x}", "place": seed, "room_type": name, "objects": [thing(x, label, [x, 0, 0.5], room=x)]}
            for x, label, name in zip((0, 2), labels, types[seed % 2], strict=True)
        ]

    (rooms := tmp_path / "rooms.jsonl").write_text("\n".join(json.dumps(r) for seed in range(60) for r in house(seed)))
    run("train", rooms, "-o", tmp_path / "model")
    for parts in (house(100), house(101)):
        graph = roomgraph.build({"objects": [o for r in parts for o in r["objects"]]}, model=tmp_path / "model")
        assert [room.type for room in graph] == [r["room_type"] for r in parts]
    assert json.loads(run("eval", rooms, "--model", tmp_path / "model", "--json").stdout)["room_accuracy"] == 100


def test_the_tables_keep_finished_runs(tmp_path):
    rooms = (structs.replace(room, split="train" if i < 45 else "test") for i, room in enumerate(EASY))
    (tmp_path / "3dhsg.jsonl").write_bytes(b"".join(map(as_line, rooms)))
    report = make_tables(tmp_path, tmp_path / "out", only=["3dhsg/forest-tfidf"], seeds=2)
    assert "± " in report.read_text()
    assert "(62.26)" in report.read_text()
    assert json.loads(report.with_suffix(".json").read_text())["3dhsg/forest-tfidf"]["seeds"] == 2
    shutil.rmtree(tmp_path / "out" / "confusion")
    first = tmp_path / "out" / "runs" / "3dhsg" / "forest-tfidf" / "seed-0.json"
    written = first.stat().st_mtime_ns
    make_tables(tmp_path, tmp_path / "out", only=["3dhsg/forest-tfidf"], seeds=2)
    assert first.stat().st_mtime_ns == written
    assert (tmp_path / "out" / "confusion" / "3dhsg-forest-tfidf-room.png").exists()
