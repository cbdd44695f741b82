"""The earlier turns of a session, which an agent replays as updates during `session/load`."""

from pathlib import Path

from echoink_tui.backends.acp.content import text_of
from echoink_tui.backends.acp.turn import AcpTurn
from echoink_tui.backends.profile import Profile
from echoink_tui.backends.session import PastTurn
from echoink_tui.protocol.json_object import Json


class Replay:
    def __init__(self, profile: Profile, cwd: Path) -> None:
        self.turns: list[PastTurn] = []
        self._profile = profile
        self._cwd = cwd
        self._answer: AcpTurn | None = None
        self._message: object = None

    def update(self, update: Json) -> None:
        if update["sessionUpdate"] == "user_message_chunk":
            self._hear_user(text_of(update["content"]), update.get("messageId"))
        elif self._answer:
            self._answer.update(update)

    def _hear_user(self, text: str, message: object) -> None:
        if not self.turns or self.turns[-1].events or message != self._message:
            self.turns.append(PastTurn())
            self._answer = AcpTurn(self.turns[-1].events.append, self._profile, self._cwd)
        self.turns[-1].text += text
        self._message = message
