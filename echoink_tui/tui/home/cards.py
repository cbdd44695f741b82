"""The stream of note cards."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.home.wording import STATUSES
from echoink_tui.tui.shell.dates import age
from echoink_tui.vault.cards import Card
from echoink_tui.vault.names import folder_of

_TAGS_SHOWN = 3


class CardList(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "select", N_("read"))]

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[Card] = []
        self._more = self._drawn_width = 0
        self._now = 0.0
        self._when_empty = ""

    @property
    def card(self) -> Card | None:
        at = self.highlighted
        return self.cards[at] if at is not None and at < len(self.cards) else None

    def show(
        self, cards: list[Card], total: int, now: float, when_empty: str, *, keep_place: bool
    ) -> None:
        paths = [card.path for card in cards]
        place = min(self.highlighted or 0, len(cards) - 1)
        if self.card and self.card.path in paths:
            place = paths.index(self.card.path)
        self.cards, self._more, self._now = cards, total - len(cards), now
        self._when_empty = when_empty
        self._draw(place if keep_place else 0, self.scroll_y if keep_place else 0)

    def on_resize(self) -> None:
        if self.size.width != self._drawn_width:
            self._draw(self.highlighted or 0, self.scroll_y)

    def _draw(self, place: int, scrolled: float) -> None:
        self._drawn_width = self.size.width
        width = max(self.size.width - 2, 12)
        rows: list[Option | None] = []
        for card in self.cards:
            rows += [Option(_card(card, width, self._now)), None]
        if self._more:
            more = _("Show more ({count:,} left)").format(count=self._more)
            rows.append(Option(Content.styled(f" {more}", "$text-primary")))
        self.set_options(rows or [Option(Content(f"\n{self._when_empty}"), disabled=True)])
        self.call_after_refresh(self._return_to, scrolled)
        self.highlighted = max(place, 0) if self.cards else None

    def _return_to(self, scrolled: float) -> None:
        self.scroll_to(y=scrolled, animate=False, immediate=True)


def _card(card: Card, width: int, now: float) -> Content:
    status, colour = STATUSES[card.status]
    bar, width = Content.styled("▎", colour), width - 1
    when = Content.styled(f" {age(card.modified, now)}", "$text-muted")
    title = Content.styled(one_line(card.title), "bold")
    lines = [title.truncate(width - when.cell_length, ellipsis=True, pad=True) + when]
    if card.summary:
        lines.append(Content.styled(one_line(card.summary), "$foreground 80%"))
    folder = folder_of(card.path)
    facts = [
        (_(status) if card.status != "note" else "", colour),
        (one_line(folder) + "/" if folder not in ("", card.status) else "", "$text-muted"),
        *((f"#{one_line(tag)}", "$text-accent") for tag in card.tags[:_TAGS_SHOWN]),
    ]
    if shown := [Content.styled(text, style) for text, style in facts if text]:
        lines.append(Content("  ").join(shown))
    return Content("\n").join(bar + line.truncate(width, ellipsis=True) for line in lines)
