"""The keys at the foot of an approval or a question."""

from textual.widget import Widget

from echoink_tui.i18n import _
from echoink_tui.tui.access import app_of
from echoink_tui.tui.shell.segments import Piece, PieceLine, piece


class RequestKeys(PieceLine):
    """They work once the panel has the focus, and until then it says how to get there."""

    # With a fixed height, the panel would be sized as if its diff had no max-height.
    DEFAULT_CSS = "RequestKeys { height: auto; }"

    def __init__(self, panel: Widget, *keys: Piece) -> None:
        super().__init__()
        self._panel, self._keys = panel, keys

    def on_mount(self) -> None:
        self.watch(self._panel, "has_focus", self._show_keys)

    def _show_keys(self, has_focus: bool) -> None:
        key = app_of(self).keys.label_for("chat.attend")
        # After the keys, which must not move under a click as it gives the panel the focus.
        first = piece(_("(press {key} first)").format(key=key), "$text-warning")
        self.show(self._keys if has_focus else [*self._keys, first])
