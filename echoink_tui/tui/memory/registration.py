"""Opens the Memory tab, and says what a capture has kept."""

from anyio.to_thread import run_sync

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_, _, ngettext
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.home.offers import HomeLine, HomeLines
from echoink_tui.tui.registry import Action, Registry, ScreenCommand
from echoink_tui.tui.shell.deck import Tab
from echoink_tui.workspace.memory import Memory

_SUMMARY = N_("Search, confirm and delete memories")


def register(registry: Registry) -> None:
    registry.add(
        Action("memory.open", N_("Memory"), _SUMMARY, _open, "alt+m"),
        ScreenCommand(
            "memory", _SUMMARY, lambda pane, query: _open(pane.echoink, query), ("记忆",)
        ),
    )
    registry.offer(HomeLines(_waiting))
    registry.on_start.append(_announce_captures)


async def _open(app: EchoInkApp, query: str = "") -> None:
    from echoink_tui.tui.memory.browser import MemoryBrowser
    from echoink_tui.tui.shell.browser import show_browser

    await show_browser(app, Tab("memory", _("Memory"), lambda: MemoryBrowser(app)), query)


async def _waiting(app: EchoInkApp) -> list[HomeLine]:
    memory = app.workspace.part(Memory)
    try:
        count = len((await run_sync(memory.store.read)).waiting) if memory.is_on else 0
    except EchoInkError:
        return [HomeLine(_("Memory needs to be recovered"), _open)]
    text = ngettext("{count} memory to confirm", "{count} memories to confirm", count)
    return [HomeLine(text.format(count=count), _open)] if count else []


def _announce_captures(app: EchoInkApp) -> None:
    admitted = app.workspace.part(Memory).admitted
    admitted.listen(lambda admission: app.attempt(app.tell, admission.message()))
