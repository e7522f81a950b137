import json
import os
import signal
import subprocess
import sys
import time

import pytest
from support import FLAT, bathroom, run


def ids_in(path):
    return [json.loads(line)["id"] for line in path.read_text().splitlines()]


EARLIER = '{"format":"roomgraph"}'


def write_rooms(path, count):
    path.write_text("".join(json.dumps({"id": i, "objects": bathroom()}) + "\n" for i in range(count)))
    return path


def test_one_bad_scene_does_not_stop_a_batch(tmp_path):
    lines = write_rooms(tmp_path / "rooms.jsonl", 500).read_text().splitlines()
    lines[2] = "{broken"
    (tmp_path / "rooms.jsonl").write_text("\n".join(lines))
    done = run(
        "build", tmp_path / "absent.json", tmp_path / "rooms.jsonl", FLAT, "-o", tmp_path / "out.jsonl", ok=False
    )
    assert "rooms.jsonl: line 3: " in done.stderr
    assert "absent.json" in done.stderr
    assert ids_in(tmp_path / "out.jsonl") == [0, 1, *range(3, 500), "flat"]


def test_a_mistyped_input_does_not_shrink_an_earlier_output(tmp_path):
    (out := tmp_path / "out.jsonl").write_text(EARLIER)
    run("build", FLAT, tmp_path / "typo.jsonl", "-o", out, ok=False)
    assert out.read_text() == EARLIER


def test_a_failed_file_does_not_pass_on_its_name(tmp_path):
    for folder, content in (("a", "{"), ("b", FLAT.read_text())):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "scan.json").write_text(content)
    run("build", tmp_path / "a", tmp_path / "b", "-o", f"{tmp_path / 'out'}/", ok=False)
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["scan~2.graph.json"]


def test_a_stream_and_a_folder(tmp_path):
    rooms = write_rooms(tmp_path / "rooms.jsonl", 3)
    assert len(run("build", "-", "-o", "-", input=rooms.read_text()).stdout.splitlines()) == 3
    assert "flat: 5 rooms" in run("build", "-", input=FLAT.read_text()).stdout
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "1.json").write_text(FLAT.read_text())
    for _ in range(2):  # the second run must not take the first one's graphs for scenes
        run("build", tmp_path, "-o", f"{tmp_path / 'out'}/")
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == [
        f"{n}.graph.json" for n in ("0", "1", "1~2", "2")
    ]


posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@posix
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_batch_goes_on(tmp_path, how):
    rooms, out = write_rooms(tmp_path / "rooms.jsonl", 6000), tmp_path / "out.jsonl"
    out.write_text(EARLIER)
    with subprocess.Popen(
        [sys.executable, "-m", "roomgraph", "build", rooms, "-o", out],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background job ignores it
    ) as child:
        while child.poll() is None and not any(file.stat().st_size for file in tmp_path.glob(".*.journal")):
            time.sleep(0.01)
        child.send_signal(getattr(signal, how))
        assert b"Traceback" not in child.stderr.read()  # this also waits for the workers to end
    assert out.read_text() == EARLIER
    (journal,) = tmp_path.glob(".*.journal")
    journal.write_bytes(journal.read_bytes().replace(b'"id":0,', b'"id":"kept",', 1))
    run("build", rooms, "-o", out)
    assert ids_in(out) == ["kept", *range(1, 6000)]
    assert not journal.exists()


@posix
def test_a_killed_batch_into_a_folder_goes_on_and_leaves_no_drafts(tmp_path):
    rooms, out = write_rooms(tmp_path / "rooms.jsonl", 900), tmp_path / "out"
    with subprocess.Popen([sys.executable, "-m", "roomgraph", "build", rooms, "-o", f"{out}/", "--jobs", "1"]) as child:
        while child.poll() is None and not (out / "20.graph.json").exists():
            time.sleep(0.002)
        child.kill()
    (out / ".21.graph.json.0123abcd.tmp").touch()
    first = (out / "15.graph.json").stat().st_mtime_ns
    run("build", rooms, "-o", f"{out}/")
    assert (out / "15.graph.json").stat().st_mtime_ns == first
    assert {file.name for file in out.iterdir()} == {f"{n}.graph.json" for n in range(900)}
