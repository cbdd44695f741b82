from typing import TYPE_CHECKING

from echoink_tui.i18n import N_
from echoink_tui.tui.registry import Action, Done, Registry, ScreenCommand

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp


def register(registry: Registry) -> None:
    title = N_("Bookmark or capture a web page or file")
    registry.add(
        Action("capture", N_("Knowledge"), title, _bookmark, "alt+c"),
        ScreenCommand(
            "bookmark", title, lambda pane, text: _bookmark(pane.echoink, text), ("capture", "收藏")
        ),
    )


def _bookmark(app: "EchoInkApp", text: str = "") -> Done:
    from echoink_tui.tui.capture.bookmark import Bookmarks

    return app.part(Bookmarks).show(text)
