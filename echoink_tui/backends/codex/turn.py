"""What Codex says and asks while one turn runs. A subagent's thread shows only its calls."""

from dataclasses import replace
from pathlib import Path

import anyio

from echoink_tui.backends import forms
from echoink_tui.backends.codex.items import tool_call, unwrapped
from echoink_tui.backends.codex.speech import Speech
from echoink_tui.backends.session import Host, SessionSpec
from echoink_tui.i18n import _
from echoink_tui.protocol import events as ev
from echoink_tui.protocol.json_object import Json
from echoink_tui.protocol.steps import (
    Approval,
    Field,
    FileDiff,
    PlanEntry,
    Question,
    ToolCall,
    Usage,
)

_SHOWN_BYTES = 1 << 20


class CodexTurn:
    def __init__(self, host: Host, spec: SessionSpec, thread_id: str) -> None:
        self.id = ""
        self.started = anyio.Event()
        self.ended = anyio.Event()
        self.end: Json = {}
        self.stopped = False
        self._host = host
        self._spec = spec
        self._thread_id = thread_id
        self._calls: dict[str, ToolCall] = {}
        self._asked: set[str] = set()
        self._speech = Speech(host.emit)
        self._retries = False
        self._tokens_before: tuple[int, int] | None = None

    @property
    def tool_runs(self) -> bool:
        return any(call.status == "running" for call in self._calls.values())

    def notified(self, method: str, params: Json) -> None:
        is_ours = params.get("threadId") == self._thread_id
        if method in ("item/started", "item/completed"):
            self._item(params["item"], method == "item/completed", is_ours)
        elif is_ours:
            self._own_notification(method, params)

    async def approve_command(self, params: Json) -> Json:
        item_id, command = params["itemId"], unwrapped(params.get("command") or "")
        known = self._calls.get(item_id) or ToolCall(item_id, "execute", command)
        cwd = str(params.get("cwd") or self._spec.cwd)
        call = replace(known, command=command or known.command, cwd=cwd, sandboxed=False)
        if network := params.get("networkApprovalContext"):
            title = _("Connect to {host}").format(host=network["host"])
            return await self._decide_step(ToolCall(f"{item_id} {title}", "fetch", title), params)
        self._asked.add(item_id)
        if step_id := params.get("approvalId"):
            return await self._decide_step(replace(call, id=step_id, title=call.command), params)
        return await self._decide(call, params)

    async def approve_patch(self, params: Json) -> Json:
        if params.get("grantRoot"):  # a standing grant would let later patches write unasked
            return {"decision": "decline"}
        call = self._calls.get(params["itemId"]) or ToolCall(params["itemId"], "edit", "")
        diffs = await anyio.to_thread.run_sync(lambda: tuple(map(_with_replaced_text, call.diffs)))
        return await self._decide(replace(call, diffs=diffs), params)

    async def ask_user(self, params: Json) -> Json:
        fields = tuple(
            Field(
                question["id"],
                question["question"],
                tuple(option["label"] for option in question.get("options") or ()),
                allows_other=bool(question.get("isOther")),
                secret=bool(question.get("isSecret")),
            )
            for question in params["questions"]
        )
        message = " · ".join(question["header"] for question in params["questions"])
        answers = await self._host.ask(Question("", message, fields)) or {}
        return {"answers": {name: {"answers": texts} for name, texts in answers.items()}}

    async def elicit(self, params: Json) -> Json:
        if not (params.get("_meta") or {}).get("codex_approval_kind"):
            return await forms.elicit(params, self._host.ask)
        running = [
            call
            for call in self._calls.values()
            if call.status == "running" and call.title.startswith(f"{params['serverName']}: ")
        ]
        call = running[0] if len(running) == 1 else ToolCall("mcp", "mcp", params["message"])
        return {"action": (await self._decide(call, {}))["decision"], "content": {}}

    async def _decide(self, call: ToolCall, params: Json) -> Json:
        """Never `acceptForSession`: the harness remembers that, so that Codex goes on asking."""
        self._show(call)
        approval = Approval(call.id, call, params.get("reason") or "", offers_always=True)
        if await self._host.approve(approval) != "deny" and not self.stopped:
            return {"decision": "accept"}
        self._show(replace(call, status="stopped" if self.stopped else "denied"))
        return {"decision": "decline"}

    async def _decide_step(self, step: ToolCall, params: Json) -> Json:
        """For what a running command wants next. The command goes on whatever the answer."""
        reply = await self._decide(step, params)
        if reply["decision"] == "accept":
            self._show(replace(step, status="completed"))
        return reply

    def _own_notification(self, method: str, params: Json) -> None:
        match method:
            case "item/agentMessage/delta" | "item/plan/delta":
                self._speech.say(params["itemId"], params["delta"])
            case "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta":
                self._host.emit(ev.ThoughtArrived(params["delta"]))
            case "item/reasoning/summaryPartAdded" if params["summaryIndex"]:
                self._host.emit(ev.ThoughtArrived("\n\n"))
            case "turn/plan/updated":
                self._host.emit(ev.PlanUpdated(tuple(map(_plan_entry, params["plan"]))))
            case "thread/tokenUsage/updated" if params.get("turnId") == self.id:
                self._report(params["tokenUsage"])
            case "item/fileChange/patchUpdated":
                patch = {"id": params["itemId"], "type": "fileChange", "changes": params["changes"]}
                self._item(patch, finished=False, is_ours=True)
            case "model/rerouted":
                notice = _("{model} answered in place of {wanted}.")
                notice = notice.format(model=params["toModel"], wanted=params["fromModel"])
                self._host.emit(ev.NoticeRaised(notice, "warning"))
            case "error" if params.get("willRetry"):
                self._retries = True
                self._host.emit(ev.ProgressReported(params["error"]["message"]))
            case "turn/started":
                self.id = params["turn"]["id"]
                self.started.set()
            case "turn/completed":
                self.end = params["turn"]
                self.started.set()
                self.ended.set()

    def _item(self, item: Json, finished: bool, is_ours: bool) -> None:
        if self._retries:
            self._retries = False
            self._host.emit(ev.ProgressReported(""))
        sandboxed = self._spec.permission != "full" and item["id"] not in self._asked
        if call := tool_call(item, finished=finished, sandboxed=sandboxed):
            was = self._calls.get(call.id)
            if was and was.status in ("denied", "stopped"):
                call = replace(call, status=was.status)
            elif self.stopped and call.status in ("denied", "failed"):
                call = replace(call, status="stopped")
            self._show(call)
        elif is_ours and finished and item["type"] in ("agentMessage", "plan"):
            self._speech.complete(item)

    def _show(self, call: ToolCall) -> None:
        if call.id not in self._calls:
            self._speech.pause()
        self._calls[call.id] = call
        self._host.emit(ev.ToolUpdated(call))

    def _report(self, usage: Json) -> None:
        total, last = usage["total"], usage["last"]
        if self._tokens_before is None:
            inputs, outputs = (total[name] - last[name] for name in ("inputTokens", "outputTokens"))
            self._tokens_before = (inputs, outputs)
        turn = Usage(
            total["inputTokens"] - self._tokens_before[0],
            total["outputTokens"] - self._tokens_before[1],
            last["totalTokens"],
            usage.get("modelContextWindow") or 0,
        )
        self._host.emit(ev.UsageReported(turn))


def _plan_entry(entry: Json) -> PlanEntry:
    if entry["status"] == "inProgress":
        return PlanEntry(entry["step"], "in_progress")
    return PlanEntry(entry["step"], "completed" if entry["status"] == "completed" else "pending")


def _with_replaced_text(diff: FileDiff) -> FileDiff:
    """Codex may "add" a file that exists. The user must see what that would overwrite."""
    if diff.old is not None or not Path(diff.path).is_file():
        return diff
    try:
        with open(diff.path, encoding="utf-8", errors="replace") as file:
            return replace(diff, old=file.read(_SHOWN_BYTES))
    except OSError:
        return diff
