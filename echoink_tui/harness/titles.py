"""Names a conversation after its first turn, with the agent's utility model."""

from contextlib import suppress

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversation import Conversation, first_words
from echoink_tui.protocol.requests import Attachment
from echoink_tui.protocol.turn import Turn

_ASK = (
    "Give a very short title for a conversation that starts as quoted: at most six words, in "
    "its language. Reply with the title alone."
)
_SHOWN_CHARACTERS = 1_500


async def name_conversation(conversation: Conversation, turn: Turn) -> None:
    """The first words stay if this fails, or if the user has renamed it meanwhile."""
    harness, placeholder = conversation.harness, first_words(turn.request.text)
    is_first = len(conversation.turns) == 1 and not conversation.has_earlier
    if not (is_first and turn.answer and conversation.kind == "chat"):
        return
    if not harness.chat_settings.titles or conversation.title != placeholder:
        return
    start = f"{turn.request.text[:_SHOWN_CHARACTERS]}\n\n{turn.answer[:_SHOWN_CHARACTERS]}"
    with suppress(EchoInkError):
        quoted = [Attachment("reference", "conversation", start)]
        answer = await harness.ask_utility(turn.request.agent, _ASK, quoted) or ""
        title = first_words(answer.strip().partition("\n")[0].strip("\"'“”#*. "))
        if title and conversation.title == placeholder:
            conversation.amend(title=title)
