import json
import os
import subprocess
import sys

import pytest
from support import FLAT, bathroom, run, thing

import roomgraph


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


posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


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


def test_a_missing_extra_names_its_install_command(flat_file):
    hidden = "import sys; sys.modules['matplotlib'] = None; from roomgraph.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", hidden, "plot", flat_file, "-o", "x.png"], capture_output=True, text=True
    )
    assert 'pip install ".[view]"' in done.stderr
