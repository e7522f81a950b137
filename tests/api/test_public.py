import inspect
import runpy
import subprocess
import sys
import typing
from importlib.metadata import version

import pytest
from support import ROOT, run

import roomgraph
from roomgraph.cli.console import with_flags
from roomgraph.export import EXPORTERS
from roomgraph.geometry.frames import UNITS, UP_TURNS
from roomgraph.readers.registry import FORMATS


def test_the_documented_modules_need_no_import_of_their_own():
    code = "import roomgraph; roomgraph.export.dumps, roomgraph.export.export, roomgraph.view.plan.figure"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_one_version_everywhere():
    assert run("--version").stdout == f"roomgraph {roomgraph.__version__}\n"
    assert version("roomgraph") == roomgraph.__version__
    assert f"version: {roomgraph.__version__}\n" in (ROOT / "CITATION.cff").read_text()
    assert f"## {roomgraph.__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def classes_in(hint):
    return {hint} if inspect.isclass(hint) else {kind for part in typing.get_args(hint) for kind in classes_in(part)}


def test_every_type_in_a_public_signature_is_exported():
    public = [getattr(roomgraph, name) for name in roomgraph.__all__]
    for value in filter(lambda value: inspect.isclass(value) or inspect.isfunction(value), public):
        for hint in typing.get_type_hints(value).values():
            assert {kind for kind in classes_in(hint) if kind.__module__.startswith("roomgraph")} <= {*public}, value


@pytest.mark.parametrize(
    ("literal", "table"),
    [
        (roomgraph.InputFormat, FORMATS),
        (roomgraph.ExportFormat, EXPORTERS),
        (roomgraph.Axis, UP_TURNS),
        (roomgraph.Unit, UNITS),
    ],
)
def test_each_literal_lists_its_table(literal, table):
    assert set(typing.get_args(literal)) == set(table)


def test_errors_name_keywords_in_python_and_flags_on_the_command_line(tmp_path):
    (path := tmp_path / "a.csv").write_text("label,x,y,z\n5,0,0,0\n")
    with pytest.raises(roomgraph.RoomgraphError, match="`labels=`") as caught:
        roomgraph.read(path)
    assert "--" not in str(caught.value)
    assert " --labels " in run("build", path, ok=False).stderr
    message = '`up="-y"`, `up=(0.1, 0, 1)`, `class_field=` or `force=True`'
    assert with_flags(message) == "--up -y, --up 0.1,0,1, --class-field or --force"


def test_the_reference_is_that_of_the_docstrings():
    made = runpy.run_path(str(ROOT / "scripts" / "make_reference.py"))["page"]()
    assert made == (ROOT / "docs" / "reference.md").read_text("utf-8"), "run scripts/make_reference.py"
