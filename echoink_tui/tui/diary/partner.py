"""Writing with an agent, in the right pane."""

from echoink_tui.harness.conversation import Conversation
from echoink_tui.i18n import _
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.chat.status import agent_title
from echoink_tui.tui.diary.desk import Desk
from echoink_tui.tui.shell.dialog import Confirm


class PartnerPane(ChatPane):
    IS_PRIVATE = True

    def __init__(self, desk: Desk, conversation: Conversation) -> None:
        greeting = _(
            "Say how you feel, and your agent helps you put it into words and saves the entry.\n\n"
            "This conversation is not saved. It ends when the diary locks."
        )
        super().__init__(conversation, greeting=greeting)
        self._desk = desk
        self._agent = conversation.setup.agent

    def on_mount(self) -> None:
        self._subscriptions.append(self.conversation.changed.listen(self._check_agent))

    def _check_agent(self) -> None:
        if self.conversation.setup.agent != self._agent:
            before, self._agent = self._agent, self.conversation.setup.agent
            self._desk.app.attempt(self._switch, before)

    async def _switch(self, before: str) -> None:
        if not await accepts_provider(self._desk, self._agent):
            self.conversation.configure(agent=before)


async def show_partner(desk: Desk, *, focus: bool = True) -> None:
    side = desk.app.side
    conversation = desk.service.partner()
    if conversation.setup.agent == "builtin":
        desk.app.tell(_("The built-in agent is not a model. Choose another below the message box."))
    if await accepts_provider(desk, conversation.setup.agent):
        if desk.partner is None or side.content is not desk.partner:
            desk.partner = PartnerPane(desk, conversation)
        await side.show(desk.partner, _("Writing partner"), focus=focus)


async def accepts_provider(desk: Desk, agent: str) -> bool:
    service = desk.service
    if agent == "builtin" or service.was_warned_of(agent):
        return True
    message = _(
        "What you write to {agent}, and every entry that it reads, goes to its model provider, "
        "unencrypted.\n\n"
        "The conversation is not kept on this device, unless an agent that you added yourself "
        "records it."
    ).format(agent=agent_title(desk.app.workspace.catalog, agent))
    if agreed := await desk.ask(Confirm(_("Write with an agent?"), message, _("go ahead"))):
        await service.in_order(lambda: service.remember_warning(agent))
    return bool(agreed)
