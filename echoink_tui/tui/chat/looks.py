"""What the transcript is told of the settings, and what it says while it is empty."""

from typing import TYPE_CHECKING

from echoink_tui.i18n import _
from echoink_tui.tui.chat.status import agent_title
from echoink_tui.tui.transcript.style import TranscriptStyle

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp


def transcript_style(app: "EchoInkApp") -> TranscriptStyle:
    look, catalog = app.look, app.workspace.catalog
    return TranscriptStyle(
        user_name=app.workspace.harness.chat_settings.name,
        agent_titles={name: agent_title(catalog, name) for name in catalog.names()},
        agent_colours=look.agent_colours,
        agent_monograms=look.agent_monograms,
        asks_agent=app.workspace.harness.commands.asks_agent,
        show_reasoning=look.show_reasoning,
        show_usage=look.show_usage,
        auto_scroll=look.auto_scroll,
        message_style=look.message_style,
        compact=look.density == "compact",
    )


def welcome(app: "EchoInkApp") -> str:
    if app.start.demo:
        return _(
            "# Welcome to EchoInk\n\n"
            "This is a scratch copy of the example vault, so nothing here can be harmed. The "
            "built-in agent is not a model: it quotes your notes. Try:\n\n"
            "- `What do my notes say about spaced repetition?`\n"
            "- `Create a note called Ideas with Try sourdough`, then `^R` to review and undo\n"
            "- `/maintain` to digest the pending sources into the wiki\n"
            "- `^O` to open a note, `F2` for your own agent, `^P` for everything else\n"
        )
    return _(
        "# EchoInk\n\n"
        "Ask about your notes, or say what should change. Every turn can be reviewed and undone."
        "\n\n"
        "- `@` attaches a note, `/` lists commands, `!` runs a shell command\n"
        "- `F2` agent, `F3` model, `F4` permission, `Shift+Tab` plan mode\n"
        "- `^O` opens a note, `^P` finds everything else\n"
    )
