import json
import math
from itertools import count

import numpy as np
import pytest
from support import bathroom, flat_objects, house_objects, shaken, thing, turned

from roomgraph import Mapper, RoomgraphError, Scene, diff
from roomgraph.research.evaluation.walks import frames_of, pairs_of

EYE = (1.0, 1.0, 1.2)
MUG = {"label": "mug", "center": [1.6, 0.3, 0.95], "size": [0.1, 0.1, 0.1]}
ROOM = [{key: o[key] for key in o if key != "id"} for o in bathroom()]
NEXT_DOOR = [o | {"center": np.add(o["center"], [2.6, 0, 0])} for o in ROOM]
_clock = count()


def show(mapper, objects, frames=3, **view):
    for _ in range(frames):
        mapper.observe(objects, time=next(_clock), **view)
    return mapper.graph()


def named(graph, label):
    return [o for o in graph.objects if o.label == label]


@pytest.mark.parametrize("seed", range(3))
def test_noisy_frames_add_up_to_the_true_objects(seed):
    true, mapper = list(Scene.from_dict({"objects": house_objects(seed)}).objects), Mapper()
    for frame in frames_of(true, sorted({o.label for o in true}), np.random.default_rng(seed)):
        mapper.observe(**frame)
    found = mapper.graph().objects
    assert 2 * len(pairs_of(found, true)) / (len(found) + len(true)) > 0.97


def test_it_takes_three_sightings_and_records_their_times():
    mapper = Mapper()
    assert not mapper.graph().rooms
    for time, extra in ((5, [MUG]), (6, []), (7, []), (9.5, [])):
        assert len(mapper.graph().objects) == (5 if time > 7 else 0)
        mapper.observe(ROOM + extra, time=time)
    assert {(o.first_seen, o.last_seen) for o in mapper.graph().objects} == {(5, 9.5)}
    assert not named(mapper.graph(), "mug")
    assert len(show(Mapper(min_sightings=1), ROOM, 1).objects) == 5


def test_labels_are_voted_on_by_their_meaning():
    mapper = Mapper()
    for label in ("bench", "bench", "bench", "couch", "Sofa", "couch", "sofa"):
        mapper.observe([{"label": label, "center": [0, 0, 0.4]}])
    assert [o.label for o in mapper.graph().objects] == ["couch"]


def test_like_things_are_two_if_seen_together_and_else_one():
    twin = MUG | {"center": [1.7, 0.3, 0.95]}
    together, in_turn = Mapper(), Mapper()
    for _ in range(6):
        show(together, [MUG, twin], 1), show(together, [MUG], 1)
        show(in_turn, [twin], 1), show(in_turn, [MUG], 1)
    assert (len(together.graph().objects), len(in_turn.graph().objects)) == (2, 1)


def test_two_views_of_the_ends_of_a_sofa_are_one_sofa():
    mapper = Mapper()
    for x in (0.6, 1.1):
        show(mapper, [*ROOM, {"label": "sofa", "center": [x, 5, 0.4], "size": [1.4, 0.9, 0.8]}], 20)
    assert len(named(mapper.graph(), "sofa")) == 1


def test_a_box_with_its_sides_swapped_is_the_same_box():
    mapper = Mapper()
    for size, yaw in (([2, 1, 0.5], 0.1), ([1, 2, 0.5], 0.1 + math.pi / 2), ([2, 1, 0.5], 0.1 - math.pi)):
        mapper.observe([{"label": "bed", "center": [0, 0, 0.25], "size": size, "yaw": yaw}])
    assert [(o.size, o.yaw) for o in mapper.graph().objects] == [((2, 1, 0.5), 0.1)]


def test_people_pets_and_weak_detections_are_left_out():
    labels = ["person", "Sitting_Person_01", "dogs", "Katze", "dog bed", "hot dog"]
    others = [{"label": label, "center": [x, 3, 0.3]} for x, label in enumerate(labels)]
    graph = show(Mapper(), [*others, MUG | {"score": 0.3}])
    assert {o.label for o in graph.objects} == {"dog bed", "hot dog"}


def test_a_trackers_ids_come_back_and_follow_a_move():
    mapper = Mapper()
    show(mapper, [*bathroom(), MUG | {"id": "m"}])
    graph = show(mapper, [*bathroom(), MUG | {"id": "m", "center": [0.4, 0.4, 0.85]}], 1)
    assert [o.id for o in graph.objects] == [1, 2, 3, 4, 5, "m"]
    assert graph.object("m").center == pytest.approx([0.4, 0.4, 0.85], abs=0.01)


