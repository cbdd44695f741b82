"""The line of tabs at the top."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from textual.content import Content

from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.access import app_of
from echoink_tui.tui.shell.deck import Tab, TabDeck
from echoink_tui.tui.shell.segments import Piece, PieceLine, piece, width_of

_SIGNS = {
    "working": ("● ", "$text-primary"),
    "waiting": ("? ", "bold $text-warning"),
    "failed": ("! ", "bold $text-error"),
    "unseen": ("✓ ", "$text-success"),
    "idle": ("", ""),
}
_TITLE_WIDTHS = (28, 20, 14, 9)


class TabStrip(PieceLine):
    DEFAULT_CSS = "TabStrip { background: $surface; }"

    def __init__(self, deck: TabDeck, vault: Path, is_demo: bool) -> None:
        super().__init__()
        self._deck = deck
        self._is_demo = is_demo
        at_home = vault.is_relative_to(Path.home())
        self._place = short_path(vault) if at_home else one_line(vault.name)
        deck.changed.listen(self.refresh)

    def lay_out(self, width: int) -> Sequence[Piece]:
        deck = self._deck
        plus = piece(" + ", "$text-muted", lambda: app_of(self).chats.open_new())
        for title_width in _TITLE_WIDTHS:
            tabs = [self._pieces_of(tab, title_width) for tab in deck.all]
            if sum(map(width_of, tabs)) + 3 <= width:
                break
        # Tabs that still don't fit drop off on the left, as far as the current one needs.
        first, current = 0, deck.all.index(deck.current) if deck.current in deck.all else 0
        while first < current and sum(map(width_of, tabs[first : current + 1])) + 4 > width:
            first += 1
        pieces = [piece("‹", "$text-muted", partial(deck.step, -1))] if first else []
        pieces += [*(item for tab in tabs[first:] for item in tab), plus]
        place = Content((_("demo vault") if self._is_demo else self._place) + " ")
        if (gap := width - width_of(pieces) - place.cell_length) > 0:
            pieces.append(piece(" " * gap + place.plain, "$text-muted"))
        return pieces

    def _pieces_of(self, tab: Tab, title_width: int) -> list[Piece]:
        deck = self._deck
        is_current = tab is deck.current
        title = Content(one_line(tab.title)).truncate(title_width, ellipsis=True)
        mark = (f" {tab.mark}" if tab.mark else "", "$text-accent")
        title = title.stylize("bold $text" if is_current else "$text-muted")
        label = Content.assemble(" ", _SIGNS[tab.state], title, mark, " ")
        if not is_current:
            return [Piece(label, partial(deck.show, tab))]
        lit = "on $primary 28%"
        pieces = [Piece(label.stylize_before(lit), deck.take_focus)]
        if tab.closable:
            pieces.append(piece("× ", f"$text-muted {lit}", partial(deck.close, tab)))
        return pieces


def short_path(path: Path) -> str:
    home = Path.home()
    return one_line(str("~" / path.relative_to(home) if path.is_relative_to(home) else path))
