"""Dialogs that set up a conversation: agent, model, options, permission and folders."""

from pathlib import Path

import anyio

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_, _
from echoink_tui.protocol.offers import AgentOption
from echoink_tui.protocol.requests import PERMISSIONS
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.chat.sending import confirm_full
from echoink_tui.tui.chat.status import LEVEL_NAMES, agent_title, option_title
from echoink_tui.tui.shell.dialog import AskLine
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.strip import short_path

_LEVEL_MEANINGS = {
    "read-only": N_("It reads, and changes nothing."),
    "ask": N_("It asks before every edit and command."),
    "edit": N_("It edits in the working folder, and asks for the rest."),
    "full": N_("It does anything, without asking."),
}


async def choose_agent(pane: ChatPane) -> None:
    workspace, conversation = pane.echoink.workspace, pane.conversation
    catalog = workspace.catalog
    here = {*await anyio.to_thread.run_sync(catalog.installed), "builtin", "custom"}
    details = {"builtin": _("not a model: it quotes your notes")}
    items = [
        Item(
            name,
            agent_title(catalog, name),
            details.get(name, "" if name in here else _("not found")),
            is_current=name == conversation.setup.agent,
        )
        for name in sorted(catalog.names(), key=lambda name: name not in here)
    ]
    if name := await pane.echoink.ask(Picker(_("Agent for the next turn"), items)):
        conversation.configure(agent=name)
        if conversation.kind == "chat":
            workspace.conversations.prefer_agent(name)
        if conversation.setup.permission not in catalog.profile(name).levels:
            await choose_permission(pane)


async def choose_permission(pane: ChatPane) -> None:
    setup = pane.conversation.setup
    profile = pane.echoink.workspace.catalog.profile(setup.agent)
    items = [
        Item(level, _(LEVEL_NAMES[level]), _(_LEVEL_MEANINGS[level]), "", level == setup.permission)
        for level in PERMISSIONS
        if level in profile.levels
    ]
    heading = _("What {agent} may do").format(agent=profile.title)
    level = await pane.echoink.ask(Picker(heading, items))
    if level and (level != "full" or await confirm_full(pane.echoink)):
        pane.conversation.configure(permission=level)


async def choose_model(pane: ChatPane) -> None:
    offered = (option for option in pane.conversation.offer.options if option.id == "model")
    await _choose_value(pane, next(offered, AgentOption("model", "", "", ())))


async def choose_option(pane: ChatPane) -> None:
    conversation = pane.conversation
    if not conversation.offer.options:
        raise EchoInkError(
            _("This agent has reported no options."),
            _("If it is still starting, try again in a moment."),
        )
    items = [
        Item(
            option,
            option_title(option),
            aside=conversation.setup.options.get(option.id, option.current),
        )
        for option in conversation.offer.options
    ]
    if option := await pane.echoink.ask(Picker(_("Options"), items)):
        await _choose_value(pane, option)


async def choose_folders(pane: ChatPane) -> None:
    app, conversation = pane.echoink, pane.conversation
    setup = conversation.setup
    if conversation.kind != "chat":
        raise EchoInkError(_("This conversation is bound to the vault."), _("Open a new chat."))
    items = [
        Item(("workspace", ""), _("Change the working folder"), short_path(Path(setup.workspace))),
        Item(("extra_folders", ""), _("Add an extra folder"), _("read and write")),
        Item(("export_folders", ""), _("Add an export folder"), _("write only")),
    ]
    for field in ("extra_folders", "export_folders"):
        items += [Item((field, path), _("Remove"), path) for path in getattr(setup, field)]
    if not (picked := await app.ask(Picker(_("Folders of this conversation"), items))):
        return
    field, removed = picked
    if removed:
        conversation.configure(**{field: tuple(p for p in getattr(setup, field) if p != removed)})
    elif typed := await app.ask(AskLine(_("Folder"), hint=_("A path, or . for the vault."))):
        folder = await anyio.Path(
            app.workspace.root, await anyio.Path(typed.strip()).expanduser()
        ).resolve()
        if not await folder.is_dir():
            raise EchoInkError(
                _("{path} is not a folder.").format(path=folder), _("Check the path.")
            )
        value = str(folder) if field == "workspace" else (*getattr(setup, field), str(folder))
        conversation.configure(**{field: value})


async def _choose_value(pane: ChatPane, option: AgentOption) -> None:
    conversation = pane.conversation
    setup = conversation.setup
    current = setup.options.get(option.id, option.current)
    items = [
        Item(c.value, c.label, c.value if c.value != c.label else "", is_current=c.value == current)
        for c in option.choices
    ]
    picker = Picker(option_title(option), items)
    if option.id == "model":
        picker = Picker(
            option_title(option),
            items,
            typed=lambda text: Item(text, text, _("use this id as typed")),
            placeholder=_("Type to filter, or type a model id"),
        )
    if value := await pane.echoink.ask(picker):
        options = {**setup.options, option.id: value}
        conversation.configure(options=options)
        if conversation.kind == "chat":
            conversation.harness.preferences.remember_options(setup.agent, options)
