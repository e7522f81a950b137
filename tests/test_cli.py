import json
import os
import signal
import subprocess
import sys
import time

import pytest
from conftest import FLAT, bathroom, run, thing

import roomgraph

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def write_rooms(path, count):
    path.write_text("".join(json.dumps({"id": i, "objects": bathroom()}) + "\n" for i in range(count)))
    return path


def ids_in(path):
    return [json.loads(line)["id"] for line in path.read_text().splitlines()]


def test_build_prints_a_tree_and_writes_the_graph(flat, tmp_path):
    assert run("build", FLAT, "-o", tmp_path / "out.json").stdout == f"{flat}\n"
    assert roomgraph.load(tmp_path / "out.json") == flat
    assert json.loads(run("build", FLAT, "-o", "-").stdout) == flat.to_dict()


def test_one_room_needs_no_heavy_import(tmp_path):
    (tmp_path / "room.json").write_text(json.dumps({"objects": bathroom()}))
    imports = run("build", tmp_path / "room.json", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert not {line.split("|")[-1].strip() for line in imports.splitlines()} & {"torch", "scipy", "matplotlib"}


def test_bad_input_is_one_line_and_the_earlier_output_survives(tmp_path):
    (tmp_path / "cut.json").write_text(FLAT.read_text()[:300])
    (out := tmp_path / "out.json").write_text("earlier")
    for name in ("cut.json", "absent.json"):
        (line,) = run("build", tmp_path / name, "-o", out, ok=False).stderr.splitlines()
        assert name in line
    assert out.read_text() == "earlier"


def test_output_never_replaces_an_input(tmp_path, flat_file):
    (scene := tmp_path / "scene.json").write_text(FLAT.read_text())
    (tmp_path / "link.json").symlink_to(scene)
    assert "replace an input" in run("build", scene, "-o", tmp_path / "link.json", ok=False).stderr
    assert "replace an input" in run("export", flat_file, "--to", "csv", "-o", flat_file, ok=False).stderr
    assert scene.read_text() == FLAT.read_text()


def test_corrections_are_not_overwritten_unless_forced(flat, flat_file):
    editor = roomgraph.Editor(flat)
    editor.set_room_type("room_1", "den")
    editor.save(flat_file)
    assert "--force" in run("build", FLAT, "-o", flat_file, ok=False).stderr
    assert roomgraph.load(flat_file).corrected
    assert "corrections" in run("export", FLAT, "--to", "csv", "-o", flat_file, ok=False).stderr
    run("build", FLAT, "-o", flat_file, "--force")
    assert not roomgraph.load(flat_file).corrected


@posix
def test_a_full_disk_leaves_the_earlier_output(tmp_path):
    import resource

    (out := tmp_path / "out.json").write_text("earlier")
    done = run(
        "build", FLAT, "-o", out, ok=False, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))
    )
    assert "out.json" in done.stderr
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.json", "earlier")]


@posix
@pytest.mark.parametrize(
    "content",
    ["[" * 200_000, "ply\nformat ascii 1.0\nelement vertex 2000000000\nproperty float x\nend_header\n"],
    ids=["brackets", "points"],
)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory(tmp_path, content):
    import resource

    (tmp_path / "input").write_text(content)
    env, cap = os.environ | {"OPENBLAS_NUM_THREADS": "1"}, (2**31, 2**31)
    done = run(
        "build", tmp_path / "input", ok=False, env=env, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, cap)
    )
    (line,) = done.stderr.splitlines()
    assert "limit" in line


def test_labels_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"objects": [thing(1, "bed\x1b[2J\nx", [0, 0, 0])]}))
    assert "bed [2J x" in run("build", tmp_path / "a.json").stdout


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
    (out := tmp_path / "out.jsonl").write_text("earlier")
    run("build", FLAT, tmp_path / "typo.jsonl", "-o", out, ok=False)
    assert out.read_text() == "earlier"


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


@posix
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_batch_goes_on(tmp_path, how):
    rooms, out = write_rooms(tmp_path / "rooms.jsonl", 6000), tmp_path / "out.jsonl"
    out.write_text("earlier")
    with subprocess.Popen(
        [sys.executable, "-m", "roomgraph", "build", rooms, "-o", out], stderr=subprocess.PIPE
    ) as child:
        while child.poll() is None and not any(file.stat().st_size for file in tmp_path.glob(".*.journal")):
            time.sleep(0.01)
        child.send_signal(getattr(signal, how))
        assert b"Traceback" not in child.stderr.read()  # this also waits for the workers to end
    assert out.read_text() == "earlier"
    (journal,) = tmp_path.glob(".*.journal")
    journal.write_bytes(journal.read_bytes().replace(b'"id":0,', b'"id":"kept",', 1))
    run("build", rooms, "-o", out)
    assert ids_in(out) == ["kept", *range(1, 6000)]
    assert not journal.exists()


def test_a_missing_extra_names_its_install_command(flat_file):
    hidden = "import sys; sys.modules['matplotlib'] = None; from roomgraph.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", hidden, "plot", flat_file, "-o", "x.png"], capture_output=True, text=True
    )
    assert 'pip install ".[view]"' in done.stderr
