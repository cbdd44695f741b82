"""Serves the tool as JSON over HTTP on loopback, for other programs. Nothing is logged."""

import hmac
import json
import socketserver
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

import anyio

from echoink_tui.diary.calls import tool_definition
from echoink_tui.diary.client import ROUTE
from echoink_tui.diary.errors import DiaryError
from echoink_tui.errors import reason
from echoink_tui.harness.background import explained
from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json

Answer = Callable[[object], Json]
"""Called in a thread of its own."""

_LOOPBACK = "127.0.0.1"
_MAX_BYTES = 8 * 2**20
_STATUSES = {
    "locked": HTTPStatus.LOCKED,
    "not_found": HTTPStatus.NOT_FOUND,
    "no_diary": HTTPStatus.CONFLICT,
    "damaged": HTTPStatus.CONFLICT,
    "invalid": HTTPStatus.BAD_REQUEST,
}


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 64
    timeout = 0

    def __init__(self, port: int, token: str, answer: Answer) -> None:
        super().__init__((_LOOPBACK, port), _Handler)
        self.token, self.answer = token, answer
        self.hosts = [f"{name}:{self.server_address[1]}" for name in (_LOOPBACK, "localhost")]

    def handle_error(self, request: Any, client_address: Any) -> None:
        """The default prints a traceback over the screen whenever a client hangs up."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def do_GET(self) -> None:
        if self._is_admitted():
            self._send(HTTPStatus.OK, tool_definition())

    def do_POST(self) -> None:
        if not self._is_admitted():
            return None
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > _MAX_BYTES:
            why = _("A request states its length, which is at most 8 MiB.")
            return self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "invalid", why)
        try:
            arguments = json.loads(self.rfile.read(int(length)))
        except (ValueError, RecursionError):
            return self._refuse(HTTPStatus.BAD_REQUEST, "invalid", _("The body is not JSON."))
        try:
            reply = self.server.answer(arguments)
        except Exception as raised:
            error = explained(raised)
            code = error.code if isinstance(error, DiaryError) else "failed"
            self._refuse(_STATUSES.get(code, HTTPStatus.INTERNAL_SERVER_ERROR), code, str(error))
        else:
            self._send(HTTPStatus.OK, reply)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _is_admitted(self) -> bool:
        hosts, origin = self.server.hosts, self.headers.get("Origin")
        expected = f"Bearer {self.server.token}".encode()
        # A web page can reach loopback too, under a name of its own that resolves here.
        if self.headers.get("Host", "").lower() not in hosts or (
            origin is not None and origin not in [f"http://{host}" for host in hosts]
        ):
            self._refuse(HTTPStatus.FORBIDDEN, "forbidden", _("That host or origin is refused."))
        elif not hmac.compare_digest(self.headers.get("Authorization", "").encode(), expected):
            why = _("The token is missing or wrong. `echoink diary api` prints it.")
            self._refuse(HTTPStatus.UNAUTHORIZED, "unauthorized", why)
        elif self.path != ROUTE:
            why = _("The only address here is {path}.").format(path=ROUTE)
            self._refuse(HTTPStatus.NOT_FOUND, "not_found", why)
        else:
            return True
        return False

    def _refuse(self, status: HTTPStatus, code: str, message: str) -> None:
        self._send(status, {"error": code, "message": message})

    def _send(self, status: HTTPStatus, reply: Json) -> None:
        body = json.dumps(reply, ensure_ascii=False).encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)


async def serve(
    port: int, token: str, answer: Answer, listening: Callable[[str], Awaitable[None]]
) -> None:
    """Until cancelled. `listening` is told the host and port."""
    try:
        server = _Server(port, token, answer)
    except (OSError, OverflowError) as error:
        raise DiaryError(
            _("The diary's API cannot use port {port}: {error}.").format(
                port=port, error=reason(error)
            ),
            _("Set diary.api_port to another port, or to 0."),
        ) from error
    with server:
        await listening(server.hosts[0])
        while True:
            await anyio.wait_readable(server.socket)
            server.handle_request()
