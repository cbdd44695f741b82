"""Takes addresses and files, shows how each is doing, and offers to digest them."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, Literal

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from echoink_tui.capture.capturer import Job
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.shell.dialog import Dialog
from echoink_tui.tui.shell.segments import PieceLine, key_piece

_MARKS = {
    "waiting": ("·", "$text-muted"),
    "working": ("↓", "$text-primary"),
    "added": ("✓", "$text-success"),
    "known": ("=", "$text-muted"),
    "failed": ("✗", "$text-error"),
}


class _Sources(Input):
    def __init__(self, start: Callable[[str], None]) -> None:
        super().__init__(placeholder="https://…", select_on_focus=False)
        self._start = start

    def _on_paste(self, event: events.Paste) -> None:
        """A list starts at once: a line of input would keep only its first line."""
        if len(event.text.strip().splitlines()) > 1:
            event.stop()
            event.prevent_default()
            self._start(event.text)


class BookmarkDialog(Dialog[Job | Literal["maintain"]]):
    DEFAULT_CSS = """
    BookmarkDialog .frame OptionList, BookmarkDialog .frame OptionList:focus {
        max-height: 45vh; margin-bottom: 1; text-wrap: wrap;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+x", "stop", priority=True),
        Binding("down", "app.focus_next"),
    ]

    def __init__(
        self, jobs: Sequence[Job], start: Callable[[str], None], stop: Callable[[], None]
    ) -> None:
        super().__init__(_("Bookmark"))
        self.action_stop = stop
        self._jobs = jobs
        self._start = start
        self._input = _Sources(start)
        self._list = OptionList()
        self._keys = PieceLine()

    def body(self) -> Iterable[Widget]:
        hint = _("Paste web addresses or drop files. They are saved in raw/.")
        yield from (Static(Content(hint), classes="message"), self._input, self._list, self._keys)

    def on_mount(self) -> None:
        self.show_jobs()

    def on_descendant_focus(self) -> None:
        self._list.highlighted = 0 if self._list.has_focus else None
        self._show_keys()

    def on_input_changed(self) -> None:
        self._show_keys()

    def on_input_submitted(self) -> None:
        if typed := self._input.value.strip():
            self._input.clear()
            self._start(typed)
        elif self._can_maintain:
            self.finish("maintain")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if (job := self._jobs[event.option_index]).path:
            self.finish(job)

    def show_jobs(self) -> None:
        jobs, highlighted = self._jobs, self._list.highlighted
        self._list.set_options([Option(_row(job)) for job in jobs])
        self._list.highlighted, self._list.display = highlighted, bool(jobs)
        done = sum(job.finished for job in jobs)
        count = _("{done} of {total} done").format(done=done, total=len(jobs))
        self.frame.border_subtitle = Content(count if len(jobs) > 1 else "")
        self._show_keys()

    @property
    def _is_busy(self) -> bool:
        return not all(job.finished for job in self._jobs)

    @property
    def _can_maintain(self) -> bool:
        return not self._is_busy and any(job.state == "added" for job in self._jobs)

    def _show_keys(self) -> None:
        offers = self._can_maintain and not self._input.value.strip()
        enter = _("queue /maintain to digest them") if offers else _("capture")
        pieces = [key_piece("⏎", enter, self.on_input_submitted)]
        if self._list.has_focus:
            pieces = [key_piece("⏎", _("open")), key_piece("tab", _("add more"))]
        if self._is_busy:
            pieces.append(key_piece("^X", _("stop"), self.action_stop))
        leave = _("go on in the background") if self._is_busy else _("close")
        self._keys.show([*pieces, key_piece("esc", leave, self.action_cancel)])


def _row(job: Job) -> Content:
    mark, colour = _MARKS[job.state]
    detail = _("Already captured.") if job.state == "known" else job.detail
    return Content.assemble(
        (f"{mark} ", colour),
        one_line(job.path or job.source),
        (f"\n  {one_line(detail)}" if detail else "", colour),
    )
