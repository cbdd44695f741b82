"""The decisions that the editor leaves to the user."""

from echoink_tui.i18n import _
from echoink_tui.tui.diff.conflict import ChooseSide
from echoink_tui.tui.shell.choose import Choose


def save_before_leaving(path: str) -> Choose[bool]:
    return Choose(
        _("Unsaved text"),
        _("{path} has changes that are not saved.").format(path=path),
        # No plain letter discards: Vim's users type Esc and d without thinking.
        {"s": (_("save"), True), "ctrl+d": (_("discard them"), False)},
        _("keep editing"),
    )


class Conflict(ChooseSide):
    def __init__(self, path: str, on_disk: str, mine: str) -> None:
        super().__init__(
            _("Changed on disk"),
            _("Both you and another program changed these lines. Yours are shown as added."),
            {
                "m": (_("keep mine"), "ours"),
                "t": (_("take the disk's"), "theirs"),
                "b": (_("keep both"), "both"),
            },
            _("keep editing"),
        )
        self._shown = on_disk, mine, path

    def on_mount(self) -> None:
        self.diff.show(*self._shown)
