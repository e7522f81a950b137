import json
import random
import shutil

import numpy as np
import pytest
from msgspec import structs
from support import run, thing

torch = pytest.importorskip("torch")

import roomgraph
from roomgraph.geometry.boxes import Boxes
from roomgraph.models.room_finder import RANKS, RoomFinder, neighbours
from roomgraph.models.room_network import LabelEncoder
from roomgraph.models.search import SearchModel
from roomgraph.research.datasets import generated
from roomgraph.research.datasets.labelled import Answer, RegionLabel, as_line
from roomgraph.research.evaluation.metrics import evaluate
from roomgraph.research.evaluation.predictors import from_network
from roomgraph.research.experiments.tables import make_tables
from roomgraph.research.training import loop
from roomgraph.research.training.paper.baselines import fit_baseline
from roomgraph.research.training.paper.network import PaperNetwork
from roomgraph.research.training.recipe import BASELINES, FINE_TUNING, MODELS, PAPER_NETWORKS, Recipe, recipe_for
from roomgraph.research.training.room_finder import train as room_finder
from roomgraph.research.training.room_network.classes import card_for
from roomgraph.research.training.room_network.examples import Batch, Example
from roomgraph.research.training.room_network.fine_tune import fine_tune, open_trained
from roomgraph.research.training.room_network.train import new_network, train_network
from roomgraph.research.training.search_model import train as search

MODEL = roomgraph.load_model()
VOCABULARY = MODEL.vocabulary
ROOMS = generated.rooms(44, seed=5)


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
        .replace(width=48, layers=1, epochs=1, least_steps=120, batch=8, learning_rate=0.01)
        .replace(**more)
    )


EASY = [room for room in generated.rooms(440, seed=6) if room.truth.room_type in ("bathroom", "kitchen", "bedroom")]


@pytest.mark.parametrize("network", MODELS)
def test_every_model_learns_behind_one_interface(network, tiny_clip):
    recipe = tiny(network, text_encoder=tiny_clip)
    train, test = EASY[:45], EASY[45:]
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

    rooms = generated.rooms(440, seed=9)
    lounges = [with_rule(room) for room in rooms if {o.label for o in room.scene.objects} >= {"tv", "sofa"}]
    others = [room for room in rooms if all(r.affordance != "for entertainment" for r in room.truth.regions)]
    tuned = from_network(fine_tune(open_trained(MODEL.folder), lounges[:10], FINE_TUNING).room_network())
    assert evaluate(tuned, lounges[10:])["region_iou"]["for music"] > 75
    before, after = evaluate(from_network(MODEL.room_network), others), evaluate(tuned, others)
    assert after["region_accuracy"] > before["region_accuracy"] - 2
    assert after["room_accuracy"] > before["room_accuracy"] - 2


def test_the_bundled_recipe_runs_through(tmp_path, monkeypatch):
    rooms = [room for seed in range(4) for room in generated.flat(4, seed)]
    recipe = Recipe(epochs=1, least_steps=8, batch=8, general=True, generated=30, teachers=1)
    assert len(train_network(rooms, rooms, recipe, VOCABULARY).card.room_types) == 24
    room_finder.train_room_finder(rooms, VOCABULARY, tmp_path, room_finder.RECIPE.replace(least_steps=4, batch=2))
    boxes = Boxes.of(rooms[0].scene.objects[:2])
    chances = RoomFinder(tmp_path, VOCABULARY.words)(boxes, neighbours(boxes.center))
    assert chances.shape == (2, len(RANKS))
    monkeypatch.setattr(search, "MEMBERS", 1)
    search.train_search([ROOMS], MODEL, tmp_path, search.RECIPE.replace(least_steps=4, batch=4))
    model = SearchModel(tmp_path, VOCABULARY)
    assert (model.place(boxes, np.zeros(24))[1] @ model.thing("soap")[1]).shape == (2,)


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
