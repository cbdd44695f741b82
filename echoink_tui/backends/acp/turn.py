"""What an ACP agent says and asks while one prompt runs."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from echoink_tui.backends.acp.calls import Calls
from echoink_tui.backends.acp.content import text_of
from echoink_tui.backends.profile import Profile
from echoink_tui.backends.session import Host
from echoink_tui.protocol import events as ev
from echoink_tui.protocol.json_object import Json
from echoink_tui.protocol.steps import Approval, PlanEntry, Usage

CANCELLED: Json = {"outcome": {"outcome": "cancelled"}}

_OPENING_CHARACTERS = 600


class AcpTurn:
    def __init__(self, emit: Callable[[ev.Event], None], profile: Profile, cwd: Path) -> None:
        self.calls = Calls(cwd)
        self.usage = Usage()
        self.opening = ""
        """The start of the text since the last tool call."""
        self.stopped = False
        self.denied = False
        self._emit = emit
        self._message: object = None
        self._profile = profile

    def update(self, update: Json) -> None:
        match update["sessionUpdate"]:
            case "agent_message_chunk":
                self._say(text_of(update["content"]), update.get("messageId"))
            case "agent_thought_chunk":
                self._emit(ev.ThoughtArrived(text_of(update["content"])))
            case "tool_call" | "tool_call_update" as kind:
                self.opening = "" if kind == "tool_call" else self.opening
                call = self.calls.merge(update)
                if self.stopped and call.status == "failed":
                    call = self.calls.close(call, "stopped")
                self._emit(ev.ToolUpdated(call))
                # OpenCode's to-do tool sends no plan, but its input is one.
                if isinstance(raw := update.get("rawInput"), dict) and raw.get("todos"):
                    self._emit(ev.PlanUpdated(tuple(map(_plan_entry, raw["todos"]))))
            case "plan":
                self._emit(ev.PlanUpdated(tuple(map(_plan_entry, update["entries"]))))
            case "usage_update":
                self.report(context_used=int(update["used"]), context_size=int(update["size"]))

    def report(self, **figures: int) -> None:
        self.usage = replace(self.usage, **figures)
        self._emit(ev.UsageReported(self.usage))

    async def decide(self, params: Json, host: Host) -> Json:
        """Never `allow_always`: the harness remembers that, so that the agent goes on asking."""
        options = {option["kind"]: option["optionId"] for option in params["options"]}
        call = self.calls.merge(params["toolCall"])
        self._emit(ev.ToolUpdated(call))
        # The mode is how we hold a known agent, so leaving it is not the agent's to ask.
        leaves_mode = call.id in self.calls.mode_switches and self._profile.hold
        allow = options.get("allow_once")
        if allow is not None and not (leaves_mode or self.stopped):
            approval = Approval(call.id, call, offers_always="allow_always" in options)
            if await host.approve(approval) != "deny" and not self.stopped:
                return _selected(allow)
        self.denied = True
        self._emit(ev.ToolUpdated(self.calls.close(call, "stopped" if self.stopped else "denied")))
        reject = options.get("reject_once", options.get("reject_always"))
        return CANCELLED if self.stopped or reject is None else _selected(reject)

    def _say(self, text: str, message: object) -> None:
        if self._profile.chatter and re.match(self._profile.chatter, text):
            return
        if not self.opening:
            text = text.lstrip("\n")
        elif message and self._message and message != self._message:
            text = f"\n\n{text}"
        self._message = message
        if len(self.opening) < _OPENING_CHARACTERS:
            self.opening += text[:_OPENING_CHARACTERS]
        self._emit(ev.TextArrived(text))


def _plan_entry(entry: Json) -> PlanEntry:
    status = entry.get("status")
    return PlanEntry(
        str(entry["content"]), status if status in ("in_progress", "completed") else "pending"
    )


def _selected(option_id: object) -> Json:
    return {"outcome": {"outcome": "selected", "optionId": option_id}}
