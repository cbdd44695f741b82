"""The earlier turns of a thread, from `thread/turns/list`."""

from echoink_tui.backends.codex.items import tool_call
from echoink_tui.backends.codex.speech import Speech
from echoink_tui.backends.session import PastTurn
from echoink_tui.i18n import _
from echoink_tui.protocol.events import Outcome, Steered, ThoughtArrived, ToolUpdated
from echoink_tui.protocol.json_object import Json

_OUTCOMES: dict[str, Outcome] = {"completed": "completed", "failed": "failed"}


def past_turn(turn: Json) -> PastTurn:
    past = PastTurn(
        outcome=_OUTCOMES.get(turn["status"], "cancelled"),
        error=(turn.get("error") or {}).get("message", ""),
        started_at=turn.get("startedAt") or 0,
        ended_at=turn.get("completedAt") or 0,
    )
    emit = past.events.append
    speech = Speech(emit)
    for item in turn["items"]:
        match item["type"]:
            case "userMessage" if past.text:
                emit(Steered(_typed(item)))
            case "userMessage":
                past.text = _typed(item)
            case "agentMessage" | "plan":
                speech.complete(item)
            case "reasoning" if parts := item.get("summary") or item.get("content"):
                emit(ThoughtArrived("\n\n".join(parts)))
            case _ if call := tool_call(item, finished=True, sandboxed=False):
                speech.pause()
                emit(ToolUpdated(call))
    return past


def _typed(message: Json) -> str:
    texts = (part["text"] for part in message["content"] if part["type"] == "text")
    return "".join(texts) or _("(an image)")
