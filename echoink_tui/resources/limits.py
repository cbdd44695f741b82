"""What the `tools` of a command or custom agent leave to a turn. They narrow and never widen."""

import re
from collections.abc import Sequence

from echoink_tui.i18n import _
from echoink_tui.protocol.steps import ToolCall

_SPELLINGS = {
    "read": "read search grep glob ls list think",
    "edit": "edit write multiedit notebookedit patch apply_patch delete move",
    "shell": "shell bash execute",
    "fetch": "fetch webfetch websearch web",
}
_GROUPS = {name: group for group, names in _SPELLINGS.items() for name in names.split()}


class ToolLimit:
    def __init__(self, owner: str, names: Sequence[str]) -> None:
        self._owner = owner
        off = {_GROUPS.get(name[1:], name[1:]) for name in names if name[0] == "-"}
        self._allowed = {_GROUPS.get(name, name) for name in names if name[0] != "-"} - off

    @property
    def only_reads(self) -> bool:
        return self._allowed <= {"read", "fetch"}

    def refusal(self, call: ToolCall) -> str:
        """Why the call is denied, or nothing. Reading is always left to the permission level."""
        group = "edit" if call.diffs else _GROUPS.get(call.kind, call.kind)
        if group == "read" or group in self._allowed:
            return ""
        if group not in _SPELLINGS and any(_names(name, call.title) for name in self._allowed):
            return ""
        return _("It is not among the tools of {name}.").format(name=self._owner)


def _names(name: str, title: str) -> bool:
    """`server` and `mcp__server__tool` both name the call `server: tool`."""
    words = re.split(r"__|[\s:/]+", title.lower())
    parts = set(name.removeprefix("mcp__").split("__")) - {"*"}
    return name not in _SPELLINGS and parts <= set(words)
