"""Opens the Skills and Trust tabs, and completes the names of resources in the composer."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from anyio.to_thread import run_sync

from echoink_tui.i18n import N_, _
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.registry import Action, Registry, ScreenCommand, Suggestion
from echoink_tui.tui.shell.deck import Tab
from echoink_tui.workspace.resources import Resources

if TYPE_CHECKING:
    from echoink_tui.tui.chat.pane import ChatPane

_GROUP = N_("Resources")
_SKILLS = N_("Skills, commands and custom agents")
_SERVERS = N_("MCP servers")
_TRUST = N_("Approve what this vault's files would run")


def register(registry: Registry) -> None:
    registry.add(
        Action("resources.open", _GROUP, _SKILLS, _open, "alt+s"),
        Action("resources.mcp", _GROUP, _SERVERS, partial(_open, query="mcp ")),
        Action("resources.trust", _GROUP, _TRUST, _open_trust),
        ScreenCommand("skills", _SKILLS, lambda pane, query: _open(pane.echoink, query)),
        ScreenCommand("mcp", _SERVERS, lambda pane, query: _open(pane.echoink, f"mcp {query}")),
        ScreenCommand("trust", _TRUST, lambda pane, query: _open_trust(pane.echoink, query)),
    )
    registry.completers["@"].insert(0, _mentions)
    registry.completers["/"].insert(0, _refresh_commands)


async def _open_trust(app: EchoInkApp, query: str = "") -> None:
    from echoink_tui.tui.resources.trust import TrustBrowser
    from echoink_tui.tui.shell.browser import show_browser

    await show_browser(app, Tab("trust", _("Trust"), lambda: TrustBrowser(app)), query)


async def _open(app: EchoInkApp, query: str = "") -> None:
    from echoink_tui.tui.resources.browser import ResourceBrowser
    from echoink_tui.tui.shell.browser import show_browser

    await show_browser(app, Tab("resources", _("Skills"), lambda: ResourceBrowser(app)), query)


async def _mentions(pane: "ChatPane", typed: str) -> Sequence[Suggestion]:
    from echoink_tui.resources.guidance import mentionable
    from echoink_tui.resources.mentions import mention_of
    from echoink_tui.resources.resource import scope_of

    home, scope = pane.echoink.workspace.home, scope_of(pane.conversation.kind)
    return [
        Suggestion(mention_of(resource), f"{mention_of(resource)} ", resource.description)
        for resource in await run_sync(mentionable, home, scope, typed)
    ]


async def _refresh_commands(pane: "ChatPane", _typed: str) -> Sequence[Suggestion]:
    """The custom commands are then listed with all the others."""
    await pane.echoink.workspace.part(Resources).refresh_commands()
    return []
