"""The line of keys at the bottom: only what works here and now, as far as the width goes."""

from collections.abc import Sequence
from functools import partial

from echoink_tui.i18n import _
from echoink_tui.tui.access import app_of
from echoink_tui.tui.shell.keys import Keys
from echoink_tui.tui.shell.segments import Piece, PieceLine, key_piece, piece, width_of

_ALWAYS = ("palette", "help")


class KeyBar(PieceLine):
    DEFAULT_CSS = "KeyBar { padding: 0 0 0 1; background: $surface; }"

    def __init__(self, keys: Keys) -> None:
        super().__init__()
        self._keys = keys

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _screen: self.refresh())

    def lay_out(self, width: int) -> Sequence[Piece]:
        app, keys = app_of(self), self._keys
        if not app.loaded.is_set():
            return []
        if len(app.screen_stack) > 1:
            return self._pieces
        bound = keys.of_focused()
        local: dict[str, Piece] = {}
        for key, (node, binding, *_rest) in bound.items():
            if binding.show and binding.description:
                label = binding.key_display or keys.label(key)
                run = partial(app.run_action, binding.action, node)
                local.setdefault(binding.action, key_piece(label, _(binding.description), run))
        general = {
            action.id: key_piece(keys.label(free[0]), _(action.hint), partial(action.run, app))
            for action in sorted(keys.available(), key=lambda action: not action.leads)
            if action.hint and (free := [key for key in keys.of(action) if key not in bound])
        }
        last = [general.pop(name) for name in _ALWAYS if name in general]
        shown: list[Piece] = []
        for item in (*local.values(), *general.values()):
            if width_of([*shown, item, *last]) <= width:
                shown.append(item)
        return [*shown, piece(" " * (width - width_of([*shown, *last]))), *last]
