import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import run, unseen_flat

from roomgraph.research.datasets.labelled import Answer, RegionLabel, as_line
from roomgraph.research.evaluation.metrics import adjusted_rand_index, calibration_error, score
from roomgraph.research.generator import places


def answer(room_type, **regions):
    return Answer(room_type, tuple(RegionLabel(name.rstrip("_"), tuple(ids)) for name, ids in regions.items()))


def test_metrics_on_a_worked_example():
    truths = [answer("den", a=[1, 2, 3], b=[4]), answer(None, a=[1, 2])]
    answers = [answer("den", a=[1, 2, 99], b=[3]), answer("den", a=[1], a_=[2])]
    scores = score(truths, answers)
    assert (scores["rooms"], scores["room_accuracy"], scores["objects"]) == (1, 100, 6)
    assert scores["region_accuracy"] == pytest.approx(100 * 4 / 6, abs=0.01)
    assert scores["region_accuracy_per_room"] == 75
    assert scores["region_iou"] == {"a": 80, "b": 0}
    assert scores["pair_f1"] == 40  # one pair found of four, and none wrong
    assert scores["region_f1"] == pytest.approx(100 * 2 / 7, abs=0.01)  # an IoU of exactly a half is no match


@pytest.mark.parametrize(
    ("true", "predicted", "classes", "right"),
    [
        ("livingroom", "living room", (), True),
        ("Storage/Basement/Garage", "garage", (), True),
        ("Bedroom / Hotel", "bathroom", (), False),
        ("toilet", "bathroom", ("toilet", "bathroom"), False),  # a model with the data set's own types is held to them
    ],
)
def test_data_sets_types_map_to_ours(true, predicted, classes, right):
    assert score([Answer(true)], [Answer(predicted)], classes)["room_accuracy"] == 100 * right


def test_a_benchmark_without_the_workplaces_classes_has_broader_ones():
    said = Answer("warehouse", (RegionLabel("for making", (1, 2)),))
    among_the_27 = Answer("storage", (RegionLabel("to work/study", (1, 2)),))
    scores = score([among_the_27], [said])
    assert (scores["room_accuracy"], scores["region_accuracy"]) == (100, 100)
    scores = score([among_the_27, said], [said, said])  # it has them, so they are told apart
    assert (scores["room_accuracy"], scores["region_accuracy"]) == (50, 50)


@given(st.integers(0, 1000))
def test_the_truth_scores_full_marks(seed):
    truths = [room.truth for room in places.rooms(5, seed)]
    scores = score(truths, truths)
    assert {scores[key] for key in ("room_miou", "region_accuracy", "region_miou", "pair_f1", "region_f1")} == {100}


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2))
def test_rand_index_agrees_with_scikit_learn(pairs):
    metrics = pytest.importorskip("sklearn.metrics")
    true, predicted = zip(*pairs, strict=True)
    assert adjusted_rand_index(true, predicted) == pytest.approx(metrics.adjusted_rand_score(true, predicted))


def test_calibration_error():
    assert calibration_error([(0.75, True)] * 3 + [(0.75, False)]) == 0
    assert calibration_error([(0.9, False), (0.2, True)]) == 85


def test_the_building_and_search_benchmarks(tmp_path):
    (path := tmp_path / "rooms.jsonl").write_bytes(
        b"".join(as_line(room) for seed in range(8) for room in unseen_flat(seed))
    )
    assert json.loads(run("eval", path, "--buildings", "--json").stdout)["adjusted_rand_index"] > 0.5
    scores = json.loads(run("eval", path, "--search", "--json").stdout)
    assert scores["find"]["first_room"] > scores["largest surface"]["first_room"]
