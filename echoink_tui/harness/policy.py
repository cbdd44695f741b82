"""Answers an agent's request by the permission level, or says that the user must."""

import os
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from echoink_tui.backends.session import SessionSpec
from echoink_tui.harness.blocklist import blocking_rule
from echoink_tui.i18n import _
from echoink_tui.protocol.steps import ToolCall

_READS = ("read", "search", "think")
_WRITES = ("edit", "delete", "move")
# Lower case, because many file systems ignore it.
_GUARDED = {".obsidian", ".git", ".echoink", ".raw-digest-registry.json", "llm-wiki.md"}


@dataclass(frozen=True)
class Verdict:
    action: Literal["allow", "ask", "deny"]
    reason: str = ""
    habit: str = ""
    """What an answer of "always" covers from then on; empty where it must not be given."""


def judge(
    call: ToolCall,
    spec: SessionSpec,
    *,
    blocked_commands: Sequence[str] = (),
    habits: Container[str] = (),
) -> Verdict:
    if rule := blocking_rule(call.command, blocked_commands):
        return Verdict("deny", _("It matches the blocked command “{rule}”.").format(rule=rule))
    named = [spec.cwd / path for path in (*call.paths, *(diff.path for diff in call.diffs))]
    paths = [Path(os.path.realpath(path)) for path in named]
    if call.kind in _READS and not call.diffs:
        hidden = [*spec.export_folders, *spec.unreadable]
        if any(_is_inside(path, hidden) for path in paths):
            return Verdict("deny", _("Agents may not read that file."))
        return Verdict("allow")
    if spec.permission == "full":
        return Verdict("allow")
    if spec.permission == "read-only" and call.kind != "fetch":
        return Verdict("deny", _("This turn is read-only."))
    habit = f"{call.kind} {call.cwd} {call.command or call.title}"
    if call.kind in _WRITES and not call.command:
        writable = [spec.cwd, *spec.extra_folders, *spec.export_folders]
        if not paths:
            return Verdict("ask")
        if not all(_is_inside(path, writable) for path in paths):
            return Verdict("ask", _("This is outside the working folder."))
        if any(_is_guarded(path, spec.cwd) for path in (*named, *paths)):
            return Verdict("ask", _("This file holds settings or history."))
        if spec.permission == "edit":
            return Verdict("allow")
        habit = f"{call.kind} in {spec.cwd}"
    return Verdict("allow") if habit in habits else Verdict("ask", habit=habit)


def _is_inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(os.path.realpath(folder)) for folder in folders)


def _is_guarded(path: Path, cwd: Path) -> bool:
    parts = path.relative_to(cwd).parts if path.is_relative_to(cwd) else path.parts
    return not _GUARDED.isdisjoint(part.lower() for part in parts)
