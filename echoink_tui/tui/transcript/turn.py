"""One turn as a section of the transcript's document."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from echoink_tui.i18n import _, ngettext
from echoink_tui.plaintext import one_line, plain
from echoink_tui.protocol.steps import Thought, ToolCall, Usage
from echoink_tui.protocol.turn import Step, Turn
from echoink_tui.tui.markdown.code import code_lines
from echoink_tui.tui.markdown.document import Block, Section
from echoink_tui.tui.markdown.layout import Options
from echoink_tui.tui.markdown.lines import Line, Span, indent, wrap
from echoink_tui.tui.markdown.text import MarkdownText, guess_height
from echoink_tui.tui.transcript import parts, steps
from echoink_tui.tui.transcript.steps import arrow, fold
from echoink_tui.tui.transcript.style import TranscriptStyle

TIMELINE = "steps"
Draw = Callable[..., Sequence[Line]]
# Long plain text is laid out a page at a time. Until it is opened, only its first page shows.
_FIRST_PAGE = re.compile(r"(?:[^\n]{0,400}\n|[^\n]{1,400}){1,12}")
_PAGE = re.compile(r"(?:[^\n]{0,400}\n|[^\n]{1,400}){1,100}")
_DIFF_PAGE = 100
_DETAIL = (steps.RAIL, Span("    "))
_SPINNER = "◐◓◑◒"


class TurnSection(Section):
    def __init__(self, turn: Turn, style: TranscriptStyle) -> None:
        super().__init__(height=len(turn.answer) // 50 + 5)
        self.turn, self.style = turn, style
        self.opened: set[str] = set()
        self.is_decided = False
        """It was held, and has since been accepted or discarded."""
        self.corrected_files: Sequence[parts.FileChip] = ()
        self._is_stale = True
        self._answer: MarkdownText | None = None
        self._made: dict[str, tuple[tuple[Any, ...], Sequence[Block]]] = {}

    @property
    def blocks(self) -> Sequence[Block]:
        if self._is_stale:
            self._is_stale = False
            self._blocks = [block for blocks in self._build() for block in blocks]
            self.remeasure()
        return self._blocks

    def changed(self) -> None:
        self._is_stale = True

    def restyle(self, style: TranscriptStyle) -> None:
        self.style, self._made = style, {}
        self.changed()

    def toggle(self, key: str) -> None:
        self.opened ^= {key}
        self.changed()

    def _many(self, key: str, make: Callable[..., Sequence[Block]], *data: Any) -> Sequence[Block]:
        """The blocks that `make` gives for `data`: the same ones for as long as it is the same."""
        made = self._made.get(key)
        if made is None or made[0] != data:
            made = self._made[key] = data, make(*data)
        return made[1]

    def _one(self, key: str, draw: Draw, *data: Any) -> Sequence[Block]:
        return self._many(key, lambda *data: [Block(partial(draw, *data))], *data)

    def _gap(self, key: str) -> Sequence[Block]:
        return () if self.style.compact else self._one(f"gap {key}", parts.blank)

    def _build(self) -> Iterator[Sequence[Block]]:
        turn, style = self.turn, self.style
        yield self._one("top", parts.blank)
        yield from self._request()
        yield self._gap("speaker")
        shown = [s for s in turn.steps if style.show_reasoning or not isinstance(s, Thought)]
        speaker = turn.request.agent if style.asks_agent(turn.request.text) else "EchoInk"
        yield self._one("speaker", parts.speaker, speaker, self._status(shown), style)
        if TIMELINE in self.opened:
            for index, step in enumerate(turn.steps):
                if style.show_reasoning or not isinstance(step, Thought):
                    yield from self._step(f"step {index}", step)
        if turn.plan:
            yield self._gap("plan")
            yield self._one("plan", parts.plan, turn.plan)
        if turn.answer:
            self._answer = self._answer or MarkdownText()
            self._answer.update(turn.answer)
            yield self._answer.blocks
        yield from self._aftermath()

    def _request(self) -> Iterator[Sequence[Block]]:
        request = self.turn.request
        name = one_line(self.style.user_name) or _("You")
        yield self._one("name", parts.said, name, self.style, "strong primary", None)
        yield self._many("prompt", self._prompt, request.text, "prompt" in self.opened)
        if request.attachments:
            is_open = "attachments" in self.opened
            label = parts.attachments_label(request.attachments, is_open)
            yield self._one("attached", parts.said, label, self.style, "muted", fold("attachments"))
            for index, attachment in enumerate(request.attachments if is_open else ()):
                key = f"attachment {index}"
                yield self._one(key, parts.attachment_line, attachment, key, key in self.opened)
                if key in self.opened:
                    yield self._output(key, attachment.text, (Span("    "),))
        for index, steer in enumerate(self.turn.steers):
            yield self._one(f"steer {index}", parts.said, f"↳ {steer}", self.style, "em", None)

    def _prompt(self, text: str, is_open: bool) -> Sequence[Block]:
        def draw(page: str, width: int) -> list[Line]:
            return parts.said(page, self.style, "", None, width)

        pages, label = _paged(text, is_open)
        blocks = [Block(partial(draw, page), guess_height(page)) for page in pages]
        if label:
            blocks.append(Block(partial(parts.said, label, self.style, "muted", fold("prompt"))))
        return blocks

    def _status(self, shown: Sequence[Step]) -> list[Span]:
        turn = self.turn
        seconds = (turn.end.at if turn.end else time.time()) - turn.started_at
        if turn.end:
            label = _("Worked for {time}") if shown else "{time}"
        elif turn.approvals or turn.questions:
            label = _("Waiting for you")
        else:
            label = _("Working · {time}")
        label = "" if turn.end and turn.end.interrupted and not shown else label
        label = label.format(time=steps.duration(seconds))
        link = fold(TIMELINE) if shown else None
        spans = [Span((arrow(TIMELINE in self.opened) if link else "") + label, "muted", link)]
        if turn.end is None:
            spans.insert(0, Span(_SPINNER[int(seconds) % len(_SPINNER)] + " ", "accent"))
            if shown and _is_current(shown[-1], turn):
                return [*spans, Span(" · " + steps.title(shown[-1]), "muted em", link)]
        return [*spans, *(span._replace(link=link) for span in steps.tally(shown))]

    def _step(self, key: str, step: Step) -> Iterator[Sequence[Block]]:
        yield self._one(key, steps.step_line, step, key, key in self.opened)
        if key not in self.opened:
            return
        if isinstance(step, Thought):
            yield self._many(f"{key} thought", _thought, step.text)
        else:
            yield self._many(f"{key} call", _call, step, self.turn.request.workspace)
            yield self._output(key, step.output, _DETAIL)

    def _output(self, owner: str, text: str, margin: Sequence[Span]) -> Sequence[Block]:
        key = f"{owner} output"
        return self._many(key, _output, text, key, key in self.opened, margin)

    def _aftermath(self) -> Iterator[Sequence[Block]]:
        turn = self.turn
        if turn.notices or turn.progress:
            yield self._gap("notices")
        for index, notice in enumerate(turn.notices):
            yield self._one(f"notice {index}", parts.notice, notice)
        if turn.progress:
            yield self._one("progress", parts.progress, turn.progress)
        if turn.end and (turn.end.outcome != "completed" or turn.end.interrupted):
            yield self._gap("end")
            yield self._one("end", parts.ending, turn.end, self.is_decided)
        usage = turn.usage if self.style.show_usage else Usage()
        files = self.corrected_files or [
            parts.FileChip(c.path, c.status, c.added, c.removed) for c in turn.files
        ]
        if files:
            yield self._gap("footer")
        yield self._one("footer", parts.footer, files, usage)


def _is_current(step: Step, turn: Turn) -> bool:
    return step.status == "running" if isinstance(step, ToolCall) else not turn.answer


def _paged(text: str, is_open: bool) -> tuple[list[str], str]:
    """The pages to show of `text`, and the label of its fold if it needs one."""
    text = text.rstrip()
    first = _FIRST_PAGE.match(text)
    if first is None or first.end() == len(text):
        return [text] if text else [], ""
    if is_open:
        return [page.removesuffix("\n") for page in _PAGE.findall(text)], "▴ " + _("Show less")
    count = text.count("\n", first.end()) + 1
    label = ngettext("Show {count} more line", "Show {count} more lines", count)
    return [first[0].removesuffix("\n")], arrow(False) + label.format(count=count)


def _inside(margin: Sequence[Span], draw: Callable[[int], Sequence[Line]], height: int) -> Block:
    cells = sum(len(span.text) for span in margin)
    return Block(lambda width: indent(draw(max(width - cells, 4)), *margin), height)


def _output(text: str, key: str, is_open: bool, margin: Sequence[Span]) -> list[Block]:
    pages, label = _paged(plain(text), is_open)
    blocks = [_inside(margin, partial(code_lines, page, ""), guess_height(page)) for page in pages]
    if label:
        blocks.append(_inside(margin, partial(wrap, [Span(label, "muted", fold(key))]), 1))
    return blocks


def _thought(text: str) -> list[Block]:
    blocks = MarkdownText(text, Options(roles="muted")).blocks
    return [_inside(_DETAIL, block.lines, block.height) for block in blocks]


def _call(call: ToolCall, workspace: str) -> list[Block]:
    blocks = [_inside(_DETAIL, partial(steps.call_lines, call, workspace), 1)]
    for diff in call.diffs:
        blocks.append(_inside(_DETAIL, partial(steps.path_lines, diff.path, workspace), 1))
        rows = steps.diff_rows(diff)
        for page in (rows[at : at + _DIFF_PAGE] for at in range(0, len(rows), _DIFF_PAGE)):
            blocks.append(_inside(_DETAIL, partial(steps.diff_lines, page), len(page)))
    return blocks
