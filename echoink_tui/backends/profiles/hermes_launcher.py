"""Starts Hermes with only the tools that its first argument lists, and none of its MCP servers.

It runs in Hermes's own Python, so it imports nothing of ours. If Hermes no longer has a name that
is changed here, it does not start.
"""

import sys
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

_A_DAY = 24 * 3600


def _replace(module_name: str, name: str, value: Any) -> None:
    module = import_module(module_name)
    getattr(module, name)
    setattr(module, name, value)


def _refuse_patch(_arguments: object) -> NoReturn:
    raise ValueError("use the replace mode, one file at a time")


def _hold(allowed: list[str]) -> None:
    toolset = import_module("toolsets").TOOLSETS["hermes-acp"]
    toolset.update(tools=[tool for tool in toolset["tools"] if tool in allowed], includes=[])
    _replace("tools.mcp_tool", "_load_mcp_config", dict)
    edits = "acp_adapter.edit_approval"
    # Its request for a patch of several files names them all as one path, which nobody can check.
    _replace(edits, "_proposal_for_patch_v4a", _refuse_patch)
    # By itself it waits only a minute for the user's answer.
    requester = import_module(edits).make_acp_edit_approval_requester
    _replace(edits, requester.__name__, partial(requester, timeout=_A_DAY))


if __name__ == "__main__":
    tools = sys.argv.pop(1).split(",")
    hermes = import_module("hermes_cli.main")  # first, since importing it selects the profile
    try:
        _hold(tools)
    except (ImportError, AttributeError, KeyError) as error:
        sys.exit(f"This release of Hermes can only be used at the level full: {error!r}")
    sys.exit(hermes.main())
