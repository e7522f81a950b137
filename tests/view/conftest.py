import contextlib
import shutil
import threading

import pytest

import roomgraph
from roomgraph.view.viewer import Viewer
from roomgraph.view.workspace import Workspace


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
def tab(browser):
    """Opens an address. No script may fail in any tab."""
    pages, errors = [], []

    def open_tab(url):
        pages.append(page := browser.new_page(viewport={"width": 1200, "height": 750}))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        page.locator("#labels span").first.wait_for()
        return page

    yield open_tab
    for page in pages:
        page.close()
    assert not errors


@pytest.fixture
def serve():
    """Starts a viewer of a graph's file."""
    with contextlib.ExitStack() as stack:

        def start(path, cloud=None):
            viewer = Viewer(Workspace(roomgraph.load(path), path), cloud, port=0)
            threading.Thread(target=viewer.server.serve_forever, args=[0.02], daemon=True).start()
            stack.callback(viewer.close)
            stack.callback(viewer.server.shutdown)
            return viewer

        yield start
