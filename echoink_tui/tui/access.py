"""How a widget reaches the app and the workspace, with their types."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from textual.dom import DOMNode

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp


def app_of(node: DOMNode) -> "EchoInkApp":
    return cast("EchoInkApp", node.app)


class Subscriptions(list[Callable[[], None]]):
    """What `Signal.listen` returned to a widget, to be ended when it is unmounted."""

    def end(self) -> None:
        while self:
            self.pop()()
