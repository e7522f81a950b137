import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import settings
from support import FLAT, ROOT

import roomgraph

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def flat():
    return roomgraph.build(roomgraph.read(FLAT))


@pytest.fixture
def flat_file(flat, tmp_path):
    flat.save(tmp_path / "flat.graph.json")
    return tmp_path / "flat.graph.json"


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the research data sets in ../shared/data")
    return folder


@pytest.fixture
def endpoint():
    """A chat server on the loopback address, which gives its `queue` and then `reply`, and keeps what it was sent."""
    pytest.importorskip("httpx2")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(
                (dict(self.headers), json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            )
            time.sleep(server.delay)
            status, reply = server.queue.pop(0) if server.queue else (server.status, server.reply)
            self.send_response(status)
            self.send_header("Retry-After", server.retry_after)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            with contextlib.suppress(OSError):  # the client may have given up
                for _ in range(server.trickle):
                    self.wfile.write(b" ")
                    time.sleep(0.2)
                self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.delay, server.status, server.url = [], 0, 200, f"http://127.0.0.1:{server.server_port}/v1"
    server.queue, server.trickle, server.retry_after = [], 0, "0"
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
