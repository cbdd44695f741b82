"""The channel: a chat under the health panel, shown a day at a time."""

from datetime import date, datetime
from typing import ClassVar

from anyio.to_thread import run_sync
from textual.binding import Binding, BindingType

from echoink_tui.harness.conversation import Conversation
from echoink_tui.i18n import N_, _
from echoink_tui.protocol.turn import Turn
from echoink_tui.tui.chat.pane import ChatPane
from echoink_tui.tui.knowledge.panel import HealthPanel

_ANSWERS = "outputs/answers/"


def day_of(moment: float) -> date:
    return datetime.fromtimestamp(moment).date()


def last_answer(conversation: Conversation) -> tuple[str, str] | None:
    """The question and the answer, if the last turn was an `/ask` that completed."""
    turn = conversation.turns[-1] if conversation.turns else None
    found = turn and conversation.harness.commands.find(turn.request.text)
    if turn and found and found[0].name == "ask" and turn.end and turn.end.outcome == "completed":
        return found[1], turn.answer
    return None


class ChannelPane(ChatPane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("alt+n", "save_answer", N_("save answer"), tooltip=N_("Save the answer as a note"))
    ]

    def __init__(self, conversation: Conversation) -> None:
        self.panel = HealthPanel()
        greeting = _(
            "**An agent keeps the wiki, and code checks its work.**\n\n"
            "- `/maintain` digests what is new in `raw/`. Every quote is verified first.\n"
            "- `/ask` answers from the vault, and `/check` audits it.\n"
            "- `/init` sets up a new wiki, and `/help` lists the rest.\n\n"
            "Any other message is ordinary chat."
        )
        super().__init__(conversation, header=self.panel, greeting=greeting)
        self._day: date | None = None
        self._shows_the_past = False

    def take_focus(self) -> None:
        super().take_focus()
        self.panel.refresher.catch_up()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        has_nothing_to_save = action == "save_answer" and not last_answer(self.conversation)
        return not has_nothing_to_save and super().check_action(action, parameters)

    def action_save_answer(self) -> None:
        self.echoink.attempt(self.save_answer)

    async def load_earlier(self) -> None:
        """Earlier days are for `/history`, so they are not put on the screen."""
        await self.conversation.load_earlier()

    async def show_day_of(self, turn_id: str) -> None:
        conversation, call = self.conversation, self.echoink.workspace.background.call
        number = int(turn_id)
        for turn in await call(
            conversation.store.turns, conversation.id, after=number - 1, before=number + 1
        ):
            turns = await self._turns_of(day_of(turn.started_at))
            self._day, self._shows_the_past = day_of(turn.started_at), True
            self.transcript.show(turns)
            self.transcript.scroll_to_turn(turn_id)

    async def save_answer(self) -> None:
        from echoink_tui.workspace.exporting import free_note_path, save_note

        if not (found := last_answer(self.conversation)):
            return
        (question, answer), home = found, self.echoink.workspace.home
        title = " ".join(question.split())
        path = await run_sync(free_note_path, home, title, _ANSWERS)
        await run_sync(save_note, home, path, f"# {title}\n\n{answer}\n")
        self.echoink.tell(_("Saved {path}.").format(path=path))

    def _show_turns(self) -> None:
        turns = self.conversation.turns
        self._day, self._shows_the_past = day_of(turns[-1].started_at) if turns else None, False
        shown = [turn for turn in turns if day_of(turn.started_at) == self._day]
        self.transcript.show(shown)
        if turns:
            self.attention.turn_changed(turns[-1])
        if self.conversation.has_earlier and len(shown) == len(turns):
            self.echoink.attempt(self._show_the_whole_day)

    def _turn_changed(self, turn: Turn) -> None:
        if self._shows_the_past or day_of(turn.started_at) != self._day:
            self._show_turns()
        super()._turn_changed(turn)
        self.panel.make_room()
        if turn.end or not (turn.answer or turn.steps):
            self.refresh_bindings()

    def _unload_earlier(self) -> None:
        days = [day_of(turn.started_at) for turn in self.conversation.turns]
        self.conversation.unload_earlier(keep=days.count(self._day or date.min) + 1)

    async def _show_the_whole_day(self) -> None:
        conversation = self.conversation
        while conversation.has_earlier and day_of(conversation.turns[0].started_at) == self._day:
            earlier = await conversation.load_earlier()
            if not self._shows_the_past:
                self.transcript.prepend(
                    [t for t in earlier if day_of(t.started_at) == self._day], False
                )

    async def _turns_of(self, day: date) -> list[Turn]:
        from echoink_tui.tui.knowledge.days import turns_of_day

        return await self.echoink.workspace.background.call(turns_of_day, self.conversation, day)
