"""Shows the work of a staged run's agents in its turn, and answers them without asking the user."""

from dataclasses import replace
from pathlib import Path

from echoink_tui.backends.session import SessionSpec
from echoink_tui.harness.policy import judge
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _
from echoink_tui.protocol.events import Event, NoticeRaised, ToolUpdated, UsageReported
from echoink_tui.protocol.steps import Answers, Approval, Decision, Question, ToolCall, Usage
from echoink_tui.store.paths import is_inside


class Relay:
    """One turn takes many prompts here, so their tokens are summed and their calls kept apart."""

    def __init__(self, run: TurnRun) -> None:
        self._run = run
        self._prompts = 0
        self._earlier = self._total = Usage()

    @property
    def tokens(self) -> int:
        return self._total.input_tokens + self._total.output_tokens

    def next_prompt(self) -> None:
        self._prompts += 1
        self._earlier = self._total

    def emit(self, event: Event) -> None:
        match event:
            case ToolUpdated(call):
                event = ToolUpdated(replace(call, id=f"{self._prompts}.{call.id}"))
            case UsageReported(usage):
                self._total = replace(
                    usage,
                    input_tokens=self._earlier.input_tokens + usage.input_tokens,
                    output_tokens=self._earlier.output_tokens + usage.output_tokens,
                )
                event = UsageReported(self._total)
        self._run.emit(event)

    async def approve(self, approval: Approval, spec: SessionSpec) -> Decision:
        call = approval.call
        objections = (guard(call) for guard in self._run.guards)
        if (
            judge(call, spec).action == "allow"
            and _stays_in(call, spec.cwd)
            and not any(objections)
        ):
            return "once"
        what = call.command or ", ".join(call.paths) or call.title
        notice = _("Denied: {what}. A Knowledge run may only read and edit its copy of the vault.")
        self._run.emit(NoticeRaised(notice.format(what=what[:300]), "warning"))
        return "deny"

    async def ask(self, question: Question) -> Answers | None:
        return await self._run.ask(question)


def _stays_in(call: ToolCall, folder: Path) -> bool:
    """Reads too: the notes that were left out of the copy are outside it."""
    return all(is_inside(folder / path, folder) for path in call.paths)
