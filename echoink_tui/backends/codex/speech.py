"""Codex's messages and plans, which come in pieces and then whole, as one answer."""

from collections.abc import Callable

from echoink_tui.protocol.events import AnswerReplaced, Event, TextArrived
from echoink_tui.protocol.json_object import Json


class Speech:
    def __init__(self, emit: Callable[[Event], None]) -> None:
        self._emit = emit
        self._said: dict[str, list[str]] = {}
        self._needs_gap = False

    def say(self, item_id: str, text: str) -> None:
        gap = "\n\n" if self._needs_gap and item_id not in self._said else ""
        self._said.setdefault(item_id, []).append(text)
        self._needs_gap = True
        self._emit(TextArrived(gap + text))

    def pause(self) -> None:
        """For a tool call, after which the reducer starts a new paragraph by itself."""
        self._needs_gap = False

    def complete(self, item: Json) -> None:
        item_id, text = item["id"], item["text"]
        if item_id not in self._said:  # from a provider that doesn't stream
            self.say(item_id, text)
        elif item["type"] == "plan" and text.split() != "".join(self._said[item_id]).split():
            # The schema warns that the pieces of a plan need not add up to it.
            self._said[item_id] = [text]
            self._emit(AnswerReplaced("\n\n".join(map("".join, self._said.values()))))
        # These wait for no reply: the user answers them with the next message.
        for question in item.get("questions") or ():
            options = "".join(f"\n- {option}" for option in question.get("options") or ())
            title = "" if question["title"] in text else f"\n\n{question['title']}"
            self.say(item_id, f"{title}\n{options}")
