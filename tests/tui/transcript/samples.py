"""Turns for the transcript's tests, and an app that holds nothing but the view."""

import time
from dataclasses import replace

from textual.app import App

from echoink_tui.protocol import events as ev
from echoink_tui.protocol.requests import Attachment, TurnRequest
from echoink_tui.protocol.steps import FileChange, FileDiff, PlanEntry, Thought, ToolCall, Usage
from echoink_tui.protocol.turn import Turn
from echoink_tui.tui.themes import DARK, LIGHT
from echoink_tui.tui.transcript.style import TranscriptStyle
from echoink_tui.tui.transcript.view import TranscriptView

ANSWER = """\
I merged the **three drafts** into [[Kyoto]] and moved the list to `travel/Temples.md`.

## What changed

| Note | Links | 说明 |
|---|--:|---|
| [[Kyoto]] | 12 | 合并了三份草稿 |
| Temples | 4 | new |

- [x] Merge the drafts
- [ ] Add *opening hours* #travel

> [!tip] Go early
> 清水寺早上六点开门，那时几乎没有游客。

```python
def links(note: str) -> int:
    return note.count("[[") + 1  # roughly
```
"""


def turn(turn_id="1", prompt="Hello", answer="", ended=True, **more):
    request = TurnRequest(prompt, "codex", "/notes", attachments=more.pop("attachments", ()))
    end = ev.TurnEnded("completed", 14) if ended else None
    return replace(Turn(turn_id, request, 0 if ended else time.time(), answer, end=end), **more)


def full_turn():
    diff = FileDiff("/notes/travel/Kyoto.md", "# Kyoto\nGo in April.\n", "# Kyoto\nGo in March.\n")
    return turn(
        prompt="Tidy the Kyoto notes and link them up",
        answer=ANSWER,
        attachments=(Attachment("note", "Kyoto draft", "Go in April.", "travel/Draft.md"),),
        steps=(
            Thought("**Finding the drafts**\n\nThere may be several."),
            ToolCall("a", "execute", "Search", "completed", command="rg -l Kyoto", output="a.md\n"),
            ToolCall("b", "edit", "Edit Kyoto.md", "completed", diffs=(diff,)),
            ToolCall("c", "execute", "rm Draft.md", "denied"),
        ),
        plan=(PlanEntry("Merge the drafts", "completed"), PlanEntry("Link them", "in_progress")),
        usage=Usage(7000, 1100, 24_000, 200_000),
        files=(
            FileChange("travel/Kyoto.md", "modified", 30, 7),
            FileChange("travel/Temples.md", "added", 11),
        ),
    )


class TranscriptApp(App):
    def __init__(self, *turns, has_earlier=False, theme="echoink-dark"):
        super().__init__()
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = theme
        self.heard = []
        self.view = TranscriptView()
        self.view.configure(TranscriptStyle(agent_titles={"codex": "Codex"}))
        self.view.show(turns, has_earlier)

    def compose(self):
        yield self.view

    def on_transcript_view_link_opened(self, message):
        self.heard.append((message.kind, message.target, message.turn_id))

    def on_transcript_view_review_requested(self, message):
        self.heard.append(("review", message.turn_id))

    def on_transcript_view_needs_earlier(self):
        self.heard.append("earlier")
