"""The health panel that is pinned above the channel."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import partial
from itertools import chain, islice

from anyio.to_thread import run_sync
from textual.app import ComposeResult
from textual.containers import VerticalScroll

from echoink_tui.i18n import _, ngettext
from echoink_tui.knowledge.overview import Folder, Overview, overview
from echoink_tui.knowledge.standing import STATES
from echoink_tui.plaintext import one_line
from echoink_tui.tui.access import Subscriptions, app_of
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.home import lists
from echoink_tui.tui.home.dashboard import reason_line, verdict_piece
from echoink_tui.tui.home.offers import ShowNotes
from echoink_tui.tui.intents import OpenNote
from echoink_tui.tui.knowledge.registration import pick_held, send, show_sources
from echoink_tui.tui.knowledge.sources import COLOURS
from echoink_tui.tui.shell import calendars
from echoink_tui.tui.shell.arranging import Line, beside, heading, spread
from echoink_tui.tui.shell.board import Board
from echoink_tui.tui.shell.refresher import Refresher
from echoink_tui.tui.shell.segments import Piece, piece, width_of
from echoink_tui.vault.history import heatmap
from echoink_tui.workspace.knowledge import knowledge_of
from echoink_tui.workspace.notes import Notes

_OPEN_FROM_ROWS = 34
_OPEN_ABOVE_A_TURN_FROM_ROWS = 50
_YEAR_WIDTH = 57
_TABLE_WIDTH = 32
_TABLE_ROWS = 8
_GAP = 3


class HealthPanel(VerticalScroll, can_focus=False):
    DEFAULT_CSS = """
    HealthPanel {
        height: auto;
        max-height: 85%;
        border-bottom: solid $panel;
        scrollbar-size-vertical: 1;
        & > Board { padding: 0 1; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.facts: Overview | None = None
        self._board = Board()
        self._wants_open: bool | None = None
        """None until the user has chosen; then it goes by the height."""
        self._makes_room = False
        self.refresher = Refresher(
            app_of(self), self._update, lambda: self.parent and self.parent.display
        )
        self._subscriptions = Subscriptions()

    @property
    def is_open(self) -> bool:
        rows = _OPEN_ABOVE_A_TURN_FROM_ROWS if self._makes_room else _OPEN_FROM_ROWS
        return self.app.size.height >= rows if self._wants_open is None else self._wants_open

    def compose(self) -> ComposeResult:
        yield self._board

    def on_mount(self) -> None:
        workspace = app_of(self).workspace
        notes = workspace.part(Notes)
        signals = notes.changed, notes.checked, workspace.part(knowledge_of).changed
        for signal in (*signals, workspace.settings_changed):
            self._subscriptions.append(signal.listen(self.refresher.outdate))
        self._draw()
        self.refresher.catch_up()

    def on_unmount(self) -> None:
        self._subscriptions.end()

    def on_resize(self) -> None:
        self._draw()

    def toggle(self) -> None:
        self._wants_open = not self.is_open
        self._draw()

    def make_room(self) -> None:
        """A turn has begun below, and its answer is what the user wants to read."""
        if not self._makes_room:
            self._makes_room = True
            self._draw()

    async def _update(self) -> None:
        knowledge = app_of(self).workspace.part(knowledge_of)
        if not self.facts:
            await knowledge.catch_up()
        health, today = await knowledge.notes.health(), date.today()
        self.facts = await run_sync(overview, knowledge.vault, health, knowledge.rules_file, today)
        self._draw()

    def _draw(self) -> None:
        if not self.is_attached:
            return
        app, width = app_of(self), max(self.outer_size.width - 3, 20)
        if not (facts := self.facts):
            self._board.show([[piece(_("Counting…"), "$text-muted")], []])
            return
        key = app.keys.label_for("knowledge.show")
        label = _("less") if self.is_open else _("more")
        fold = piece(f"{key} {label}", "$text-muted", self.toggle)
        lines = [_fitted(_summary(app, facts), fold, width), _source_counts(app, facts)]
        self._board.show([*lines, *(_details(app, facts, width) if self.is_open else ())])


def _fitted(line: Line, right: Piece, width: int) -> Line:
    room = width - width_of(line) - right.content.cell_length
    return [*line, piece(" " * room), right] if room > 0 else line


def _summary(app: EchoInkApp, facts: Overview) -> Line:
    health = facts.health
    if error := facts.rules_error:
        if health.keeps_wiki:
            words = _("Bad rules: {path}").format(path=one_line(facts.rules_file))
            rules = piece(words, "$text-error", partial(app.report, error))
        else:
            rules = piece(_("No rules: /init"), "$text-warning", partial(send, app, "/init"))
    else:
        rules = piece(
            f"✓ {one_line(facts.rules_file)}", "", partial(app.request, OpenNote(facts.rules_file))
        )
    pages = ngettext("{count:,} page", "{count:,} pages", health.wiki_pages)
    counts = (
        (pages.format(count=health.wiki_pages), "wiki"),
        (_("{count:,} in the inbox").format(count=health.inbox), "inbox"),
    )
    line = [
        piece(f"{_('Health')} ", "$text-muted"),
        verdict_piece(app, health),
        piece("   "),
        rules,
    ]
    for text, status in counts:
        line += [piece("   "), piece(text, "", partial(app.request, ShowNotes(status=status)))]
    return line


def _source_counts(app: EchoInkApp, facts: Overview) -> Line:
    counts = Counter(source.state for source in facts.sources)
    line = [piece(_("Sources"), "$text-muted", partial(show_sources, app))]
    for state, label in STATES.items():
        if counts[state]:
            show = partial(show_sources, app, _(label))
            line += [piece("  "), piece(f"{counts[state]:,} {_(label)}", COLOURS[state], show)]
    if not counts:
        line.append(piece("  " + _("none yet in raw/"), "$text-muted"))
    if held := len(facts.held):
        text = ngettext("◆ {count} run held", "◆ {count} runs held", held).format(count=held)
        line += [piece("   "), piece(text, "bold $text-warning", partial(pick_held, app))]
    return line


def _details(app: EchoInkApp, facts: Overview, width: int) -> Iterator[Line]:
    """Folders, reasons and the year, side by side as far as they fit."""
    has_year_beside = width >= _YEAR_WIDTH + 2 * (_TABLE_WIDTH + _GAP)
    room = width - (_YEAR_WIDTH + _GAP) * has_year_beside
    column = (room - _GAP) // 2
    folders, reasons = _folder_tables(app, facts, column), _reasons(app, facts, column)
    tables = beside(folders, reasons, room - column)
    year = _year(app, facts, min(width, _YEAR_WIDTH))
    return chain(
        [[]], beside(tables, year, room + _GAP) if has_year_beside else chain(tables, year)
    )


def _folder_tables(app: EchoInkApp, facts: Overview, width: int) -> Iterator[Line]:
    raw = facts.raw_folders[: max(2, _TABLE_ROWS - 1 - len(facts.wiki_folders))]
    wiki = facts.wiki_folders[: _TABLE_ROWS - 1 - len(raw)]
    yield heading(_("Wiki"), width, piece(_("files share today"), "$text-muted"))
    yield from (_folder_line(app, folder, width) for folder in wiki)
    if raw:
        yield heading(_("Sources"), width)
        yield from (_folder_line(app, folder, width) for folder in raw)


def _folder_line(app: EchoInkApp, folder: Folder, width: int) -> Line:
    show = partial(app.request, ShowNotes(folder=folder.path))
    figures = [
        piece(f"{folder.count:,}"),
        piece(f"{folder.share:>6.0%}", "$text-muted"),
        piece(f"{f'+{folder.today}' if folder.today else '':>6}", "$text-success"),
    ]
    return spread(
        piece(one_line(folder.path.partition("/")[2] or f"{folder.path}/"), "", show),
        figures,
        width,
    )


def _reasons(app: EchoInkApp, facts: Overview, width: int) -> Iterator[Line]:
    yield heading(_("Reasons for the score"), width)
    yield from (reason_line(app, part, width) for part in islice(facts.health.parts, _TABLE_ROWS))
    if not facts.health.parts:
        yield [piece(_("Nothing is wrong."), "$text-muted")]


def _year(app: EchoInkApp, facts: Overview, width: int) -> Iterator[Line]:
    today = date.today()
    yield heading(_("Checks in {year}").format(year=today.year), width)
    yield from calendars.year_lines(
        today.year,
        today,
        heatmap(facts.checks),
        width,
        lambda day: lists.show_checks(app, (day, day)),
    )
