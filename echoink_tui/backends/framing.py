"""Cuts an agent's output into lines, and lines into JSON-RPC messages."""

import json

from echoink_tui.backends.session import AgentError
from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json

MESSAGE_MIB = 64


class Lines:
    def __init__(self, limit: int = MESSAGE_MIB << 20) -> None:
        self._limit = limit
        self._open = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        """The lines that `data` completes."""
        first, *lines = data.split(b"\n")
        self._open += first
        if len(self._open) > self._limit:
            self._open.clear()
            raise AgentError(
                _("The agent sent a message of more than {limit} MiB.").format(limit=MESSAGE_MIB),
                _("Send the message again, and ask for less output at a time."),
            )
        if not lines:
            return []
        first, self._open = bytes(self._open), bytearray(lines.pop())
        return [first, *lines]


def message_in(line: bytes) -> Json | None:
    """None for noise, such as a banner or a log line."""
    try:
        message = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(message, dict) or not isinstance(message.get("id"), int | str | None):
        return None
    is_reply = "id" in message and ("result" in message or "error" in message)
    return message if is_reply or isinstance(message.get("method"), str) else None
