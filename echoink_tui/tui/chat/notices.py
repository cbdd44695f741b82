"""Tells the user when a conversation that they are not looking at needs them."""

from echoink_tui.harness.conversation import Conversation
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.shell.deck import Tab, TabState


def watch(app: EchoInkApp) -> None:
    app.chats.state_changed.listen(lambda *change: app.attempt(_notice, app, *change))


def _notice(app: EchoInkApp, tab: Tab, conversation: Conversation, was: TabState) -> None:
    if tab.state == "working" or was not in ("working", "waiting"):
        return
    if tab.state == "waiting":
        text = _("“{title}” waits for your answer.")
    else:
        text = _("“{title}” failed.") if tab.state == "failed" else _("“{title}” has finished.")
    text = one_line(text.format(title=tab.title))
    if tab.state == "waiting" and not app.chats.is_in_sight(tab, conversation):
        way = _("{key} goes there.").format(key=app.keys.label_for("chat.attend"))
        app.notify(f"{text} {way}", severity="warning", markup=False, timeout=8)
    if app.look.notices and not app.app_focus and app._driver:
        # OSC 9 is the desktop notice of iTerm2, kitty, WezTerm and Ghostty; tmux marks the bell.
        app._driver.write(f"\x1b]9;EchoInk: {text}\x07")
        app.bell()
