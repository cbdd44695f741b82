"""One thread of Codex."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal

from echoink_tui import __version__
from echoink_tui.backends import troubles
from echoink_tui.backends.codex import account
from echoink_tui.backends.codex.models import Models
from echoink_tui.backends.codex.replay import past_turn
from echoink_tui.backends.codex.servers import OurServers
from echoink_tui.backends.codex.thread import thread_parameters, turn_parameters
from echoink_tui.backends.codex.turn import CodexTurn
from echoink_tui.backends.codex.unreadable import MOST_RULES
from echoink_tui.backends.line import Line
from echoink_tui.backends.profile import Hold
from echoink_tui.backends.rpc import RemoteError
from echoink_tui.backends.session import AgentError, NativeSummary, PastTurn, Prompt
from echoink_tui.i18n import _
from echoink_tui.protocol.events import NoticeRaised
from echoink_tui.protocol.json_object import Json
from echoink_tui.protocol.offers import Ability, AgentCommand, AgentOffer

_Handler = Callable[[CodexTurn, Json], Awaitable[Json]]
# Each with the refusal that it gets between turns.
_REQUESTS: dict[str, tuple[_Handler | None, Json]] = {
    "item/commandExecution/requestApproval": (CodexTurn.approve_command, {"decision": "decline"}),
    "item/fileChange/requestApproval": (CodexTurn.approve_patch, {"decision": "decline"}),
    "item/tool/requestUserInput": (CodexTurn.ask_user, {"answers": {}}),
    "mcpServer/elicitation/request": (CodexTurn.elicit, {"action": "decline"}),
    # A standing grant would let later commands write unasked.
    "item/permissions/requestApproval": (None, {"permissions": {}}),
}
_MOST_LISTED = 500


class CodexSession:
    def __init__(self, line: Line, hold: Hold) -> None:
        self.id = ""
        self.resumed = False
        self.past_turns: Sequence[PastTurn] = ()
        self.provider = ""
        self._line = line
        self._hold = hold
        self._turn: CodexTurn | None = None
        self._models = Models([], {}, None)
        self._servers = OurServers(server.name for server in line.spec.mcp_servers)
        line.peer.on_notification = self._notified
        for method, (handler, refusal) in _REQUESTS.items():
            line.peer.requests[method] = partial(self._answer, handler, refusal)

    @property
    def usable(self) -> bool:
        return self._line.peer.is_alive

    async def open(self, resume: str | None) -> None:
        line, spec, provider = self._line, self._line.spec, self._line.profile.provider
        with line.explaining():
            await initialize(line)
            if not provider and await account.is_logged_out(line):
                raise troubles.logged_out(line.profile)
            where = {"cwd": str(spec.cwd)} if spec.trusts_project_files else {}
            config = (await line.request("config/read", where))["config"]
            params = thread_parameters(spec, provider, config, self._hold)
            thread = await self._resume(resume, params, config) if resume else None
            self.resumed = thread is not None
            thread = thread or await line.request(
                "thread/start", params | {"ephemeral": spec.ephemeral}
            )
            self.id = thread["thread"]["id"]
            providers = config.get("model_providers") or {}
            used = thread["modelProvider"]
            self.provider = (
                provider.base_url if provider else providers.get(used, {}).get("base_url") or used
            )
            self._models = Models(await self._pages("model/list", {}), thread, provider)
            if self.resumed and spec.reads_past_turns:
                wanted = {"threadId": self.id, "itemsView": "full"}
                newest_first = await self._pages("thread/turns/list", wanted)
                self.past_turns = [*map(past_turn, reversed(newest_first))]
        self._offer()

    async def is_logged_in(self) -> bool:
        return True  # or it would not have opened

    async def prompt(self, prompt: Prompt) -> Literal["completed", "cancelled"]:
        line, values = self._line, self._models.settle(prompt.options)
        self._offer(values["model"])
        line.check_images(prompt, self._models.sees_images(values["model"]))
        turn = self._turn = CodexTurn(line.host, line.spec, self.id)
        if (left_over := len(self._hold.hidden) - MOST_RULES) > 0:
            warning = _("Codex can hide only {limit} private notes; its shell can read {n} more.")
            line.host.emit(NoticeRaised(warning.format(limit=MOST_RULES, n=left_over), "warning"))
        try:
            await self._servers.wait(gives_up=lambda: turn.stopped or not self.usable)
            if turn.stopped:
                return "cancelled"
            with line.explaining():
                if prompt.text.strip() == "/compact":
                    await self._request("thread/compact/start")
                else:
                    await self._request("turn/start", **self._turn_parameters(prompt, values))
                patience = line.patience(lambda: turn.tool_runs)
                await line.peer.wait(turn.ended, patience, lambda: bool(turn.end))
                if turn.end["status"] != "completed":
                    # An interrupt leaves commands running, and able to write.
                    await self._request("thread/backgroundTerminals/clean")
                if turn.end["status"] == "failed" and not turn.stopped:
                    raise self._failure(turn.end.get("error") or {})
        finally:
            self._turn = None
            turn.started.set()
        return "completed" if turn.end["status"] == "completed" else "cancelled"

    async def cancel(self) -> None:
        if turn := self._turn:
            turn.stopped = True
            await turn.started.wait()
            if turn.id:
                with suppress(RemoteError):  # it has just ended by itself
                    await self._request("turn/interrupt", turnId=turn.id)

    async def steer(self, text: str) -> None:
        turn_id = self._turn.id if self._turn else ""
        with self._line.explaining():
            await self._request("turn/steer", expectedTurnId=turn_id, input=[_text(text)])

    async def list_sessions(self) -> Sequence[NativeSummary]:
        with self._line.explaining():
            # An empty list stands for every provider.
            wanted = {
                "cwd": str(self._line.spec.cwd),
                "modelProviders": [],
                "sortKey": "updated_at",
            }
            threads = await self._pages("thread/list", wanted)
            return [
                NativeSummary(
                    thread["id"], thread.get("name") or thread["preview"], thread["updatedAt"]
                )
                for thread in threads
            ]

    async def account(self) -> Sequence[str]:
        with self._line.explaining():
            provider = _("Provider: {name}").format(name=self.provider)
            return [provider, *await account.describe_account(self._line)]

    async def archive(self, session_id: str) -> None:
        with suppress(RemoteError):  # a thread with no turn has nothing to archive
            await self._line.request("thread/archive", {"threadId": session_id})

    async def _request(self, method: str, **params: object) -> Json:
        return await self._line.request(method, {"threadId": self.id, **params})

    async def _resume(self, thread_id: str, params: Json, config: Json) -> Json | None:
        # Else it would come back with its last model, which would then pass for the default.
        defaults = {"model": config.get("model"), "excludeTurns": True, "threadId": thread_id}
        try:
            return await self._line.request("thread/resume", defaults | params)
        except RemoteError:
            return None

    async def _pages(self, method: str, params: Json) -> list[Json]:
        found: list[Json] = []
        while len(found) < _MOST_LISTED:
            reply = await self._line.request(method, params)
            found += reply["data"]
            if not (reply["data"] and reply.get("nextCursor")):
                break
            params = params | {"cursor": reply["nextCursor"]}
        return found

    def _turn_parameters(self, prompt: Prompt, values: dict[str, str]) -> Json:
        blocks = [_text(f"{prompt.references}\n\n")] if prompt.references else []
        blocks += [
            {"type": "image", "url": f"data:{image.mime};base64,{image.data}"}
            if image.data
            else {"type": "localImage", "path": image.path}
            for image in prompt.images
        ]
        settings = {"model": values["model"], "reasoning_effort": values.get("effort")}
        mode = "plan" if self._line.spec.mode == "plan" else "default"
        return {
            "input": [*blocks, _text(prompt.text)],
            "collaborationMode": {"mode": mode, "settings": settings},
            **({"serviceTier": values["speed"]} if "speed" in values else {}),
            **turn_parameters(self._line.spec),
        }

    def _failure(self, error: Json) -> AgentError:
        said = " ".join(filter(None, [error.get("message"), error.get("additionalDetails")]))
        trouble = troubles.trouble_in(f"{error.get('codexErrorInfo')} {said}")
        return troubles.reported(self._line.profile, said, trouble)

    def _offer(self, model: str = "") -> None:
        abilities: list[Ability] = ["steer", "list_sessions", "compact"]
        if self._models.sees_images(model):
            abilities.append("images")
        commands = (AgentCommand("compact", _("Shorten the agent's context")),)
        self._line.host.offered(AgentOffer(self._models.options(model), commands, tuple(abilities)))

    def _notified(self, method: str, params: Json) -> None:
        if method == "serverRequest/resolved":
            self._line.peer.withdraw(params["requestId"])
        elif method == "mcpServer/startupStatus/updated":
            self._servers.notified(params)
        elif self._turn:
            self._turn.notified(method, params)

    async def _answer(self, handler: _Handler | None, refusal: Json, params: Json) -> Json:
        return await handler(self._turn, params) if handler and self._turn else refusal


async def initialize(line: Line) -> None:
    client = {"name": "echoink", "title": "EchoInk", "version": __version__}
    await line.request(
        "initialize", {"clientInfo": client, "capabilities": {"experimentalApi": True}}
    )
    line.peer.notify("initialized")


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
