import json
import os
import shutil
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
        (line,) = run("build", tmp_path / name, "-o", out, "--force", ok=False).stderr.splitlines()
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
        "build",
        FLAT,
        "-o",
        out,
        "--force",
        ok=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)),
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


def test_a_glob_after_the_output_option_costs_no_scene(tmp_path):
    scenes = [shutil.copy(FLAT, tmp_path / name) for name in ("a.json", "b.json")]
    assert "not a graph" in run("build", "-o", *scenes, ok=False).stderr
    with scenes[0].open() as stream:
        assert "replace an input" in run("build", "-", "-o", scenes[0], "--force", stdin=stream, ok=False).stderr
    assert scenes[0].read_text() == FLAT.read_text()


@pytest.mark.parametrize(
    ("name", "command"),
    [("a.png", ["plot"]), ("a.svg", ["plot"]), ("a.pdf", ["plot"]), ("a.html", ["view", "--html"])],
)
def test_a_command_replaces_only_its_own_kind(flat_file, tmp_path, name, command):
    (out := tmp_path / name).write_text("my notes")
    arguments = [command[0], flat_file, *(command[1:] or ["-o"]), out]
    assert "--force" in run(*arguments, ok=False).stderr
    assert out.read_text() == "my notes"
    run(*arguments, "--force")
    run(*arguments)


@pytest.mark.parametrize("inputs", [1, 2])
def test_the_tree_is_readable_in_a_windows_pipe(tmp_path, inputs):
    objects = [thing(i, label, [i, 0, 0]) for i, label in enumerate(["chair", "chair", "ベッド"])]
    (tmp_path / "a.json").write_text(json.dumps({"objects": objects}))
    output = run("build", *[tmp_path / "a.json"] * inputs, env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    assert "`-- room_1" in output
    assert "chair x2" in output
    assert "\\u30d9" in output
