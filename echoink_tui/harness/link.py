"""One agent process: started when needed, replaced when it must be, closed when idle."""

from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

import anyio
from anyio.abc import TaskStatus

from echoink_tui.backends.catalog import AgentCatalog
from echoink_tui.backends.session import Prompt, Session, SessionSpec
from echoink_tui.errors import EchoInkError, first_error
from echoink_tui.harness.background import Background, explained
from echoink_tui.harness.signals import Signal
from echoink_tui.protocol.events import Event
from echoink_tui.protocol.offers import AgentOffer
from echoink_tui.protocol.steps import Answers, Approval, Decision, Question

_CANCEL_GRACE_SECONDS = 5


class Listener(Protocol):
    """Whoever waits for the running prompt."""

    def emit(self, event: Event) -> None: ...

    async def approve(self, approval: Approval, spec: SessionSpec) -> Decision: ...

    async def ask(self, question: Question) -> Answers | None: ...


class AgentLink:
    """Also the backend's `Host`. Between prompts, whatever the agent asks for is refused."""

    def __init__(
        self, catalog: AgentCatalog, background: Background, idle_seconds: Callable[[], float]
    ) -> None:
        self.session: Session | None = None
        self.spec: SessionSpec | None = None
        self.offer = AgentOffer()
        self.offer_changed: Signal[str, AgentOffer] = Signal()
        self._catalog = catalog
        self._background = background
        self._idle_seconds = idle_seconds
        self._listener: Listener | None = None
        self._connecting = anyio.Lock()
        self._warming = anyio.CancelScope()
        self._life = anyio.CancelScope()
        self._gone = anyio.Event()
        self._gone.set()

    async def connect(self, spec: SessionSpec, resume: str | None = None) -> Session:
        """The running session if it fits `spec`, or else a new process."""
        if spec != self.spec:
            self._warming.cancel()
        return await self._connect(spec, resume)

    async def warm_up(self, spec: SessionSpec, resume: str | None = None) -> None:
        """Start ahead of need. A failure is left for the turn that meets it again to report."""
        if self._listener or (spec == self.spec and self._connecting.locked()):
            return
        self._warming.cancel()
        self._warming = anyio.CancelScope()
        with self._warming, suppress(EchoInkError):
            await self._connect(spec, resume)

    async def prompt(self, prompt: Prompt, listener: Listener) -> bool:
        """Whether the agent completed the turn. Cancelling the caller stops the agent first."""
        session = self.session
        assert session is not None
        done = anyio.Event()
        results: list[str | Exception] = []
        running = anyio.CancelScope()

        async def run() -> None:
            try:
                with running:
                    results.append(await session.prompt(prompt))
            except Exception as error:
                results.append(error)
            finally:
                done.set()

        self._listener, self._life.deadline = listener, float("inf")
        self._background.tasks.start_soon(run)
        try:
            await done.wait()
        finally:
            if not done.is_set():
                await self._stop(session, done)
            running.cancel()
            self._listener = None
            self._life.deadline = anyio.current_time() + self._idle_seconds()
        if results and isinstance(results[0], Exception):
            raise first_error(results[0])
        return results == ["completed"]

    async def close(self) -> None:
        """Returns once the process and its children are gone."""
        self._warming.cancel()
        await self._end_process()

    def emit(self, event: Event) -> None:
        if self._listener:
            self._listener.emit(event)

    def offered(self, offer: AgentOffer) -> None:
        assert self.spec is not None
        self.offer = offer
        self.offer_changed(self.spec.agent, offer)

    async def approve(self, approval: Approval) -> Decision:
        assert self.spec is not None
        return await self._listener.approve(approval, self.spec) if self._listener else "deny"

    async def ask(self, question: Question) -> Answers | None:
        return await self._listener.ask(question) if self._listener else None

    async def _connect(self, spec: SessionSpec, resume: str | None) -> Session:
        async with self._connecting:
            session = self.session
            if not (session and session.usable and spec == self.spec):
                await self._end_process()
                self.spec, self.offer = spec, AgentOffer()
                try:
                    session = await self._background.tasks.start(self._live, spec, resume)
                except BaseExceptionGroup as group:
                    raise first_error(group) from None
            assert session is not None
            self._life.deadline = anyio.current_time() + self._idle_seconds()
            return session

    async def _end_process(self) -> None:
        self._life.cancel()
        with anyio.CancelScope(shield=True):
            await self._gone.wait()

    async def _stop(self, session: Session, done: anyio.Event) -> None:
        with anyio.move_on_after(_CANCEL_GRACE_SECONDS, shield=True), suppress(EchoInkError):
            await session.cancel()
            await done.wait()
        if not done.is_set() or not session.usable:
            await self.close()

    async def _live(
        self, spec: SessionSpec, resume: str | None, *, task_status: TaskStatus[Session]
    ) -> None:
        from echoink_tui.backends.connect import open_session

        self._life, self._gone = anyio.CancelScope(), anyio.Event()
        started = False
        try:
            async with open_session(self._catalog, spec, self, resume) as session:
                self.session, started = session, True
                task_status.started(session)
                with self._life:
                    await anyio.sleep_forever()
                self.session = None
        except Exception as error:
            if not started:
                raise
            self._background.problems(explained(error))
        finally:
            self.session = None
            self._gone.set()
