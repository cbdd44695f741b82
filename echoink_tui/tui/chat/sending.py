"""What Enter does with a draft: a command for the screen, a shell line, or a turn."""

from typing import TYPE_CHECKING

import anyio

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.commands import split_command
from echoink_tui.harness.conversation import Conversation
from echoink_tui.i18n import _
from echoink_tui.protocol.requests import Attachment, TurnRequest
from echoink_tui.store.conversations import Queued
from echoink_tui.tui.chat.draft import DraftMode
from echoink_tui.tui.intents import OpenConversation
from echoink_tui.tui.registry import ScreenCommand

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp
    from echoink_tui.tui.chat.pane import ChatPane


async def confirm_full(app: "EchoInkApp") -> bool:
    """Asks once per start."""
    from echoink_tui.tui.shell.dialog import Confirm

    harness = app.workspace.harness
    if not harness.full_confirmed:
        message = _(
            "The agent may then edit, delete and run anything that you can, anywhere on this "
            "machine, without asking. Undo covers only the working folder."
        )
        catalog = harness.catalog
        if silent := [p.title for p in map(catalog.profile, catalog.names()) if not p.asks_at_full]:
            warning = _(
                "These agents may run a command without telling us first, so the blocked "
                "commands cannot be denied for them: {agents}."
            )
            message += "\n\n" + warning.format(agents=", ".join(silent))
        dialog = Confirm(_("Give full access?"), message, _("give full access"), danger=True)
        harness.full_confirmed = bool(await app.ask(dialog))
    return harness.full_confirmed


class Sending:
    def __init__(self, pane: "ChatPane") -> None:
        self._pane = pane
        self._conversation = pane.conversation
        self._in_order = anyio.Lock(fast_acquire=True)

    def submit_draft(self, text: str, mode: DraftMode) -> None:
        """Empties the composer at once. If the message cannot go, it comes back."""
        if text.strip():
            self._pane.composer.draft = ""
            app = self._pane.echoink
            is_command = mode != "message" or split_command(text)
            (app.keys.attempt_first if is_command else app.attempt)(self._submit, text, mode)

    async def send(self, text: str) -> None:
        """Send text that is not the draft, leaving the draft and its attachments alone."""
        if not self._ran_on_screen(text):
            await self._queue(await self._destination(text), text, [])

    async def send_queued(self, item: Queued) -> None:
        if await self._may_run(item.request):
            self._conversation.send_now(item.id)

    async def resume_queue(self) -> None:
        for item in [*self._conversation.queue.items]:
            if not await self._may_run(item.request):
                return
        self._conversation.resume_queue()

    def screen_commands(self) -> list[ScreenCommand]:
        """Those of this kind of conversation hide general ones, also when they run as turns."""
        app, kind = self._pane.echoink, self._conversation.kind
        own = [command for command in app.registry.commands if command.kind == kind]
        taken = {command.name for command in own}
        taken |= {c.name for c in app.workspace.harness.commands if c.home == kind}
        return own + [c for c in app.registry.commands if not c.kind and c.name not in taken]

    async def _submit(self, text: str, mode: DraftMode) -> None:
        sent = False
        try:
            async with self._in_order:
                await self._pane.echoink.loaded.wait()
                sent = await self._dispatch(text, mode)
        finally:
            if sent:
                self._pane.remember_prompt(text)
            else:
                composer = self._pane.composer
                composer.draft = "\n".join(filter(None, [text, composer.draft]))
                self._pane.save_draft()

    async def _dispatch(self, text: str, mode: DraftMode) -> bool:
        pane = self._pane
        if mode == "shell":
            from echoink_tui.tui.chat.shell_output import run_in_shell

            pane.echoink.keys.attempt_first(run_in_shell, pane, text[1:].strip())
            return True
        if mode == "instruction":
            from echoink_tui.tui.chat.instruction import add_instruction

            pane.refuse_if_private()
            pane.echoink.keys.attempt_first(add_instruction, pane, text[1:].strip())
            return True
        if self._ran_on_screen(text):
            return True
        from echoink_tui.workspace.attaching import with_mentioned

        async with pane.chips.busy:
            chips = pane.chips
            attachments = await with_mentioned(
                pane.echoink.workspace,
                text,
                chips.attachments,
                chips.offered_note,
                saved=pane.conversation.is_saved,
            )
            if self._is_blind():
                if any(item.kind == "image" for item in chips.attachments):
                    raise EchoInkError(
                        _("This agent cannot see images."),
                        _("Remove them from the message, or choose another agent or model."),
                    )
                # Those that a note embeds or the text names are no reason to refuse it.
                attachments = [item for item in attachments if item.kind != "image"]
            if not await self._queue(await self._destination(text), text, attachments):
                return False
            chips.clear()
        return True

    def _is_blind(self) -> bool:
        """Only when the running agent says so for the chosen model. Else its turn will tell."""
        setup, link = self._conversation.setup, self._conversation.agent.link
        model = next((o.current for o in link.offer.options if o.id == "model"), "")
        is_current = link.session and link.spec and link.spec.agent == setup.agent
        has_told = bool(is_current) and setup.options.get("model", model) == model
        return has_told and "images" not in link.offer.abilities

    def _ran_on_screen(self, text: str) -> bool:
        name, rest = split_command(text) or ("", "")
        for command in self.screen_commands():
            if name in (command.name, *command.aliases):
                self._pane.echoink.keys.attempt_first(command.run, self._pane, rest)
                return True
        return False

    async def _destination(self, text: str) -> Conversation:
        app = self._pane.echoink
        found = app.workspace.harness.commands.find(text)
        home = found[0].home if found else ""
        if home in ("", self._conversation.kind) or self._pane.IS_PRIVATE:
            return self._conversation
        channel = await app.workspace.conversations.channel(home)
        app.request(OpenConversation(channel.id))
        return channel

    async def _queue(self, to: Conversation, text: str, attachments: list[Attachment]) -> bool:
        request = to.request(text.strip(), attachments)
        if allowed := await self._may_run(request):
            await to.submit_once_stored(request)
        return allowed

    async def _may_run(self, request: TurnRequest) -> bool:
        return request.effective_permission != "full" or await confirm_full(self._pane.echoink)
