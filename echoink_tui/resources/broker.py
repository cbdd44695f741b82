"""Stands between an agent and an MCP server: every call is checked, perhaps asked, and logged."""

import json
import re
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial

from anyio.to_thread import run_sync

from echoink_tui.backends.forms import elicit
from echoink_tui.backends.session import SessionSpec
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.run import TurnRun
from echoink_tui.harness.tools import Tool, Toolbox
from echoink_tui.i18n import _
from echoink_tui.protocol.events import NoticeRaised
from echoink_tui.protocol.json_object import Json
from echoink_tui.protocol.steps import Approval, ToolCall
from echoink_tui.resources.call_log import CallLog
from echoink_tui.resources.connection import Connection, ServerError, decline, open_connection
from echoink_tui.resources.servers import Server, Servers
from echoink_tui.resources.switches import Switches
from echoink_tui.store.home import VaultHome


@dataclass(frozen=True)
class Caller:
    """The agent process on whose behalf calls are made."""

    spec: SessionSpec
    scope: str
    running_turn: Callable[[], TurnRun | None] | None
    """None for an agent that works outside any conversation."""


@asynccontextmanager
async def brokered(home: VaultHome, name: str, caller: Caller) -> AsyncIterator[Toolbox]:
    """The server lives as long as the agent's connection to us, and starts with the first call."""
    async with open_connection(Servers(home)) as connection:
        yield _Broker(home, name, caller, connection).tools


def offered_name(server: str) -> str:
    """Distinct from the agent's own servers, and without the signs that some agents refuse."""
    return f"echoink-{re.sub(r'[^a-z0-9]', '-', server.lower())}"


@contextmanager
def _writing(run: TurnRun, call_id: str) -> Iterator[None]:
    """What changes in the vault meanwhile is put down to the turn."""
    call = ToolCall(call_id, "mcp", "")
    run.called_for_agent(call)
    try:
        yield
    finally:
        run.called_for_agent(replace(call, status="completed"))


class _Broker:
    def __init__(self, home: VaultHome, name: str, caller: Caller, connection: Connection):
        self._home = home
        self._servers = Servers(home)
        self._log = CallLog(home)
        self._name = name
        self._caller = caller
        self._connection = connection
        self._calls: Counter[str] = Counter()
        """By turn."""
        self._failure: tuple[str, ServerError] | None = None

    async def tools(self) -> list[Tool]:
        return [
            Tool(t["name"], t["description"], t["schema"], partial(self._call, t), t["reads"])
            for t in (await run_sync(self._usable))[1]
        ]

    def _usable(self) -> tuple[Server, list[Json]]:
        """The server as its files describe it now, and those of its tools that are on."""
        server = self._servers.get(self._name)
        is_on = Switches(self._home).is_on(server.resource, self._caller.scope)
        listed = self._servers.tools(server) if is_on and self._servers.is_approved(server) else []
        return server, [tool for tool in listed or () if tool["name"] not in server.tools_off]

    async def _call(self, tool: Json, arguments: Json) -> Json:
        run = self._caller.running_turn() if self._caller.running_turn else None
        turn_id, name = run.id if run else "", tool["name"]
        if self._failure and self._failure[0] == turn_id and run:
            raise self._failure[1]  # the turn does not wait for a broken server twice
        allowed = await self._is_allowed(run, (await run_sync(self._usable))[0], tool, arguments)
        if run and run.is_stopped:
            raise EchoInkError("The turn was stopped, so this call did not run.")
        server, still_on = await run_sync(self._usable)  # the user may have taken a while
        allowed = allowed and any(other["name"] == name for other in still_on)
        number = await run_sync(
            self._log.add, self._name, name, self._caller.scope, "approved" if allowed else "denied"
        )
        if not allowed:
            raise EchoInkError("This call was denied, and did not run.", "Do not try it again.")
        ask = partial(elicit, ask=run.ask) if run else decline
        try:
            with _writing(run, f"broker.{number}") if run and not tool["reads"] else nullcontext():
                result = await self._connection.call(server, name, arguments, ask)
        except EchoInkError as error:
            await run_sync(self._log.end, number, "failed")
            if run and isinstance(error, ServerError) and (self._failure or [""])[0] != turn_id:
                self._failure = (turn_id, error)
                run.emit(NoticeRaised(str(error), "warning"))
            raise
        await run_sync(self._log.end, number, "failed" if result.get("isError") else "completed")
        return result

    async def _is_allowed(
        self, run: TurnRun | None, server: Server, tool: Json, arguments: Json
    ) -> bool:
        level = self._caller.spec.permission
        if level == "read-only" and tool["reads"]:
            level = "ask"  # that it only reads is the server's own claim
        if level != "read-only" and server.approval == "never":
            level = "full"
        if run is None:
            return not self._caller.running_turn and level == "full" and server.approval != "deny"
        call = ToolCall("", "mcp", f"{server.name}: {tool['name']}")
        self._calls[run.id] += 1
        if server.approval == "deny" or self._calls[run.id] > server.calls_per_turn:
            notice = _("Denied: {what}. {why}")
            why = _("The server's policy does not allow it.")
            run.emit(NoticeRaised(notice.format(what=call.title, why=why), "warning"))
            return False
        shown = json.dumps(arguments, ensure_ascii=False, indent=2) if arguments else ""
        spec = replace(self._caller.spec, permission=level)
        return await run.approve(Approval("", call, shown, offers_always=True), spec) != "deny"
