"""An agent outside any conversation's session: for titles, writing actions and staged runs."""

from collections.abc import Callable, Mapping, Sequence
from types import TracebackType
from typing import Self

from echoink_tui.backends.session import AgentError, Prompt, SessionSpec
from echoink_tui.harness.link import AgentLink, Listener
from echoink_tui.harness.prompts import quoted_references
from echoink_tui.i18n import _
from echoink_tui.plaintext import plain
from echoink_tui.protocol.events import Event, TextArrived, ToolUpdated
from echoink_tui.protocol.requests import Attachment
from echoink_tui.protocol.steps import Answers, Approval, Decision, Question


class SideAgent:
    """Nothing that it says is stored. It keeps its history from one `ask` to the next."""

    def __init__(self, link: AgentLink, spec: SessionSpec) -> None:
        self.link = link
        self.spec = spec

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        await self.link.close()

    async def ask(
        self,
        text: str,
        *,
        attachments: Sequence[Attachment] = (),
        options: Mapping[str, str] | None = None,
        listener: Listener | None = None,
        on_text: Callable[[str], object] | None = None,
    ) -> str:
        """The answer after the last tool call. With no `listener`, every request is denied."""
        await self.link.connect(self.spec)
        images = tuple(item for item in attachments if item.kind == "image")
        prompt = Prompt(text, quoted_references(attachments), images, options or {})
        collector = _Collector(listener, on_text)
        if not await self.link.prompt(prompt, collector):
            raise AgentError(_("The agent stopped before it finished."), _("Try again."))
        return plain("".join(collector.chunks))


class _Collector:
    def __init__(self, listener: Listener | None, on_text: Callable[[str], object] | None) -> None:
        self.chunks: list[str] = []
        self._listener = listener
        self._on_text = on_text
        self._calls: set[str] = set()

    def emit(self, event: Event) -> None:
        if isinstance(event, TextArrived):
            self.chunks.append(event.text)
            if self._on_text:
                self._on_text(plain(event.text))
        elif isinstance(event, ToolUpdated) and event.call.id not in self._calls:
            self._calls.add(event.call.id)
            self.chunks.clear()
        if self._listener:
            self._listener.emit(event)

    async def approve(self, approval: Approval, spec: SessionSpec) -> Decision:
        return await self._listener.approve(approval, spec) if self._listener else "deny"

    async def ask(self, question: Question) -> Answers | None:
        return await self._listener.ask(question) if self._listener else None
