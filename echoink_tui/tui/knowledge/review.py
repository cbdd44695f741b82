"""The review of a Knowledge run in the right pane: its files, and the claims of the chosen one."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import anyio
from anyio.to_thread import run_sync
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.geometry import Region

from echoink_tui.changes.history import History
from echoink_tui.changes.labels import moment
from echoink_tui.changes.review import Subject
from echoink_tui.changes.text import as_text
from echoink_tui.changes.undo import keep, whole_turns
from echoink_tui.i18n import N_, _
from echoink_tui.knowledge.exhibits import FileUnderReview, committed_pages, files_under_review
from echoink_tui.knowledge.remit import Remit
from echoink_tui.knowledge.settings import CHANNEL
from echoink_tui.plaintext import one_line
from echoink_tui.tui.access import app_of
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.diff.view import DiffView
from echoink_tui.tui.knowledge import deciding
from echoink_tui.tui.knowledge.exhibits import Exhibits
from echoink_tui.tui.knowledge.passages import show_passage
from echoink_tui.tui.review.opening import open_review
from echoink_tui.tui.shell.arranging import Line, spread
from echoink_tui.tui.shell.board import Board
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.segments import piece
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.knowledge import knowledge_of

_FILES_SHOWN = 5


@dataclass(frozen=True)
class _Run:
    conversation: str
    turn: str
    is_held: bool
    files: list[FileUnderReview]


async def open_claims(app: EchoInkApp, conversation: str, turn: str) -> bool:
    """Whether that turn has claims to show."""
    run = await _load(app, conversation, turn)
    if run.files:
        title = _("Held · turn {turn}") if run.is_held else _("Claims · turn {turn}")
        await app.side.show(ClaimsPane(run), title.format(turn=turn))
    return bool(run.files)


async def pick_held(app: EchoInkApp) -> None:
    origins = [held.origin for held in await run_sync(app.workspace.part(knowledge_of).held.all)]
    items = [Item(origin, origin.label, origin.agent, moment(origin.at)) for origin in origins]
    if not origins:
        app.tell(_("No run is waiting for review."))
    elif origin := origins[0] if len(items) == 1 else await app.ask(Picker(_("Held runs"), items)):
        await open_claims(app, origin.conversation, origin.turn)


async def _load(app: EchoInkApp, conversation: str, turn: str) -> _Run:
    knowledge = app.workspace.part(knowledge_of)

    def load(history: History) -> _Run:
        if turn in knowledge.held.turns():
            held = knowledge.held.get(turn)
            files = files_under_review(knowledge.vault, held.edits, held.remit, held.problems)
            return _Run(conversation, turn, True, files)
        pages = committed_pages(history, turn) if conversation == CHANNEL else []
        files = files_under_review(knowledge.vault, pages, Remit()) if pages else []
        return _Run(conversation, turn, False, files if any(f.exhibits for f in files) else [])

    return await app.workspace.part(VaultChanges).call(load)


class ClaimsPane(Vertical, can_focus=True):
    DEFAULT_CSS = """
    ClaimsPane > Board { padding: 0 1; border-bottom: solid $panel; }
    ClaimsPane > VerticalScroll { height: 1fr; scrollbar-size-vertical: 1; }
    """
    HELP = N_(
        "Each claim stands beside the passage of its source, with the quote highlighted. Nothing "
        "of a held run is in the vault until you accept it, and what you accept can be undone."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "accept(True)", N_("accept all")),
        Binding("x", "discard(True)", N_("discard all")),
        Binding("k", "accept(False)", N_("accept file")),
        Binding("r", "discard(False)", N_("discard file")),
        Binding("a", "keep", N_("keep all"), tooltip=N_("Mark the turn as reviewed")),
        Binding("u,r", "changes", N_("revert or undo"), tooltip=N_("Open the turn's changes")),
        Binding("right", "step_file(1)", N_("file"), tooltip=N_("Next file")),
        Binding("d", "toggle_diff", N_("diff"), tooltip=N_("The claims, or the changed text")),
        Binding("o,enter", "open_source", N_("source"), tooltip=N_("Open the claim's source")),
        Binding("n", "step_claim(1)", N_("Next claim"), show=False),
        Binding("p", "step_claim(-1)", N_("Previous claim"), show=False),
        Binding("left", "step_file(-1)", N_("Previous file"), show=False),
        Binding("ctrl+r", "close", show=False),
        Binding("down", "move('scroll_down')", show=False),
        Binding("up", "move('scroll_up')", show=False),
        Binding("pagedown,space", "move('page_down')", show=False),
        Binding("pageup", "move('page_up')", show=False),
    ]

    def __init__(self, run: _Run) -> None:
        super().__init__()
        self._run = run
        self._index = self._claim = 0
        self._deciding = anyio.Lock()
        self._files, self._exhibits, self._diff = Board(), Exhibits(), DiffView()
        self._scroller = VerticalScroll(self._exhibits, can_focus=False)
        self._files.can_focus = self._diff.display = False

    @property
    def _file(self) -> FileUnderReview:
        return self._run.files[self._index]

    def compose(self) -> ComposeResult:
        yield from (self._files, self._scroller, self._diff)

    def on_mount(self) -> None:
        self._choose(0)

    def on_resize(self) -> None:
        self._list_files()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("accept", "discard"):
            return self._run.is_held and bool(parameters[0] or self._file.edit)
        return not (self._run.is_held and action in ("keep", "changes"))

    def action_step_file(self, by: int) -> None:
        self._choose((self._index + by) % len(self._run.files))

    def action_step_claim(self, by: int) -> None:
        if not 0 <= self._claim + by < len(self._exhibits.rows):
            return self.action_step_file(by)
        self._claim += by
        rows = self._exhibits.rows[self._claim]
        self._exhibits.show(self._file, self._claim)
        self._scroller.scroll_to_region(Region(0, rows.start, 1, len(rows)), animate=False)
        return None

    def action_toggle_diff(self) -> None:
        self._diff.display, self._scroller.display = self._scroller.display, self._diff.display

    async def action_move(self, action: str) -> None:
        await (self._diff if self._diff.display else self._scroller).run_action(action)

    def action_open_source(self) -> None:
        for exhibit in self._file.exhibits[self._claim : self._claim + 1]:
            if exhibit.passage:
                app_of(self).attempt(show_passage, app_of(self), exhibit.source, exhibit.passage)

    def action_close(self) -> None:
        app_of(self).attempt(app_of(self).side.action_close)

    def action_changes(self) -> None:
        app_of(self).attempt(
            open_review, app_of(self), Subject(self._run.conversation, self._run.turn)
        )

    def action_keep(self) -> None:
        app, turn = app_of(self), self._run.turn
        changes = app.workspace.part(VaultChanges)
        app.attempt(
            changes.change, lambda history: keep(history, whole_turns([history.require(turn)]))
        )
        self.action_close()

    def action_accept(self, whole: bool) -> None:
        app_of(self).attempt(self._decide, app_of(self), whole, accepts=True)

    def action_discard(self, whole: bool) -> None:
        app_of(self).attempt(self._decide, app_of(self), whole, accepts=False)

    async def _decide(self, app: EchoInkApp, whole: bool, *, accepts: bool) -> None:
        async with self._deciding:
            if app.side.content is not self:
                return
            run, files = self._run, self._run.files if whole else [self._file]
            paths = [] if whole else [self._file.path]
            if accepts:
                is_decided = await deciding.accept(app, run.turn, files, paths)
            else:
                is_decided = await deciding.discard(app, run.turn, paths)
            if not is_decided:
                return
            left = await _load(app, run.conversation, run.turn)
            if left.is_held and left.files:
                self._run = left
                self._choose(min(self._index, len(left.files) - 1))
            elif app.side.content is self:
                await app.side.action_close()

    def _choose(self, index: int) -> None:
        self._index, self._claim = index, 0
        file, edit = self._file, self._file.edit
        self._exhibits.show(file, 0)
        self._scroller.scroll_home(animate=False)
        versions = (edit.before, edit.after) if edit else (None, None)
        old, new = (None if data is None else as_text(data) for data in versions)
        self._diff.show(old, new, file.path)
        self._list_files()
        self.refresh_bindings()

    def _list_files(self) -> None:
        files, width = self._run.files, max(self.size.width - 2, 20)
        first = max(0, min(self._index - _FILES_SHOWN // 2, len(files) - _FILES_SHOWN))
        self._files.show(
            [self._file_line(n, width) for n in range(len(files))[first:][:_FILES_SHOWN]]
        )
        place = _("File {number} of {count}").format(number=self._index + 1, count=len(files))
        side = app_of(self).side
        if side.content is self:
            side.border_subtitle = place

    def _file_line(self, index: int, width: int) -> Line:
        file, is_current = self._run.files[index], index == self._index
        verified = sum(exhibit.status == "verified" for exhibit in file.exhibits)
        doubtful = sum(
            exhibit.status in ("uncited", "linked", "image") for exhibit in file.exhibits
        )
        counts = (
            (len(file.problems), "✗", "error"),
            (doubtful, "?", "warning"),
            (verified, "✓", "success"),
        )
        figures = [
            piece(f" {mark}{count}", f"$text-{tone}") for count, mark, tone in counts if count
        ]
        name = f"{'▸' if is_current else ' '} {one_line(file.path)}"
        style = "bold" if is_current else "" if file.edit else "$text-muted"
        return spread(piece(name, style, partial(self._choose, index)), figures, width)
