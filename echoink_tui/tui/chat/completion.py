"""The list above the composer that completes `@` mentions and `/` commands."""

import re
from collections.abc import Awaitable, Callable, Sequence

from rich.cells import cell_len
from textual import events
from textual.content import Content
from textual.widget import Widget

from echoink_tui.plaintext import one_line
from echoink_tui.tui.access import app_of
from echoink_tui.tui.registry import Suggestion

_ROWS = 8


class CompletionList(Widget):
    # A mention may hold spaces, as note names do; it ends when nothing matches any more.
    TRIGGER = re.compile(r"\A/[^\s/]*\Z|(?<![\x21-\x7e])@(?! )[^@\n]{0,80}\Z")
    ALLOW_SELECT = False
    DEFAULT_CSS = """
    CompletionList {
        display: none; height: auto; background: $panel 70%; text-wrap: nowrap;
    }
    """

    def __init__(
        self,
        suggest: Callable[[str, str], Awaitable[Sequence[Suggestion]]],
        accept: Callable[[Suggestion, str], None],
        before_cursor: Callable[[], str],
    ) -> None:
        """`accept` also gets the text that the suggestion replaces."""
        super().__init__()
        self.suggestions: Sequence[Suggestion] = []
        self._suggest = suggest
        self._accept = accept
        self._before_cursor = before_cursor
        self._shown_for = ""
        self._dismissed = ""
        self._index = 0

    def text_changed(self) -> None:
        typed = self._typed()
        if typed != self._dismissed:
            self._dismissed = ""
        if typed and not self._dismissed:
            app_of(self).attempt(self._update)
        elif self._shown_for:
            self._show("", [])

    def look_again(self) -> None:
        """What there is to complete has changed, as it does while a vault is first indexed."""
        if self._shown_for.startswith("@") and not self._index:
            app_of(self).attempt(self._update, even_if_shown=True)

    def dismiss(self) -> None:
        self._dismissed = self._typed()
        self._show("", [])

    async def take_key(self, key: str) -> bool:
        """Whether the list used the key."""
        if self._typed() != self._dismissed:
            self._dismissed = ""
        if key not in ("up", "down", "tab", "enter", "escape") or self._typed() == self._dismissed:
            return False
        await self._update()  # in a burst of keys the list lags behind the text
        if not self.suggestions:
            return False
        if key == "escape":
            self.dismiss()
        elif key in ("up", "down"):
            self._index = (self._index + (1 if key == "down" else -1)) % len(self.suggestions)
            self.refresh()
        elif key == "enter" and self.suggestions[self._index].insert.strip() == self._shown_for:
            self.dismiss()
            return False  # the command is typed in full, so Enter sends it
        else:
            self._take(self._index)
        return True

    def on_click(self, event: events.Click) -> None:
        if (index := self._first_row + event.y) < len(self.suggestions):
            self._take(index)

    def render(self) -> Content:
        first, width = self._first_row, self.size.width or 80
        column = min(max((cell_len(item.label) for item in self.suggestions), default=0), 28)
        rows = []
        for index, item in enumerate(self.suggestions[first : first + _ROWS], first):
            chosen = index == self._index
            row = Content.assemble(
                ("▸ " if chosen else "  ", "$text-primary"),
                (one_line(item.label), "bold" if chosen else ""),
                " " * (2 + max(column - cell_len(item.label), 0)),
                (one_line(item.detail), "$text-muted"),
            ).truncate(width, ellipsis=True, pad=True)
            rows.append(row.stylize_before("on $primary 28%") if chosen else row)
        return Content("\n").join(rows)

    @property
    def _first_row(self) -> int:
        return max(self._index - _ROWS + 1, 0)

    def _typed(self) -> str:
        match = self.TRIGGER.search(self._before_cursor()[-200:])
        return match[0] if match else ""

    async def _update(self, *, even_if_shown: bool = False) -> None:
        typed = self._typed()
        if even_if_shown or typed != self._shown_for:
            found = await self._suggest(typed[0], typed[1:]) if typed else []
            if typed == self._typed() and not self._dismissed:
                self._show(typed, found)

    def _show(self, typed: str, suggestions: Sequence[Suggestion]) -> None:
        self._shown_for, self.suggestions, self._index = typed, suggestions, 0
        self.display = bool(suggestions)
        if suggestions:
            self.styles.height = min(len(suggestions), _ROWS)
            self.refresh()

    def _take(self, index: int) -> None:
        self._accept(self.suggestions[index], self._shown_for)
        self.dismiss()
