"""Quick open, search and the file tree, and the line that shows the index being built."""

from echoink_tui.i18n import N_, _
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.browse.intents import SearchNotes
from echoink_tui.tui.registry import Action, Done, Registry
from echoink_tui.tui.shell.segments import PieceLine, piece
from echoink_tui.workspace.notes import Notes

_NOTES = N_("Notes")
_WORTH_SHOWING = 300
_BAR = 20


def register(registry: Registry) -> None:
    registry.add(
        Action("notes.open", _NOTES, N_("Open a note by name"), _open, "ctrl+o", N_("open")),
        Action(
            "notes.search",
            _NOTES,
            N_("Search the notes"),
            lambda app: app.request(SearchNotes()),
            "ctrl+f",
            N_("search"),
        ),
        Action("notes.tree", _NOTES, N_("Browse the files"), _browse, "alt+t"),
    )
    registry.handle(SearchNotes, _search)
    registry.on_start.append(_show_progress)


def _open(app: EchoInkApp) -> Done:
    from echoink_tui.tui.browse.pickers import QuickOpen

    return QuickOpen(app).open_chosen()


def _search(app: EchoInkApp, intent: SearchNotes) -> Done:
    from echoink_tui.tui.browse.pickers import Search

    return Search(app, intent.query).open_chosen()


def _browse(app: EchoInkApp) -> Done:
    from echoink_tui.tui.browse.tree import browse

    return browse(app)


def _show_progress(app: EchoInkApp) -> None:
    line = PieceLine()
    line.display = False

    def show(done: int, total: int) -> None:
        line.display = total >= _WORTH_SHOWING and done < total
        if line.display:
            if not line.is_attached:
                app.screen_stack[0].mount(line, before=app.key_bar)
            full = _BAR * done // total
            text = _("Indexing {done:,} of {total:,} files").format(done=done, total=total)
            bar = piece(" " + "━" * full, "$primary"), piece("─" * (_BAR - full), "$panel")
            line.show([*bar, piece(f" {text}", "$text-muted")])

    app.workspace.part(Notes).progressed.listen(lambda done, total: app.attempt(show, done, total))
