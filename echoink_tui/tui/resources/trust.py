"""The Trust tab: what the vault's own files would run, to read and then approve."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from anyio.to_thread import run_sync
from textual.content import Content

from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.resources.supplies import Supply
from echoink_tui.resources.survey import supplies
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.shell.browser import Browser, Listing, Row, Verb, cell, paragraphs
from echoink_tui.tui.shell.dialog import Confirm
from echoink_tui.tui.shell.matching import matcher
from echoink_tui.workspace.notes import Notes


async def ask_approval(app: EchoInkApp, supply: Supply) -> bool:
    """What is approved is what was shown, even if the file has changed since."""
    warning = _("Approve it only if you trust whoever wrote it: it acts with all your rights.")
    dialog = Confirm(supply.title, f"{warning}\n\n{supply.shown}", _("approve"), danger=True)
    if approved := bool(await app.ask(dialog)):
        await run_sync(supply.approve, app.workspace.trust)
    return approved


class TrustBrowser(Browser[Supply]):
    def __init__(self, app: EchoInkApp) -> None:
        super().__init__(_("Search"))
        self._echoink = app
        self._vault = app.workspace.part(Notes).vault
        self._approved: set[Supply] = set()

    async def listing(self, query: str) -> Listing[Supply]:
        workspace = self._echoink.workspace
        folders = [Path(c.setup.workspace) for c in workspace.conversations.live.values()]
        found = await run_sync(
            supplies, self._vault, workspace.catalog, folders, abandon_on_cancel=True
        )
        self._approved = await run_sync(
            lambda: {s for s in found if s.is_approved(workspace.trust)}
        )
        matches, waiting = matcher(query), len(found) - len(self._approved)
        shown = [s for s in found if matches(f"{s.title} {s.shown}")]
        empty = _(
            "This vault has nothing that needs approval.\n\nMCP servers, shell lines in commands, "
            "agents' project settings and links out of the vault are listed here, and do nothing "
            "until you approve them on this device."
        )
        return Listing(
            [self._row(supply) for supply in sorted(shown, key=self._approved.__contains__)],
            _("{count} not approved").format(count=waiting) if waiting else "",
            _("Nothing found.") if found else empty,
        )

    def details(self, value: Supply) -> Content:
        return paragraphs(value.shown)

    def verbs(self, value: Supply | None) -> Sequence[Verb]:
        if value is None:
            return []
        if value in self._approved:
            return [Verb("r", _("revoke"), partial(self._revoke, value))]
        return [Verb("enter", _("review and approve"), partial(self._approve, value))]

    async def _approve(self, supply: Supply) -> None:
        if await ask_approval(self._echoink, supply):
            self._vault.live.rescan()

    async def _revoke(self, supply: Supply) -> None:
        await run_sync(self._echoink.workspace.trust.revoke, supply.subject)
        self._vault.live.rescan()

    def _row(self, supply: Supply) -> Row[Supply]:
        if supply in self._approved:
            state = cell(_("approved"), 13, "$text-success")
        else:
            state = cell(_("not approved"), 13, "$text-warning")
        return Row(supply.subject, supply, Content.assemble(" ", state, one_line(supply.title)))
