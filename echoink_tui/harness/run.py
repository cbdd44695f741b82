"""A turn while it runs: what slash commands and turn hooks work with."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

import anyio

from echoink_tui.backends.session import SessionSpec
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.background import explained
from echoink_tui.harness.policy import Verdict, judge
from echoink_tui.harness.recorder import Recorder
from echoink_tui.harness.signals import Signal
from echoink_tui.harness.waiting import Waiting
from echoink_tui.i18n import _
from echoink_tui.protocol.events import Event, NoticeRaised, Outcome, TurnEnded
from echoink_tui.protocol.requests import Attachment, TurnRequest
from echoink_tui.protocol.steps import Answers, Approval, Decision, Question, ToolCall
from echoink_tui.protocol.turn import Turn

if TYPE_CHECKING:
    from echoink_tui.harness.conversation import Conversation


class TurnRun:
    """Also a `Listener`: pass it to a `SideAgent` to show that agent's work in this turn."""

    def __init__(self, conversation: "Conversation", recorder: Recorder, attended: bool) -> None:
        self.conversation = conversation
        self.harness = conversation.harness
        self.id = recorder.turn.id
        self.request = recorder.turn.request
        self.happened = recorder.happened
        self.attended = attended
        """Whether anybody is there to ask."""
        self.references: list[Attachment] = []
        """What hooks want the agent to read with the request."""
        self.instructions: list[str] = []
        """Guidance that the user chose for this turn, such as a skill. It is not quoted."""
        self.guards: list[Callable[[ToolCall], str]] = []
        """Each gives a reason to deny a call at any level, or an empty string."""
        self.cannot_write: Callable[[ToolCall], bool] = lambda _call: False
        """The agent's calls during which a change in the vault is somebody else's."""
        self.called_for_agent: Signal[ToolCall] = Signal()
        """A call of ours that can write, as it begins and ends. The turn does not list it."""
        self.sessions_to_archive: dict[str, list[str]] = defaultdict(list)
        """By agent: the native sessions of side agents, archived once the turn is stored."""
        self.outcome: Outcome = "completed"
        """A command may set `held`. Hooks read it as they exit."""
        self.error: EchoInkError | None = None
        self.waiting = Waiting(self.id, self.emit)
        self._recorder = recorder
        self._stoppable = anyio.CancelScope()

    @property
    def turn(self) -> Turn:
        self._recorder.flush()
        return self._recorder.turn

    @property
    def is_stopped(self) -> bool:
        return self._stoppable.cancel_called

    def emit(self, event: Event) -> None:
        self._recorder.emit(event)

    def fail(self, error: EchoInkError) -> None:
        self.outcome, self.error = "failed", error

    def stop(self) -> None:
        self._stoppable.cancel()
        self.waiting.close()

    async def ask_agent(self, request: TurnRequest | None = None) -> None:
        """Put the turn's request, or a variant of it, to the conversation's own session."""
        if not await self.conversation.agent.prompt(self, request or self.request):
            self.outcome = "cancelled"

    async def approve(self, approval: Approval, spec: SessionSpec) -> Decision:
        call, habits = approval.call, self.conversation.habits
        verdict = await anyio.to_thread.run_sync(
            lambda: judge(
                call,
                spec,
                blocked_commands=self.harness.chat_settings.blocked_commands,
                habits=habits,
            )
        )
        if objection := next(filter(None, (guard(call) for guard in self.guards)), ""):
            verdict = Verdict("deny", objection)
        if self.is_stopped:
            return "deny"
        if verdict.action == "allow":
            return "once"
        if verdict.action == "deny" or not self.attended:
            what = call.command or ", ".join(call.paths) or call.title
            why = verdict.reason if verdict.action == "deny" else _("Nobody was there to ask.")
            notice = _("Denied: {what}. {why}").format(what=what[:300], why=why)
            self.emit(NoticeRaised(notice, "warning"))
            return "deny"
        reason = " ".join(filter(None, [verdict.reason, approval.reason]))
        always = approval.offers_always and bool(verdict.habit)
        decision = await self.waiting.approval(Approval("", call, reason, always))
        # We remember "always" ourselves. An agent that did would stop asking, and so pass
        # the blocklist and the guarded files.
        if decision == "always" and always:
            habits.add(verdict.habit)
        return "deny" if decision == "deny" else "once"

    async def ask(self, question: Question) -> Answers | None:
        if self.attended:
            return await self.waiting.question(question)
        notice = _("Declined a question, since nobody was there to ask: {question}")
        self.emit(NoticeRaised(notice.format(question=question.message), "warning"))
        return None

    async def execute(self) -> None:
        """Run the hooks and the work. Whatever happens, the turn ends exactly once."""
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._recorder.run)
                await self._within_hooks()
                tasks.cancel_scope.cancel()
        except Exception as error:
            self.fail(explained(error))
        except BaseException:
            self.outcome = "cancelled"
            raise
        finally:
            self.waiting.close()
            failure = self.error or EchoInkError("")
            ended = TurnEnded(self.outcome, time.time(), failure.cause, failure.next_step)
            with anyio.CancelScope(shield=True):
                await self._recorder.end(ended)
        for agent, sessions in self.sessions_to_archive.items():
            await self.harness.archive_sessions(agent, sessions)

    async def _within_hooks(self) -> None:
        with self._stoppable as preparing:
            async with AsyncExitStack() as hooks:
                self.harness.check_level(self.request)
                for hook in self.harness.turn_hooks:
                    await hooks.enter_async_context(hook(self))
                await anyio.lowlevel.checkpoint()
                # A scope of its own, so that the hooks finish undisturbed after a stop.
                self._stoppable = anyio.CancelScope()
                await self._work()
        if preparing.cancel_called:
            self.outcome = "cancelled"

    async def _work(self) -> None:
        try:
            with self._stoppable as working:
                if found := self.harness.commands.find(self.request.text):
                    await found[0].run(self, found[1])
                else:
                    await self.ask_agent()
            if working.cancelled_caught:
                self.outcome = "cancelled"
        except Exception as error:
            self.fail(explained(error))
