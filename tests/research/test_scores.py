import json

import pytest
from support import run


def scores(*arguments):
    return json.loads(run("eval", *arguments, "--json").stdout)


def test_the_authors_predictions_score_as_known(shared):
    found = scores(shared / "rooms/3dhsg.jsonl", "--predictions", shared / "labels/tbhsu_predictions.jsonl")
    keys = ("room_accuracy", "region_accuracy", "region_accuracy_per_room", "region_miou", "pair_f1", "region_f1")
    assert [found[key] for key in keys] == pytest.approx([91.7, 93.8, 93.9, 85.4, 74.8, 75.2], abs=0.06)


@pytest.mark.parametrize(("name", "least"), [("open", 82), ("research", 87)])
def test_the_bundled_sets_keep_their_scores(shared, name, least):
    people = scores(shared / "rooms/3dhsg.jsonl", "--model", name)
    assert min(people["region_accuracy"], people["pair_f1"], people["room_accuracy"]) > least - 5
    rooms = shared / "rooms/scannet.jsonl", "--regions", shared / "labels/regions.jsonl", "--split", "val"
    assert scores(*rooms, "--model", name)["region_accuracy"] >= least


@pytest.mark.parametrize(
    ("name", "key", "least"),
    [
        ("hm3d", "adjusted_rand_index", 0.6),
        ("matterport3d", "adjusted_rand_index", 0.55),
        ("scannet", "single_rooms_kept_whole", 90),
    ],
)
def test_rooms_are_found_in_real_houses(shared, name, key, least):
    assert scores(shared / f"rooms/{name}.jsonl", "--split", "val", "--buildings")[key] >= least