def test_ids_that_mean_nothing_do_no_harm():
    """They number each frame's boxes, and then start again in another room."""
    mapper, rng = Mapper(), np.random.default_rng(0)
    for part in (flat_objects()[:20], flat_objects()[20:]):
        for _ in range(15):
            seen = [part[row] for row in rng.permutation(len(part))[: len(part) * 3 // 4]]
            mapper.observe([o | {"id": number} for number, o in enumerate(seen)])
    true = Scene.from_dict({"objects": flat_objects()}).objects
    assert len(pairs_of(mapper.graph().objects, true)) == len(true) == len(mapper.graph().objects)


def test_a_thing_that_has_gone_is_looked_for_where_it_was():
    mapper, view = Mapper(), {"pose": EYE, "range": 4}
    before = show(mapper, [*ROOM, MUG], 6, **view)
    assert named(show(mapper, ROOM, 30), "mug"), "with no pose, nothing says that it could have been seen"
    after = show(mapper, ROOM, 12, **view)
    assert [(o.label, o.reason) for o in after.skipped] == [("mug", "no longer there")]
    assert [o.label for o in diff(before, after).removed] == ["mug"]
    place = after.find("mug")[0]
    assert (place.seen, after.object(place.object).label, "last seen" in place.reason) == (False, "sink", True)
    assert named(show(mapper, [*ROOM, MUG], 1, **view), "mug")[0].id == named(before, "mug")[0].id


@pytest.mark.parametrize("new_place_first", [True, False])
def test_a_thing_that_has_moved_keeps_its_id(new_place_first):
    mapper, moved = Mapper(), MUG | {"center": [4.2, 0.3, 0.95]}
    here, there = {"pose": EYE, "range": 5}, {"pose": (3.6, 1, 1.2), "range": 5}
    show(mapper, [*ROOM, MUG], 12, **here)
    before = show(mapper, NEXT_DOOR, 12, **there)
    for objects, view in [([*NEXT_DOOR, moved], there), (ROOM, here)][:: 1 if new_place_first else -1]:
        after = show(mapper, objects, 12, **view)
        assert not named(after, "mug") or after.find("mug")[0].position[0] == 4.2
    changes = diff(before, after)
    assert [(move.old.id, move.distance) for move in changes.moved] == [(named(after, "mug")[0].id, 2.6)]
    assert not changes.added and not changes.removed and not after.skipped


def test_nothing_goes_for_being_behind_a_wall_a_person_or_the_camera():
    mapper = Mapper()
    show(mapper, [*ROOM, MUG], 45, pose=(1, -2, 1.2, math.pi / 2), range=8)
    show(mapper, NEXT_DOOR, 40, pose=(3.6, -2, 1.2, math.pi / 2), range=8)
    show(mapper, [], 40, pose=(1, -2, 1.2, -math.pi / 2), range=8)
    person = {"label": "person", "center": [1.3, -0.8, 0.9]}
    assert not show(mapper, [*ROOM, person], 40, pose=(1, -2, 1.2, math.pi / 2), range=8).skipped


def test_a_short_dropout_at_a_high_rate_loses_nothing():
    mapper = Mapper()
    for frame in range(45):
        mapper.observe([*ROOM, MUG] if frame < 25 else ROOM, time=frame / 30, pose=EYE, range=4)
    assert named(mapper.graph(), "mug")


@pytest.mark.parametrize("step", [1, 3])
def test_corrected_poses_undo_the_drift(step):
    mapper, truth = Mapper(), {}
    for time in range(13):
        angle, shift = (0, 0) if time < 6 else (0.3, 1.0)
        seen = [o | {"center": o["center"] + [shift, 0, 0]} for o in turned([*ROOM, MUG][: 5 + (time > 5)], angle)]
        eye = turned([{"center": EYE}], angle)[0]["center"] + [shift, 0, 0]
        mapper.observe(seen, time=time, pose=(*eye, angle))
        truth[time] = (*EYE, 0)
        if time == 5:
            first = mapper.graph()
    assert len(mapper.graph().objects) > 8
    mapper.correct_poses({time: pose for time, pose in truth.items() if time % step == 0 or time == 5})
    graph = mapper.graph()
    assert len(graph.objects) == 6
    assert all(graph.object(o.id).center == pytest.approx(o.center, abs=0.05) for o in first.objects)
    assert named(graph, "mug")[0].center == pytest.approx(MUG["center"], abs=1e-3)
    with pytest.raises(RoomgraphError, match="time of a frame"):
        mapper.correct_poses({99: EYE})


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ({"detections": [*ROOM, {"label": "mug"}]}, "object 6: it has no position"),
        ({"detections": [{"label": "mug", "center": [0, math.nan, 0]}]}, "finite"),
        ({"detections": MUG}, "a list"),
        ({"detections": [5]}, "mapping"),
        ({"detections": [{"label": 5, "center": [0, 0, 0]}]}, "`labels=`"),
        ({"detections": ROOM, "time": "soon"}, "time"),
        ({"detections": ROOM, "pose": (1, 2)}, "pose"),
        ({"detections": ROOM, "pose": np.ones((4, 4))}, "pose"),
        ({"detections": ROOM, "range": 3}, "needs a `pose`"),
    ],
)
def test_a_bad_frame_changes_nothing(tmp_path, frame, cause):
    mapper = Mapper()
    show(mapper, ROOM)
    mapper.save(tmp_path / "before")
    with pytest.raises(RoomgraphError, match=cause):
        mapper.observe(**frame)
    mapper.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


