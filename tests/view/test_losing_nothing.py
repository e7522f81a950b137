import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from support import FLAT, house_objects, renumbered, run

from roomgraph import Editor, build, load
from roomgraph.view.workspace import Workspace


def post(url, path, request, **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request("POST", path, json.dumps(request), {"Content-Type": "application/json"} | headers)
    response = connection.getresponse()
    return json.load(response) if response.status == 200 else response.status


def types(url):
    return [room["type"] for room in post(url, "/state", None)["answer"]["picture"]["rooms"]]


@contextmanager
def viewing(*arguments, folder):
    command = [sys.executable, "-m", "roomgraph", "view", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=folder) as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_scans_corrections_come_back_saved_or_not(tmp_path, stop):
    with viewing(FLAT, folder=tmp_path) as (process, url):
        post(url, "/do", {"kind": "type", "node": "room_1", "text": "den"})
        post(url, "/do", {"kind": "save"})
        post(url, "/do", {"kind": "type", "node": "room_2", "text": "gallery"})
        process.send_signal(getattr(signal, stop))
        assert ("unsaved corrections" in process.stderr.read()) == (stop == "SIGINT")
    assert load(tmp_path / "flat.graph.json").room("room_2").type == "hallway"
    with viewing(FLAT, folder=tmp_path) as (_, url):
        assert types(url)[:2] == ["den", "gallery"]
        assert "are back" in post(url, "/state", None)["answer"]["notices"][0]
        post(url, "/do", {"kind": "save"})
    assert [path.name for path in tmp_path.iterdir()] == ["flat.graph.json"]
    assert [room.type for room in load(tmp_path / "flat.graph.json")][:2] == ["den", "gallery"]


def test_an_output_that_cannot_be_used_is_refused_at_the_start(tmp_path, flat_file):
    assert "can't be written" in run("view", FLAT, "-o", flat_file / "a.json", ok=False).stderr
    assert "can't be written" in run("view", FLAT, "-o", tmp_path, ok=False).stderr
    editor = Editor(build({"objects": house_objects(1)}))
    editor.set_room_type("room_1", "of another house")
    editor.save(flat_file)
    assert "corrections" in run("view", FLAT, "-o", flat_file, ok=False).stderr


def corrected(path, room, type):
    workspace = Workspace(load(path), path)
    workspace.editor.set_room_type(room, type)
    workspace.remember()
    return workspace


def test_two_viewers_of_one_file_keep_each_others_work(flat_file):
    first, second = corrected(flat_file, "room_1", "den"), corrected(flat_file, "room_2", "gallery")
    assert second.editor.graph.room("room_1").type == "living room", "the first is still at work on that"
    for workspace in (first, second, first):
        assert workspace.save() == f"Saved to {flat_file}."
    assert [room.type for room in load(flat_file)][:2] == ["den", "gallery"]


def test_an_undo_that_cannot_be_joined_with_anothers_work_goes_beside_it(flat_file):
    first = corrected(flat_file, "room_1", "den")
    first.save()
    first.editor.undo()
    corrected(flat_file, "room_2", "gallery").save()
    assert "flat.graph-2.json" in first.save()
    assert (load(flat_file).room("room_2").type, load(first.path).corrected) == ("gallery", False)


def test_unsaved_work_comes_back_onto_a_file_that_has_changed(flat_file):
    corrected(flat_file, "room_1", "den").close()
    editor = Editor(build({"objects": renumbered(json.loads(FLAT.read_text())["objects"])}))
    editor.rename_room("room_5", "Theirs")
    editor.save(flat_file)
    workspace = Workspace(load(flat_file), flat_file)
    graph = workspace.editor.graph
    assert (graph.room(graph.find("sofa")[0].room).type, graph.room("room_5").name) == ("den", "Theirs")
    workspace.close()


def test_an_unsaved_undo_comes_back_too(flat_file):
    workspace = corrected(flat_file, "room_1", "den")
    workspace.save()
    workspace.editor.undo()
    workspace.remember()
    workspace.close()
    again = Workspace(load(flat_file), flat_file)
    assert (again.is_saved, again.editor.graph.corrected) == (False, False)
    assert again.save() == f"Saved to {flat_file}."


def test_the_server_answers_only_its_own_page(serve, flat_file):
    url, action = serve(flat_file).url, {"kind": "remove", "objects": ["1"]}
    for headers in ({"Origin": "http://example.test"}, {"Host": "example.test"}, {"Content-Type": "text/plain"}):
        assert post(url, "/do", action, **headers) == 403
    assert "error" in post(url, "/do", {"kind": "explode"})
    assert "no longer in the graph" in post(url, "/do", {"kind": "remove", "objects": ["999"]})["error"]
    assert post(url, "/state", None)["answer"]["saved"]
