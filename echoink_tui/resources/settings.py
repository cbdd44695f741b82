"""The settings of skills and MCP servers."""

from dataclasses import dataclass

from echoink_tui.i18n import N_
from echoink_tui.store.settings import Section, setting


@dataclass(frozen=True)
class ResourceSettings(Section):
    key = "resources"
    title = N_("Skills and MCP")

    context_saving: bool = setting(
        False, N_("Offer an MCP server only in conversations that mention it as @MCP/name.")
    )
