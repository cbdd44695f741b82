"""The review in the right pane: a list of files above the diff of one."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from echoink_tui.i18n import N_, _, ngettext
from echoink_tui.tui.access import Subscriptions, app_of
from echoink_tui.tui.diff.layout import Comparison
from echoink_tui.tui.diff.view import DiffView
from echoink_tui.tui.review.files import FileList
from echoink_tui.tui.review.session import Review
from echoink_tui.tui.shell.segments import Piece, PieceLine, key_piece, piece
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.notes import Notes

_OF_NOTES = ("bring_back_version",)
_OF_TURNS = ("keep_hunk", "keep_file", "keep_all", "toggle_whole", "step_turn", "show_history")


class ReviewPane(Vertical, can_focus=True):
    DEFAULT_CSS = """
    ReviewPane > PieceLine { padding: 0 1; }
    ReviewPane > DiffView { border-top: solid $panel; }
    """
    HELP = N_(
        "The changes are already in your files. Keep marks one as reviewed. Revert takes it back, "
        "and a second revert restores it. Edits that were made since are left in place."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "do('step_hunk', 1)", N_("next"), tooltip=N_("Next change")),
        Binding("k", "do('keep_hunk')", N_("keep"), tooltip=N_("Keep this change")),
        Binding(
            "r", "do('revert_hunk')", N_("revert"), tooltip=N_("Revert or restore this change")
        ),
        Binding("u", "do('undo_turn')", N_("undo turn")),
        Binding("u", "do('undo_conversation')", N_("undo all turns")),
        Binding("u", "do('redo_all')", N_("redo"), tooltip=N_("Redo all that is listed")),
        Binding(
            "b", "do('bring_back_version')", N_("bring back"), tooltip=N_("Bring back this version")
        ),
        Binding("a", "do('keep_all')", N_("keep all")),
        Binding("right", "do('step_file', 1)", N_("file"), tooltip=N_("Next file or version")),
        Binding("c", "do('comment')", N_("comment"), tooltip=N_("Quote this change in a message")),
        Binding("o,enter", "do('open_note')", N_("open"), tooltip=N_("Open the note")),
        Binding("p", "do('step_hunk', -1)", N_("Previous change"), show=False),
        Binding("left", "do('step_file', -1)", N_("Previous file or version"), show=False),
        Binding("K", "do('keep_file')", N_("Keep this file"), show=False),
        Binding("R", "do('revert_file')", N_("Revert or restore this file"), show=False),
        Binding("left_square_bracket", "do('step_turn', -1)", N_("Previous turn"), show=False),
        Binding("right_square_bracket", "do('step_turn', 1)", N_("Next turn"), show=False),
        Binding("w", "do('toggle_whole')", N_("One turn, or the whole conversation"), show=False),
        Binding(
            "v", "do('toggle_version')", N_("The difference, or the whole version"), show=False
        ),
        Binding("h", "do('show_history')", N_("History of this note"), show=False),
        Binding("f", "fold", N_("Show or fold unchanged lines"), show=False),
        Binding("down", "scroll_diff('scroll_down')", show=False),
        Binding("up", "scroll_diff('scroll_up')", show=False),
        Binding("pagedown,space", "scroll_diff('page_down')", show=False),
        Binding("pageup", "scroll_diff('page_up')", show=False),
        Binding("home", "scroll_diff('scroll_home')", show=False),
        Binding("end", "scroll_diff('scroll_end')", show=False),
    ]

    def __init__(self, review: Review) -> None:
        super().__init__()
        self.review = review
        self.diff = DiffView()
        self._heading, self._files = PieceLine(), FileList()
        self._shown: object = None
        self._subscriptions = Subscriptions()

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._files, self.diff)

    def on_mount(self) -> None:
        workspace = app_of(self).workspace
        self._subscriptions += [
            self.review.changed.listen(self._show),
            workspace.part(VaultChanges).changed.listen(self.review.record_changed),
            # An undo by another process shows only in the files.
            workspace.part(Notes).changed.listen(lambda _paths: self.review.record_changed()),
        ]
        self._show()

    def on_unmount(self) -> None:
        self._subscriptions.end()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        listing, step = self.review.listing, parameters[0] if action == "do" else ""
        if step in ("undo_turn", "undo_conversation", "redo_all"):
            records = [r for r in listing.records if r.can_be_reverted and r.files]
            undo = "undo_turn" if listing.subject.turn else "undo_conversation"
            wanted = "redo_all" if all(record.is_undone for record in records) else undo
            return bool(records) and step == wanted
        return step not in (_OF_TURNS if listing.subject.note else _OF_NOTES)

    def action_do(self, step: str, *arguments: int) -> None:
        self._do(partial(getattr(self.review, step), *arguments))

    def action_fold(self) -> None:
        self.diff.toggle_folds()

    async def action_scroll_diff(self, action: str) -> None:
        await self.diff.run_action(action)

    def on_file_list_clicked(self, event: FileList.Clicked) -> None:
        self._do(partial(self.review.go_to_file, event.index))

    def on_diff_view_hunk_clicked(self, event: DiffView.HunkClicked) -> None:
        self._do(partial(self.review.go_to_file, self.review.index, event.hunk))

    def _do(self, step: Callable[[], Awaitable[object]]) -> None:
        app_of(self).attempt(self.review.do, step)

    def _show(self) -> None:
        review, listing = self.review, self.review.listing
        self._files.show(listing.rows, review.index, as_versions=bool(listing.subject.note))
        self._heading.show(self._heading_pieces())
        titles, reverted = review.opened.titles(review.row) if review.row else ([], set())
        if self._shown is not review.opened:
            self._shown = review.opened
            empty = Comparison(remarks=[_("No change is on record here.")])
            self.diff.show_comparison(review.opened.comparison if review.row else empty, titles)
        self.diff.retitle(titles, reverted)
        if titles and self.diff.hunk != review.hunk:
            self.diff.go_to(review.hunk)
        if app_of(self).side.content is self:
            app_of(self).side.set_title(self.title)
        self.refresh_bindings()

    @property
    def title(self) -> str:
        listing = self.review.listing
        if listing.subject.note:
            return _("History · {path}").format(path=listing.subject.note)
        if listing.subject.turn and listing.records:
            return _("Review · {title}").format(title=listing.records[0].title)
        return _("Review")

    def _heading_pieces(self) -> list[Piece]:
        listing = self.review.listing
        subject, turns, own = listing.subject, listing.turns, listing.own
        if subject.note:
            text = ngettext("{count:,} version", "{count:,} versions", len(listing.rows))
            return [piece(text.format(count=len(listing.rows)), "$text-muted")]
        pieces = []
        if subject.turn in turns:
            place = _("Turn {number} of {count}")
            pieces += [
                piece("[ ", "bold $text-primary", partial(self.action_do, "step_turn", -1)),
                piece(place.format(number=turns.index(subject.turn) + 1, count=len(turns))),
                piece(" ]  ", "bold $text-primary", partial(self.action_do, "step_turn", 1)),
            ]
        elif not subject.turn:
            pieces.append(piece(_("Whole conversation") + "  "))
        files = ngettext("{count:,} file", "{count:,} files", len(own)).format(count=len(own))
        pieces += [
            piece(files, "$text-muted"),
            piece(f" +{sum(change.added for change in own)}", "$text-success"),
            piece(f" −{sum(change.removed for change in own)}  ", "$text-error"),
        ]
        if len(turns) > 1:
            other = _("all turns") if subject.turn else _("one turn")
            pieces.append(key_piece("w", other, partial(self.action_do, "toggle_whole")))
        return pieces
