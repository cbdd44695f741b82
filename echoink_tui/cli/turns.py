"""Runs one turn from the command line: prints its events and puts its questions to the terminal."""

import sys

import anyio
import click

from echoink_tui.cli.common import print_json, print_progress
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversation import Conversation
from echoink_tui.i18n import _
from echoink_tui.protocol import events as ev
from echoink_tui.protocol.codec import encode_event
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.protocol.steps import Answers, Approval, Decision, Question
from echoink_tui.protocol.turn import Turn
from echoink_tui.system import stdin_readable, when_told_to_end

EXIT_CODES = {"completed": 0, "failed": 1, "held": 3, "cancelled": 130}


async def run_turn(conversation: Conversation, request: TurnRequest, as_json: bool) -> int:
    """The exit code."""
    background = conversation.harness.background
    printer = _Printer(conversation, as_json)
    problems: list[EchoInkError] = []
    conversation.happened.listen(printer.show)
    background.problems.listen(problems.append)
    background.start(stop_on_signal, conversation)
    conversation.queue.set_paused(True)
    item = conversation.submit(request)
    await conversation.wait_until_idle()
    if not printer.started:
        conversation.queue.remove(item)
        raise problems[-1]
    for problem in problems:
        print_progress(str(problem))
    return printer.finish(conversation.turns[-1])


def print_refusal(error: EchoInkError) -> None:
    """The last JSON line of a run that failed before it had a turn."""
    ended = encode_event(ev.TurnEnded("failed", 0, error.cause, error.next_step))
    print_json(ended | {"conversation": None, "turn": None, "answer": ""})


async def stop_on_signal(conversation: Conversation) -> None:
    async def stop() -> None:
        conversation.stop()

    await when_told_to_end(stop, by_ctrl_c=True)


class _Printer:
    def __init__(self, conversation: Conversation, as_json: bool) -> None:
        self.started = False
        self._conversation = conversation
        self._as_json = as_json
        self._streams = False
        self._printed = 0
        self._calls: set[str] = set()
        self._asking = anyio.Lock()

    def show(self, turn_id: str, event: ev.Event) -> None:
        try:
            if self._as_json and not isinstance(event, ev.TurnEnded):
                print_json(encode_event(event))
            self._show(event)
        except BrokenPipeError:
            self._conversation.stop()

    def finish(self, turn: Turn) -> int:
        assert turn.end is not None
        if self._as_json:
            ids = {"conversation": self._conversation.id, "turn": turn.id}
            error = {"error": turn.end.error or None}
            print_json(encode_event(turn.end) | ids | {"answer": turn.answer} | error)
        elif turn.answer:
            click.echo(turn.answer[self._printed :], nl=not turn.answer.endswith("\n"))
        if turn.end.error:
            print_progress(f"{turn.end.error} {turn.end.next_step}")
        if turn.end.outcome == "held":
            advice = _(
                "Review them in the app, or decide with `echoink accept {turn}` or "
                "`echoink discard {turn}`."
            )
            print_progress(advice.format(turn=turn.id))
        return EXIT_CODES[turn.end.outcome]

    def _show(self, event: ev.Event) -> None:
        harness, run = self._conversation.harness, self._conversation.run
        match event:
            case ev.TurnStarted(request):
                self.started = True
                # A command's answer may be corrected by code, so it is printed at the end.
                self._streams = not self._as_json and not harness.commands.find(request.text)
            case ev.TextArrived() if self._streams and run:
                answer = run.turn.answer
                click.echo(answer[self._printed :], nl=False)
                self._printed = len(answer)
            case ev.AnswerReplaced() if self._printed:
                click.echo("\n")
                self._printed = 0
            case ev.ToolUpdated(call) if call.status != "running" and not self._as_json:
                if call.id not in self._calls:
                    self._calls.add(call.id)
                    print_progress(f"{'·' if call.status == 'completed' else '✗'} {call.title}")
            case ev.ProgressReported(text, done, total) if text and done and total:
                print_progress(f"{text} ({done:,}/{total:,})")
            case ev.NoticeRaised(text) | ev.ProgressReported(text) if text:
                print_progress(text)
            case ev.ApprovalRequested(asked) | ev.QuestionAsked(asked):
                harness.background.start(self._ask, asked)

    async def _ask(self, asked: Approval | Question) -> None:
        answer: Decision | Answers | None
        async with self._asking:
            if isinstance(asked, Approval):
                answer = await _decide(asked)
            else:
                print_progress(f"\n{asked.message} {asked.url}")
                answer = {}
                for field in asked.fields:
                    typed = await _read_line(f"{field.label} {' / '.join(field.choices)}")
                    parts = typed.split(",") if field.multiple else [typed]
                    answer[field.id] = [part.strip() for part in parts if part.strip()]
        self._conversation.answer(asked.id, answer)


async def _decide(approval: Approval) -> Decision:
    from difflib import unified_diff

    call = approval.call
    lines = ["", call.title, approval.reason, *call.paths]
    if call.command:
        lines.append(f"{call.cwd} $ {call.command}")
    for diff in call.diffs:
        old, new = (diff.old or "").splitlines(), (diff.new or "").splitlines()
        lines += unified_diff(old, new, diff.path, diff.path, lineterm="")
    print_progress("\n".join(lines))
    choices = _("Allow? [y]es, [a]lways, [N]o") if approval.offers_always else _("Allow? [y/N]")
    decisions: dict[str, Decision] = {"y": "once", "yes": "once", "a": "always", "always": "always"}
    return decisions.get((await _read_line(choices)).lower(), "deny")


async def _read_line(prompt: str) -> str:
    click.echo(f"{prompt.strip()} ", nl=False, err=True)
    await stdin_readable()
    return sys.stdin.readline().strip()
