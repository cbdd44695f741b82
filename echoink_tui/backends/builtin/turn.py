"""One prompt, and what a skill can do about it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from echoink_tui.backends.builtin.wire import Wire
from echoink_tui.i18n import _, choose_language

if TYPE_CHECKING:
    from echoink_tui.store.privacy import PrivacySettings
    from echoink_tui.vault.vault import Vault


class Cancelled(Exception):
    """The client has stopped the prompt."""


@dataclass
class Session:
    id: str
    cwd: Path
    read_only: bool = False

    @cached_property
    def vault(self) -> "Vault":
        from echoink_tui.store.home import find_home
        from echoink_tui.vault.vault import Vault

        return Vault(find_home(self.cwd))


class Turn:
    def __init__(self, wire: Wire, session: Session, request: str, references: str) -> None:
        self.session = session
        self.request = request.strip()
        """The prompt's last text block."""
        self.references = references
        """The blocks before it: quoted material, which is never taken for a request."""
        self._wire = wire
        choose_language("zh" if _is_chinese(request) else "auto")

    @cached_property
    def vault(self) -> "Vault":
        """The working folder, with its index level with the disk."""
        self.session.vault.catch_up(lambda done, total: self.stop_if_cancelled())
        return self.session.vault

    @cached_property
    def privacy(self) -> "PrivacySettings":
        from echoink_tui.store.privacy import PrivacySettings
        from echoink_tui.store.settings import Settings

        return Settings(self.session.vault.root).get(PrivacySettings)

    def stop_if_cancelled(self) -> None:
        if self.session.id in self._wire.cancelled:
            raise Cancelled

    def say(self, text: str) -> None:
        self.stop_if_cancelled()
        self._update("agent_message_chunk", content={"type": "text", "text": text})

    @contextmanager
    def tool(self, kind: str, title: str, **details: Any) -> Iterator[dict[str, Any]]:
        """Report a tool call. What is put into the yielded fields goes out when it ends."""
        call = {"toolCallId": os.urandom(6).hex(), "kind": kind, "title": title, **details}
        self._update("tool_call", **call, status="in_progress")
        try:
            yield call
        except BaseException:
            call["status"] = "failed"
            raise
        finally:
            self._update("tool_call_update", **({"status": "completed"} | call))

    def write(self, path: str, text: str, *, seen: bytes | None) -> bool:
        """Show the change, and make it if the user agrees. `seen` is the file as last read."""
        from echoink_tui.changes.text import as_bytes, as_text
        from echoink_tui.changes.writing import Write, write_files

        if self.session.read_only:
            return False
        vault = self.session.vault
        file = str(vault.locate(path))
        old = None if seen is None else as_text(seen)
        title = _("Create {path}") if seen is None else _("Edit {path}")
        diff = {"type": "diff", "path": file, "oldText": old, "newText": text}
        with self.tool(
            "edit", title.format(path=path), content=[diff], locations=[{"path": file}]
        ) as call:
            if not self.is_allowed(call):
                call["status"] = "failed"
                return False
            write_files(vault.home, [Write(path, as_bytes(text, like=seen), seen)], as_agent=True)
        return True

    def is_allowed(self, call: dict[str, Any]) -> bool:
        options = [
            {"optionId": "allow", "kind": "allow_once", "name": _("Allow")},
            {"optionId": "deny", "kind": "reject_once", "name": _("Deny")},
        ]
        question = {"sessionId": self.session.id, "toolCall": call, "options": options}
        reply = self._wire.ask("session/request_permission", question)
        self.stop_if_cancelled()
        match reply:
            case {"outcome": {"outcome": "selected", "optionId": "allow"}}:
                return True
            case {"outcome": {"outcome": "cancelled"}}:
                raise Cancelled
        return False

    def _update(self, kind: str, /, **fields: Any) -> None:
        params = {"sessionId": self.session.id, "update": {"sessionUpdate": kind, **fields}}
        self._wire.send(method="session/update", params=params)


def _is_chinese(text: str) -> bool:
    return 4 * sum("\u4e00" <= letter <= "\u9fff" for letter in text[:200]) > len(text[:200])