def test_class_numbers_and_another_frame_are_converted_or_noted():
    y_up = [thing(None, 7, np.array(o["center"])[[0, 2, 1]] * [100, 100, -100]) for o in ROOM[:1]]
    graph = show(Mapper(labels={7: "toilet"}, up="y", units="cm"), y_up)
    assert [(o.label, o.center) for o in graph.objects] == [("toilet", (0.4, 0.4, 0.4))]
    in_cm = [o | {key: np.multiply(o[key], 100) for key in ("center", "size")} for o in flat_objects()]
    assert 'units="cm"' in show(Mapper(), in_cm).notes[0]
    assert not show(Mapper(), flat_objects()).notes


def test_the_state_stops_growing(tmp_path):
    true, mapper, sizes = list(Scene.from_dict({"objects": flat_objects()}).objects), Mapper(), []
    labels, rng = sorted({o.label for o in true}), np.random.default_rng(0)
    for _ in range(4):
        for frame in (frame for _ in range(50) for frame in frames_of(true, labels, rng)):
            mapper.observe(frame["detections"])
        mapper.save(tmp_path / "state")
        sizes.append(len(json.loads((tmp_path / "state").read_text())["fusion"]["tracks"]))
    assert max(sizes) < 1.3 * sizes[0]
    assert len(mapper.graph().objects) <= len(true) + 2


def test_a_frame_of_a_whole_building_is_taken_in_pieces():
    objects = [o | {"center": np.add(o["center"], [14 * n, 0, 0])} for n in range(12) for o in flat_objects(ids=False)]
    mapper = Mapper()
    for seed in range(3):
        mapper.observe(shaken(objects, 0.01, seed))
    assert len(mapper.graph().objects) == len(objects)


def test_frames_that_come_again_lose_nothing():
    mapper = Mapper()
    for time in [*range(12)] * 4:
        mapper.observe([*ROOM, MUG] if time % 2 else ROOM, time=time, pose=EYE, range=4)
    assert named(mapper.graph(), "mug")


def test_each_of_two_cameras_notices_what_has_gone():
    mapper = Mapper()
    for step in range(20):
        mapper.observe(NEXT_DOOR, time=step / 10, pose=(9, 1, 1), range=1)
        mapper.observe([*ROOM, MUG] if step < 5 else ROOM, time=step / 10 + 0.01, pose=EYE, range=4)
    assert [o.label for o in mapper.graph().skipped] == ["mug"]


def test_the_same_furniture_under_the_same_numbers_in_another_place_is_other_furniture():
    mapper = Mapper()
    for x in (0, 10, 20):
        show(mapper, [thing(0, "chair", [x, 0, 0.4]), thing(1, "table", [x + 1, 0, 0.4])])
    assert len(mapper.graph().objects) == 6


def test_an_empty_graph_can_be_asked():
    graph = Mapper().graph()
    assert (graph.find("mug"), graph.room_at((0, 0, 0))) == ([], None)
    with pytest.raises(RoomgraphError, match="no rooms"):
        graph.route((0, 0, 0), (1, 1, 0))
