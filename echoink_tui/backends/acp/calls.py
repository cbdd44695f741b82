"""ACP's tool calls as ours. Any field of an update may be absent, so updates are merged."""

import json
import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

from echoink_tui.backends.acp.content import text_of
from echoink_tui.backends.outputs import clipped
from echoink_tui.protocol.json_object import Json
from echoink_tui.protocol.steps import FileDiff, ToolCall, ToolKind, ToolStatus

_KINDS: dict[str, ToolKind] = {kind: kind for kind in get_args(ToolKind)}
_ENDS: dict[str, ToolStatus] = {"completed": "completed", "failed": "failed"}
_PATH_FIELDS = ("file_path", "filePath", "filepath", "notebook_path", "path", "dir_path")


class Calls:
    """Those of one turn."""

    def __init__(self, cwd: Path) -> None:
        self._cwd = str(cwd)
        self._calls: dict[str, ToolCall] = {}
        self.mode_switches: set[str] = set()
        """The ids of calls that would change the session's mode."""

    @property
    def any_running(self) -> bool:
        return any(call.status == "running" for call in self._calls.values())

    def close(self, call: ToolCall, status: Literal["denied", "stopped"]) -> ToolCall:
        """Agents report both as a failure, so what they say later doesn't change it."""
        self._calls[call.id] = replace(self._calls[call.id], status=status)
        return self._calls[call.id]

    def merge(self, update: Json) -> ToolCall:
        call_id = str(update["toolCallId"])
        old = self._calls.get(call_id) or ToolCall(call_id, "other", "")
        kind = _KINDS.get(str(update.get("kind")), old.kind)
        if update.get("kind") == "switch_mode":
            self.mode_switches.add(call_id)
        raw = update["rawInput"] if isinstance(update.get("rawInput"), dict) else {}
        content = update.get("content") or ()
        title = str(update.get("title") or old.title)
        diffs = tuple(self._diff(part) for part in content if part.get("type") == "diff")
        named = [place["path"] for place in update.get("locations") or ()]
        named += [raw[name] for name in _PATH_FIELDS if isinstance(raw.get(name), str)]
        paths = (*old.paths, *map(self._absolute, named), *(diff.path for diff in diffs))
        command = _command(raw.get("command"))
        if not command and kind == "execute":
            # Without input the title is the command, or a placeholder until the input comes.
            command = title if old.command in ("", old.title) else old.command
        folder = raw.get("cwd") or raw.get("workdir") or raw.get("dir_path") or old.cwd or self._cwd
        output = "\n".join(text_of(part["content"]) for part in content if "content" in part)
        ended = _ENDS.get(str(update.get("status")), old.status)
        self._calls[call_id] = ToolCall(
            call_id,
            kind,
            title,
            old.status if old.status in ("denied", "stopped") else ended,
            () if kind == "execute" else tuple(dict.fromkeys(paths)),
            command or old.command,
            self._absolute(str(folder)) if command or old.command else "",
            diffs or old.diffs,
            clipped(output or _raw_output(update) or old.output),
        )
        return self._calls[call_id]

    def _absolute(self, path: str) -> str:
        return os.path.join(self._cwd, os.path.expanduser(path))

    def _diff(self, part: Json) -> FileDiff:
        old, new = part.get("oldText"), part.get("newText")
        return FileDiff(
            self._absolute(part["path"]), None if old is None else str(old), str(new or "")
        )


def _command(value: Any) -> str:
    return shlex.join(map(str, value)) if isinstance(value, list) else str(value or "")


def _raw_output(update: Json) -> str:
    meta = update.get("_meta") or {}
    raw = (meta.get("terminal_output_delta") or {}).get("data") or update.get("rawOutput")
    return raw if isinstance(raw, str) else json.dumps(raw, ensure_ascii=False) if raw else ""
