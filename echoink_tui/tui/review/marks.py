"""Shows on the tabs, and on Home, which turns still wait for review."""

from collections import Counter
from contextlib import suppress

from echoink_tui.errors import EchoInkError
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.home.offers import RefreshHome
from echoink_tui.tui.shell.refresher import Refresher
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.notes import Notes

_SIGN = "±"


class Unreviewed:
    def __init__(self, app: EchoInkApp) -> None:
        self.counts: Counter[str] = Counter()
        """By conversation."""
        self._app, self._changes = app, app.workspace.part(VaultChanges)

    def watch(self) -> None:
        app, refresher = self._app, Refresher(self._app, self._count)
        self._changes.changed.listen(refresher.outdate)
        # Another process that runs or undoes a turn is noticed by the files that it changes.
        app.workspace.part(Notes).changed.listen(refresher.outdate)
        app.tabs.changed.listen(self._mark_tabs)
        refresher.catch_up()

    async def _count(self) -> None:
        # A record that cannot be read is reported by whatever needs it.
        with suppress(EchoInkError):
            turns = await self._changes.call(lambda history: history.ledger.unreviewed())
            counts = Counter(conversation for _turn, conversation, _label in turns)
            if counts != self.counts:
                self.counts = counts
                self._mark_tabs()
                self._app.request(RefreshHome())

    def _mark_tabs(self) -> None:
        tabs, changed = self._app.tabs, False
        for tab in tabs.all:
            mark = f"{_SIGN}{self.counts[tab.id]}" if self.counts[tab.id] else ""
            if mark != tab.mark and tab.mark[:1] in ("", _SIGN):
                tab.mark, changed = mark, True
        if changed:
            tabs.changed()
