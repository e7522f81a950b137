"""The viewer's server. It has the graph, and each page has its own view and selection."""

import ipaddress
import os
import socket
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

import msgspec

from roomgraph.core import files
from roomgraph.core.errors import RoomgraphError
from roomgraph.view import actions
from roomgraph.view.document import page
from roomgraph.view.picture import picture_of
from roomgraph.view.points import Cloud
from roomgraph.view.workspace import Workspace

LOOPBACK = "127.0.0.1"
LONGEST_REQUEST = 2**24
PORTS_TRIED = 20


class Viewer:
    """It listens at once, on the port or the next that is free. `server.serve_forever()` answers."""

    def __init__(
        self, workspace: Workspace, cloud: Cloud | None = None, host: str = LOOPBACK, port: int = 8080
    ) -> None:
        self.workspace, self.host, self.page = workspace, host, page(None, cloud)
        self.lock = Lock()
        self._shown, self._version = workspace.editor.graph, os.urandom(4).hex()
        self.server = _listening(host, port, type("Handler", (_Handler,), {"viewer": self}))
        self.url = f"http://{LOOPBACK if host == '0.0.0.0' else host}:{self.server.server_port}"

    def close(self) -> None:
        self.server.server_close()
        with self.lock:  # an action that is under way is kept first
            self.workspace.close()

    def answer(self, path: str, request: Any) -> Any:
        workspace = self.workspace
        with self.lock:
            workspace.follow()
            graph = workspace.editor.graph
            if path == "/state":
                return self._state(request)
            if path == "/do":
                return {"message": self._do(files.convert(request, actions.Action))}
        if path == "/find":
            return actions.search(files.convert(request, actions.Search), graph)
        if path == "/route":
            return actions.route(files.convert(request, actions.Trip), graph)
        raise RoomgraphError("there is no such request")

    def _do(self, action: actions.Action) -> str:
        workspace = self.workspace
        if action.kind == "save":
            return workspace.save()
        message = actions.perform(action, workspace.editor)
        try:
            workspace.remember()
        except RoomgraphError as error:
            return f"{message} It will be lost if the viewer stops before you save: {error}"
        return message

    def _state(self, version: object) -> dict[str, Any]:
        """With the picture, unless the page has this version of it."""
        workspace, editor = self.workspace, self.workspace.editor
        if editor.graph is not self._shown:
            self._shown, self._version = editor.graph, os.urandom(4).hex()
        return {
            "version": self._version,
            "picture": None if version == self._version else picture_of(editor.graph),
            "undo": editor.to_undo,
            "redo": editor.to_redo,
            "saved": workspace.is_saved,
            "notices": [] if workspace.is_saved else workspace.notices,
        }


def _listening(host: str, port: int, handler: type[BaseHTTPRequestHandler]) -> ThreadingHTTPServer:
    for own in range(port, min(port + PORTS_TRIED, 2**16)):
        try:
            return ThreadingHTTPServer((host, own), handler)
        except OSError as error:
            cause = error.strerror
    raise RoomgraphError(f"can't listen on {host}:{port}: {cause}")


class _Handler(BaseHTTPRequestHandler):
    viewer: Viewer
    timeout = 60

    def do_GET(self) -> None:
        if self._is_allowed() and self.path.partition("?")[0] == "/":
            return self._send(HTTPStatus.OK, "text/html; charset=utf-8", self.viewer.page)
        return self._send(HTTPStatus.NOT_FOUND, "text/plain", b"")

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        is_json = self.headers.get_content_type() == "application/json"
        if not self._is_allowed() or not is_json or not length.isdecimal() or int(length[:12]) > LONGEST_REQUEST:
            return self._send(HTTPStatus.FORBIDDEN, "text/plain", b"")
        try:
            request = files.parse_json(files.decode(self.rfile.read(int(length))))
            reply = {"answer": self.viewer.answer(self.path, request)}
        except RoomgraphError as error:
            reply = {"error": str(error)}
        return self._send(HTTPStatus.OK, "application/json", msgspec.json.encode(reply))

    def _is_allowed(self) -> bool:
        """Another site's page may neither post here, nor reach this machine under a name of its own."""
        host = self.headers.get("Host", "")
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in ("localhost", self.viewer.host.lower(), socket.gethostname().lower()):
                ipaddress.ip_address(name)
        except ValueError:
            return False
        return self.headers.get("Origin", f"http://{host}").partition("://")[2] == host

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        self.send_response(status)
        headers = {"Content-Type": kind, "Content-Length": str(len(content)), "Cache-Control": "no-store"}
        for name, value in (headers | {"X-Frame-Options": "DENY"}).items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # the tab was closed
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_: Any) -> None:
        pass
