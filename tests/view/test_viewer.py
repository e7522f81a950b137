import contextlib
import io
import json
import shutil
import time

import pytest
from support import HOSTILE, bathroom, run, thing

pytest.importorskip("matplotlib")
pytest.importorskip("viser")

from matplotlib.image import imread

import roomgraph
from roomgraph.readers.options import read_options
from roomgraph.readers.source import Source
from roomgraph.research.benchmark.samples import WRITERS
from roomgraph.view.points import read_points
from roomgraph.view.viewer import Viewer


def test_a_scans_points_are_in_the_graphs_frame(tmp_path):
    folder = WRITERS["scannet"](roomgraph.Scene.from_dict({"objects": bathroom()}), tmp_path)
    cloud = read_points(Source(folder, read_options()), roomgraph.build(roomgraph.read(folder)))
    assert cloud.xyz[:, 0].max() == pytest.approx(2.1, abs=1e-3)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=chromium, args=["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        )


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1100, "height": 700})
    page.set_default_timeout(30_000)
    yield page
    page.close()


@contextlib.contextmanager
def serving(path):
    viewer = Viewer(roomgraph.load(path), path, port=0)
    try:
        yield viewer
    finally:
        viewer.server.stop()


def wait_for_colour(page):
    """Until the left part of the page, where the scene is, shows some."""
    for _ in range(100):
        pixels = imread(io.BytesIO(page.screenshot()))[:, :600, :3]
        if (pixels.max(-1) - pixels.min(-1) > 0.15).mean() > 0.005:
            return True
        time.sleep(0.2)
    return False


def control(page, label):
    return page.get_by_text(label, exact=True).locator("xpath=following::input[1]")


def choose(page, label, option):
    control(page, label).click()
    page.get_by_role("option", name=option).first.click()


def test_load_search_correct_save_reload(page, flat_file):
    with serving(flat_file) as viewer:
        assert viewer.server.get_host() == "127.0.0.1"
        page.goto(viewer.url)
        assert wait_for_colour(page)
        control(page, "Find").fill("shampoo")
        page.get_by_text("1. shower, bathroom").wait_for()

        choose(page, "Least confident", "[room_1]")
        page.get_by_text("Room room_1: living room").wait_for()
        choose(page, "It is", "library")
        page.get_by_role("button", name="Apply").click()
        page.get_by_text("Room room_1: library, corrected").wait_for()

        choose(page, "Least confident", "[room_1/2]")
        page.get_by_text("Region room_1/2").wait_for()
        choose(page, "Move to", "room: kitchen")
        page.get_by_role("button", name="Move").click()
        page.get_by_text("Click a box").wait_for()
        assert viewer.editor.graph.room_of(viewer.editor.graph.object(7)).type == "kitchen"
        page.get_by_role("button", name="Undo").click()
        page.get_by_role("button", name="Save").click()
        page.get_by_text("Saved to").wait_for()

    saved = roomgraph.load(flat_file)
    assert (saved.room("room_1").type, saved.room("room_1").corrected) == ("library", True)
    assert saved.room_of(saved.object(7)).id == "room_1"
    with serving(flat_file) as viewer:
        page.goto(viewer.url)
        control(page, "Find").fill("sofa")
        page.get_by_text("1. sofa, library: seen").wait_for()


def test_clicking_a_box_shows_its_label_as_text(page, tmp_path):
    roomgraph.build({"id": HOSTILE, "objects": [thing(1, HOSTILE, [0, 0, 1.5], [1.5, 1.5, 3])]}).save(
        tmp_path / "a.json"
    )
    with serving(tmp_path / "a.json") as viewer:
        page.goto(viewer.url)
        page.get_by_text("Click a box").wait_for()
        details = page.get_by_text(f"Object 1: {HOSTILE}")
        for _ in range(40):
            page.mouse.click(350, 520)
            page.wait_for_timeout(300)
            if details.count():
                break
        assert details.count() == 1
        assert page.evaluate("window.ran") is None


def test_the_html_file_opens_offline(page, tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps({"id": HOSTILE, "objects": bathroom()}))
    run("view", tmp_path / "scene.json", "--html", tmp_path / "scene.html")
    asked = []
    page.route("http*://**", lambda route: (asked.append(route.request.url), route.abort()))
    page.goto((tmp_path / "scene.html").as_uri())
    assert wait_for_colour(page)
    assert page.evaluate("window.ran") is None
    assert not asked


def test_two_viewers_of_one_file_both_keep_their_work(flat_file):
    with serving(flat_file) as first, serving(flat_file) as second:
        for viewer, name in ((first, "den"), (second, "study")):
            viewer.editor.set_room_type("room_1", name)
            viewer._save()
        assert "flat.graph-2.json" in second.status.content
    assert [roomgraph.load(path).room("room_1").type for path in (flat_file, second.path)] == ["den", "study"]
