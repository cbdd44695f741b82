"""Codex's items as our tool calls."""

import json
import os
import shlex
from contextlib import suppress

from echoink_tui.backends.outputs import clipped
from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json
from echoink_tui.protocol.steps import FileDiff, ToolCall, ToolStatus

_STATUSES: dict[str, ToolStatus] = {
    "failed": "failed",
    "declined": "denied",
    "interrupted": "stopped",
}


def tool_call(item: Json, *, finished: bool, sandboxed: bool) -> ToolCall | None:
    """None for an item that is no call, such as a message."""
    call_id = item["id"]
    status = _STATUSES.get(str(item.get("status")), "completed" if finished else "running")
    match item["type"]:
        case "commandExecution":
            command = unwrapped(item["command"])
            return ToolCall(
                call_id,
                "execute",
                command,
                status,
                command=command,
                cwd=item["cwd"],
                output=clipped(item.get("aggregatedOutput") or ""),
                sandboxed=sandboxed,
            )
        case "fileChange":
            diffs = tuple(map(_diff, item["changes"]))
            moved = (change["kind"].get("move_path") for change in item["changes"])
            paths = (*(diff.path for diff in diffs), *filter(None, moved))
            title = _("Edit {files}").format(files=", ".join(map(os.path.basename, paths)))
            return ToolCall(call_id, "edit", title, status, paths, diffs=diffs)
        case "mcpToolCall":
            output = (item.get("error") or {}).get("message") or _output(item.get("result") or {})
            arguments = json.dumps(item.get("arguments") or {}, ensure_ascii=False)
            title = f"{item['server']}: {item['tool']} {arguments}"
            return ToolCall(call_id, "mcp", title, status, output=clipped(output))
        case "webSearch":
            title = _("Search the web for “{query}”").format(query=item["query"])
            return ToolCall(call_id, "fetch", title, status)
        case "imageView":
            return ToolCall(call_id, "read", _("Look at an image"), status, (item["path"],))
        case "imageGeneration":
            paths = (item["savedPath"],) if item.get("savedPath") else ()
            output = item.get("revisedPrompt") or ""
            return ToolCall(call_id, "other", _("Make an image"), status, paths, output=output)
        case "sleep":
            title = _("Wait for {seconds:g} seconds").format(seconds=item["durationMs"] / 1000)
            return ToolCall(call_id, "think", title, status)
        case "collabAgentToolCall":
            title = _("Work with a subagent")
            return ToolCall(call_id, "think", title, status, output=item.get("prompt") or "")
        case "contextCompaction":
            return ToolCall(call_id, "think", _("Shorten the agent's context"), status)
    return None


def unwrapped(command: str) -> str:
    """The command as the model wrote it, without the shell that Codex puts around it."""
    with suppress(ValueError):
        match shlex.split(command):
            case [shell, "-lc" | "-c", script] if shell.startswith(("/bin/", "/usr/bin/")):
                return script if shell.endswith("sh") else command
    return command


def _output(result: Json) -> str:
    parts = (part for part in result.get("content") or () if isinstance(part, dict))
    text = "\n".join(str(part["text"]) for part in parts if "text" in part)
    structured = result.get("structuredContent")
    return text if text or structured is None else json.dumps(structured, ensure_ascii=False)


def _diff(change: Json) -> FileDiff:
    """`diff` is the text of an added or deleted file, and unified hunks for any other."""
    path, text = change["path"], change["diff"]
    if change["kind"]["type"] == "add":
        return FileDiff(path, None, text)
    if change["kind"]["type"] == "delete":
        return FileDiff(path, text, None)
    lines = text.split("\n")
    old, new = (
        "".join(f"{line[1:]}\n" for line in lines if line.startswith((" ", sign))) for sign in "-+"
    )
    return FileDiff(path, old, new)
