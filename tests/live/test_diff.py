import json

import numpy as np
import pytest
from support import FLAT, HOSTILE, flat_objects, house_objects, renumbered, run, shaken, thing, turned

from roomgraph import RoomgraphError, build, diff

MUG, BOOK = thing(90, "mug", [0, 0, 0], [0.1] * 3), thing(91, "book", [0, 0, 0], [0.2, 0.15, 0.03])


def of(objects):
    return build({"objects": objects}, up="z", units="m")


def on(o, label):
    holder = next(own for own in flat_objects() if own["label"] == label)
    return o | {"center": np.add(holder["center"], [0, 0, (holder["size"][2] + o["size"][2]) / 2]).tolist()}


@pytest.mark.parametrize("change", ["none", "ids", "frame"])
def test_changes_come_with_rooms_and_holders(change):
    before = [*flat_objects(), on(MUG, "coffee table"), on(BOOK, "bed")]
    after = shaken([*flat_objects(), on(MUG, "nightstand"), on(BOOK | {"id": 92, "label": "laptop"}, "sofa")], 0.005)
    after = after if change == "none" else renumbered(after)
    changes = diff(of(before), of(turned(after, 2) if change == "frame" else after))
    (added,), (removed,), (move,) = changes.added, changes.removed, changes.moved
    assert (added.label, added.room_type, added.holder_label) == ("laptop", "living room", "sofa")
    assert (removed.id, removed.room_type, removed.holder_label) == (91, "bedroom", "bed")
    assert (move.old.id, move.old.holder_label, move.new.holder_label) == (90, "coffee table", "nightstand")
    assert (changes.transform is not None) == (change == "frame")


@pytest.mark.parametrize("seed", range(4))
def test_laws(seed):
    objects, rng = house_objects(seed), np.random.default_rng(seed)
    gone = set(rng.choice(len(objects), 5, replace=False).tolist())
    whole, fewer = of(objects), of([o | {"id": n} for n, o in enumerate(o for o in objects if o["id"] not in gone)])
    assert not diff(whole, of(renumbered(shaken(objects, 0.01))))
    assert {o.id for o in diff(whole, fewer).removed} == gone == {o.id for o in diff(fewer, whole).added}
    assert not diff(whole, fewer).moved


def test_ids_that_hold_tell_a_swap_from_a_move():
    old = of([*flat_objects(), on(MUG, "coffee table")])
    changes = diff(old, of([*flat_objects(), on(MUG | {"id": 93}, "nightstand")]))
    assert (len(changes.added), len(changes.removed), len(changes.moved)) == (1, 1, 0)


def test_another_word_for_the_same_furniture_is_no_change():
    words = {"sofa": "Couch", "chair": "dining chair", "armchair": "chair"}
    other = [o | {"label": words.get(o["label"], o["label"])} for o in flat_objects()]
    assert not diff(of(flat_objects()), of(renumbered(other)))


def test_the_command(tmp_path, flat, flat_file):
    (tmp_path / "new.json").write_text(json.dumps([*flat_objects(), on(MUG | {"label": f"\x1b{HOSTILE}"}, "bed")]))
    assert run("diff", flat_file, FLAT).stdout == "0 added, 0 removed, 0 moved\n"
    assert "\x1b" not in run("diff", flat_file, tmp_path / "new.json").stdout
    assert [o["id"] for o in json.loads(run("diff", FLAT, tmp_path / "new.json", "--json").stdout)["added"]] == [90]
    with pytest.raises(RoomgraphError, match="tolerance"):
        diff(flat, flat, tolerance=0)
