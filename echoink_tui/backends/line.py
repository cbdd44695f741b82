"""The line to one running agent: what a session of either protocol works with."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from echoink_tui.backends import troubles
from echoink_tui.backends.profile import Profile
from echoink_tui.backends.rpc import MALFORMED, Peer, RemoteError
from echoink_tui.backends.session import AgentError, Host, Prompt, SessionSpec
from echoink_tui.backends.settings import AgentsSettings
from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json

_TOOL_PATIENCE = 6


@dataclass(frozen=True)
class Line:
    peer: Peer
    profile: Profile
    spec: SessionSpec
    host: Host
    settings: Callable[[], AgentsSettings]

    async def request(self, method: str, params: Json) -> Json:
        """For any request but a prompt."""
        return await self.peer.request(method, params, lambda: self.settings().start_seconds)

    def patience(self, tool_runs: Callable[[], bool]) -> Callable[[], float]:
        """How long a turn may be silent."""
        return lambda: self.settings().silence_seconds * (_TOOL_PATIENCE if tool_runs() else 1)

    def check_images(self, prompt: Prompt, takes_images: bool) -> None:
        if prompt.images and not takes_images:
            raise AgentError(
                _("{agent} cannot see images.").format(agent=self.profile.title),
                _("Remove the image, or choose another agent or model."),
            )

    @contextmanager
    def explaining(self, login_codes: Container[object] = ()) -> Iterator[None]:
        """Makes an `AgentError` of an error reply, or of a reply of the wrong shape."""
        try:
            yield
        except RemoteError as error:
            trouble = troubles.trouble_in(str(error))
            trouble = trouble or ("login" if error.code in login_codes else None)
            raise troubles.reported(self.profile, str(error), trouble) from error
        except MALFORMED as error:
            raise AgentError(
                _("{agent} sent a reply that EchoInk cannot read: {error!r}.").format(
                    agent=self.profile.title, error=error
                ),
                _("Update the agent, or see its messages in the debug panel."),
            ) from error
