import json
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from support import bathroom, flat_objects, run

from roomgraph import Editor, Mapper, RoomgraphError, load


def lines(objects, times):
    return "".join(json.dumps({"time": time, "detections": objects}) + "\n" for time in times)


def wait_for(path, is_right):
    for _ in range(300):
        try:
            if is_right(graph := load(path)):
                return graph
        except RoomgraphError:
            assert not path.exists(), "the file is never half written"
        time.sleep(0.1)
    raise AssertionError("the file did not follow")


@contextmanager
def following(path):
    command = [sys.executable, "-m", "roomgraph", "follow", "-", "-o", path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True, bufsize=1) as process:
        yield process
        process.kill()


def test_bad_frames_are_reported_and_skipped(tmp_path):
    bad = '{"detections": [{"label": "bed"}]}\n\n{"tim\n5\n{"time": 1}\n'
    other = json.dumps({"Timestamp": "2027-01-04T10:00:00Z", "Objects": bathroom(), "pose": {"x": 1, "y": 1, "z": 1}})
    (tmp_path / "in.jsonl").write_text(lines(bathroom(), [1]) + bad + json.dumps(bathroom()) + "\r\n" + other)
    done = run("follow", tmp_path / "in.jsonl", "-o", tmp_path / "out.json")
    assert [f"line {number} is skipped" in done.stderr for number in range(1, 8)] == [0, 1, 0, 1, 1, 1, 0]
    assert "3 frames taken in, 4 skipped" in done.stderr
    assert [room.type for room in load(tmp_path / "out.json")] == ["bathroom"]


def test_an_input_with_no_frames_writes_nothing(tmp_path):
    assert "no frame" in run("follow", "-", "-o", tmp_path / "out.json", input="hello\n", ok=False).stderr
    assert "No such file" in run("follow", tmp_path / "none", "-o", tmp_path / "out.json", ok=False).stderr
    assert not list(tmp_path.iterdir())


def test_a_second_run_counts_no_frame_twice(tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.json"
    untimed = json.dumps(bathroom()) + "\n"
    for count, objects in ((2, 0), (2, 0), (3, 5)):
        source.write_text(untimed * count)
        run("follow", source, "-o", out)
        assert len(load(out).objects) == objects
    source.write_text(lines(flat_objects(ids=False)[:4], range(3)))
    assert "3 frames taken in, 0 skipped" in run("follow", source, "-o", out).stderr
    assert len(load(out).objects) == len(Mapper.load(f"{out}.state").graph().objects) == 9
    run("follow", source, "-o", out, "--force")
    assert len(load(out).objects) == 4


def test_the_file_is_current_and_survives_a_kill_with_its_corrections(tmp_path):
    out = tmp_path / "out.json"
    with following(out) as process:
        process.stdin.write(lines(flat_objects()[-8:], range(3)))
        editor = Editor(wait_for(out, lambda graph: graph.objects))
        room = editor.graph.room_of(editor.graph.object(41)).id
        editor.set_room_type(room, "wet room")
        editor.save(out)
        process.stdin.write(lines(flat_objects()[:9], range(3, 6)))
        assert wait_for(out, lambda graph: len(graph.objects) == 17).room(room).type == "wet room"
    run("follow", "-", "-o", out, input=lines(flat_objects()[9:-8], range(6, 9)))
    assert (len(load(out).objects), load(out).room(room).type) == (len(flat_objects()), "wet room")


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_writes_what_was_taken_in(tmp_path, stop):
    with following(tmp_path / "out.json") as process:
        process.stdin.write(lines(bathroom(), range(3)))
        wait_for(tmp_path / "out.json", lambda graph: graph.objects)
        process.stdin.write(lines(bathroom(), [7]))
        time.sleep(0.3)
        process.send_signal(stop)
        assert process.wait(30) == 0
    assert load(tmp_path / "out.json").objects[0].last_seen == 7


def test_it_replaces_no_input_and_no_corrections(flat, flat_file, tmp_path):
    (source := tmp_path / "in.jsonl").write_text(lines(bathroom(), range(3)))
    assert "input" in run("follow", source, "-o", source, ok=False).stderr
    editor = Editor(flat)
    editor.rename_room("room_1", "Ours")
    editor.save(flat_file)
    assert "corrections" in run("follow", source, "-o", flat_file, ok=False).stderr
