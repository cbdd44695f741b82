"""`/status`: the agent's account and usage limits, and how a conversation is set up."""

from pathlib import Path

from textual.content import Content

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversation import Conversation
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.chat.status import LEVEL_NAMES, agent_title, option_title
from echoink_tui.tui.shell.dialog import ShowText
from echoink_tui.tui.shell.strip import short_path

_NAME_CELLS = 18


async def show_status(app: EchoInkApp, conversation: Conversation) -> None:
    facts = _facts(conversation)
    dialog = ShowText(_("Status"), _table(facts, _("Asking the agent…")))

    async def add_account() -> None:
        try:
            said = await (await conversation.agent.session()).account()
            lines = said or [_("This agent reports neither its account nor its usage limits.")]
        except EchoInkError as error:
            lines = [error.cause, error.next_step]
        dialog.show(_table(_facts(conversation), *lines))

    app.attempt(add_account)
    await app.ask(dialog)


def _facts(conversation: Conversation) -> dict[str, str]:
    setup = conversation.setup
    facts = {_("Agent"): agent_title(conversation.harness.catalog, setup.agent)}
    for option in conversation.offer.options:
        facts[option_title(option)] = setup.options.get(option.id, option.current)
    facts[_("Permission")] = _(LEVEL_NAMES[setup.effective_permission])
    facts[_("Working folder")] = short_path(Path(setup.workspace))
    facts[_("Extra folders")] = ", ".join(short_path(Path(p)) for p in setup.extra_folders)
    facts[_("Export folders")] = ", ".join(short_path(Path(p)) for p in setup.export_folders)
    facts[_("Conversation")] = conversation.id if conversation.is_saved else _("not saved")
    usage = next((t.usage for t in reversed(conversation.turns) if t.usage.context_size), None)
    if usage:
        facts[_("Context")] = _("{used:,} of {size:,} tokens").format(
            used=usage.context_used, size=usage.context_size
        )
    return facts


def _table(facts: dict[str, str], *account: str) -> Content:
    rows = [
        Content.styled(one_line(name), "$text-muted").truncate(_NAME_CELLS, pad=True)
        + one_line(value)
        for name, value in facts.items()
        if value
    ]
    heading = Content.styled(_("Account and limits"), "bold $text-accent")
    return Content("\n").join([*rows, Content(), heading, *map(Content, map(one_line, account))])
