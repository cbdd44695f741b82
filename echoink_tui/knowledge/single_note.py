"""A staged run in which the agent writes one note of the user's, such as the day's journal."""

from collections.abc import Sequence

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _
from echoink_tui.knowledge.commit import Delivery
from echoink_tui.knowledge.remit import Remit
from echoink_tui.knowledge.service import Knowledge
from echoink_tui.knowledge.spelling import link_to
from echoink_tui.knowledge.staged import staged_run
from echoink_tui.protocol.events import AnswerReplaced
from echoink_tui.protocol.requests import Attachment


async def write_note(
    knowledge: Knowledge, run: TurnRun, path: str, prompt: str, attachments: Sequence[Attachment]
) -> None:
    async with staged_run(knowledge, run, "note", Remit((path,), required=path)) as staged:
        verdict = await staged.attempt(prompt, attachments)
        if [problem.kind for problem in verdict.problems] == ["not_written"]:
            raise EchoInkError(
                _("The agent did not write {path}.").format(path=path),
                _("Try again, or choose another agent."),
            )
        if not (verdict.problems or staged.needs_review(verdict)):
            await staged.commit(Delivery(staged.origin, verdict))
            if not verdict.problems:
                run.emit(AnswerReplaced(_("Wrote {link}.").format(link=link_to(path))))
                return
        run.emit(AnswerReplaced(await staged.hold(verdict)))
