"""The agent's end of JSON-RPC. It blocks, which keeps the process small and quick to start."""

import json
import threading
from collections.abc import Iterator
from itertools import count
from queue import SimpleQueue
from typing import Any, BinaryIO

from echoink_tui.protocol.json_object import Json

PARSE_ERROR = -32700
NO_SUCH_METHOD = -32601
BAD_PARAMETERS = -32602
FAILED = -32603


class Wire:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self.cancelled: set[str] = set()
        """The sessions whose running prompt the client has cancelled."""
        self._incoming, self._outgoing = incoming, outgoing
        self._requests: SimpleQueue[Json | None] = SimpleQueue()
        self._replies: SimpleQueue[Json | None] = SimpleQueue()
        self._ids = count()
        self._sending = threading.Lock()

    def requests(self) -> Iterator[Json]:
        threading.Thread(target=self._read, daemon=True).start()
        return iter(self._requests.get, None)

    def send(self, **message: Any) -> None:
        with self._sending:
            self._outgoing.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._outgoing.flush()

    def ask(self, method: str, params: Json) -> Any:
        """The client's result. None if it fails, cancels the prompt or goes away."""
        asked = next(self._ids)
        self.send(id=asked, method=method, params=params)
        while params["sessionId"] not in self.cancelled:
            reply = self._replies.get()
            if reply is None:
                self._replies.put(None)
                break
            if reply.get("id") == asked:
                return reply.get("result")
        return None

    def _read(self) -> None:
        try:
            for line in self._incoming:
                if line.strip():
                    self._route(line)
        finally:
            self._replies.put(None)
            self._requests.put(None)

    def _route(self, line: bytes) -> None:
        try:
            message = dict(json.loads(line))
            session = str(dict(message.get("params") or {}).get("sessionId"))
        except (ValueError, TypeError) as error:
            self.send(id=None, error={"code": PARSE_ERROR, "message": str(error)})
            return
        if "method" not in message:
            self._replies.put(message)
        elif message["method"] == "session/cancel":
            self.cancelled.add(session)
            self._replies.put({})
        elif "id" in message:
            if message["method"] == "session/prompt":
                self.cancelled.discard(session)
            self._requests.put(message)
