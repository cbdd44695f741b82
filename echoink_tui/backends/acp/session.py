"""One session of an ACP agent."""

import base64
import re
from collections.abc import Mapping, Sequence
from typing import Literal

import anyio

from echoink_tui.backends import forms, troubles
from echoink_tui.backends.acp import opening
from echoink_tui.backends.acp.options import Options
from echoink_tui.backends.acp.replay import Replay
from echoink_tui.backends.acp.turn import CANCELLED, AcpTurn
from echoink_tui.backends.line import Line
from echoink_tui.backends.profile import Hold
from echoink_tui.backends.rpc import RemoteError
from echoink_tui.backends.session import AgentError, NativeSummary, PastTurn, Prompt
from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json
from echoink_tui.protocol.offers import Ability, AgentCommand, AgentOffer

_NEEDS_LOGIN = (-32000, 401)
_LOGIN_SECONDS = 10
_TOKEN_FIELDS = ("inputTokens", "cachedReadTokens", "cachedWriteTokens", "outputTokens")


class AcpSession:
    def __init__(self, line: Line, hold: Hold) -> None:
        self.id = ""
        self.resumed = False
        self.past_turns: Sequence[PastTurn] = ()
        self.provider = ""
        self._line = line
        self._hold = hold
        self._profile = line.profile
        self._greeting: Json = {}
        self._capabilities: Json = {}
        self._options = Options()
        self._commands: tuple[AgentCommand, ...] = ()
        self._turn: AcpTurn | None = None
        self._replay: Replay | None = None
        self._wedged = False
        self._login_state = ""
        self._login_announced = anyio.Event()
        self._instructions = "" if hold.carries_instructions else line.spec.instructions
        self._tokens_before = (0, 0)
        line.peer.on_notification = self._notified
        line.peer.requests["session/request_permission"] = self._decide
        line.peer.requests["elicitation/create"] = lambda form: forms.elicit(form, line.host.ask)

    @property
    def usable(self) -> bool:
        return self._line.peer.is_alive and not self._wedged

    async def open(self, resume: str | None) -> None:
        with self._line.explaining(_NEEDS_LOGIN):
            self._greeting = await opening.initialize(self._line.request, self._profile)
            self._capabilities = self._greeting.get("agentCapabilities") or {}
            params = opening.session_parameters(self._line.spec, self._hold, self._capabilities)
            result = await self._resume(params | {"sessionId": resume}) if resume else None
            self.resumed = result is not None
            if result is None:
                result = await self._new_session(params)
            self.id = resume if resume and self.resumed else result["sessionId"]
            self._options.read(result)
            if self._hold.mode:
                await self._set_held_mode()
        self._offer()

    async def is_logged_in(self) -> bool | None:
        if setup := self._profile.setup_method:
            return any(way["id"] != setup for way in self._greeting.get("authMethods") or ())
        with anyio.move_on_after(_LOGIN_SECONDS if self._profile.announces_login else 0):
            await self._login_announced.wait()
        return {"authenticated": True, "unauthenticated": False}.get(self._login_state)

    async def prompt(self, prompt: Prompt) -> Literal["completed", "cancelled"]:
        self._line.check_images(prompt, self._takes_images)
        turn = self._turn = AcpTurn(self._line.host.emit, self._profile, self._line.spec.cwd)
        try:
            with self._line.explaining(_NEEDS_LOGIN):
                await self._apply(prompt.options)
                params = {"sessionId": self.id, "prompt": await self._blocks(prompt)}
                if turn.stopped:
                    return "cancelled"
                patience = self._line.patience(lambda: turn.calls.any_running)
                result = await self._line.peer.request("session/prompt", params, patience)
                self._report_usage(turn, result.get("usage") or {})
        except AgentError:
            if not turn.stopped:
                raise
        finally:
            self._turn = None
        return "cancelled" if turn.stopped else self._outcome(turn, result.get("stopReason"))

    async def cancel(self) -> None:
        if self._turn:
            self._turn.stopped = True
            self._wedged = self._profile.stop_wedges
            self._line.peer.notify("session/cancel", {"sessionId": self.id})

    async def steer(self, text: str) -> None:
        with self._line.explaining():
            if command := self._profile.steer_command:
                await self._request("session/prompt", prompt=[_text(f"{command} {text}")])
            else:
                # Or it would start a turn of its own, if ours has just ended.
                meta = {"steering": {"idleBehavior": "promptRequired"}}
                await self._request("_session/steering", prompt=[_text(text)], _meta=meta)

    async def list_sessions(self) -> Sequence[NativeSummary]:
        with self._line.explaining():
            return await opening.list_sessions(self._line.request, str(self._line.spec.cwd))

    async def account(self) -> Sequence[str]:
        states = {True: [_("Logged in")], False: [_("Not logged in")], None: []}
        return states[await self.is_logged_in()]

    async def archive(self, session_id: str) -> None:
        """ACP version 1 has no archive."""

    @property
    def _takes_images(self) -> bool:
        if self._profile.takes_images is not None:
            return self._profile.takes_images
        return bool((self._capabilities.get("promptCapabilities") or {}).get("image"))

    async def _request(self, method: str, **params: object) -> Json:
        return await self._line.request(method, {"sessionId": self.id, **params})

    async def _resume(self, params: Json) -> Json | None:
        line, replayed = self._line, self._line.spec.reads_past_turns
        self._replay = Replay(self._profile, line.spec.cwd) if replayed else None
        result = await opening.resume_session(
            line.request, self._profile, self._capabilities, params, replayed=replayed
        )
        if self._replay:
            self.past_turns, self._replay = self._replay.turns, None
        return result

    async def _new_session(self, params: Json) -> Json:
        try:
            return await self._line.request("session/new", params)
        except RemoteError as error:
            if self._profile.setup_method and not await self.is_logged_in():
                raise troubles.logged_out(self._profile) from error
            raise

    async def _set_held_mode(self) -> None:
        await self._request("session/set_mode", modeId=self._hold.mode)
        self._options.changed("mode", self._hold.mode)

    async def _apply(self, picked: Mapping[str, str]) -> None:
        if self._hold.mode:
            picked = {**picked, "mode": self._hold.mode}
        elif self._line.spec.mode == "plan":
            picked = {**picked, "mode": "plan"}
        if picked.get("model") and "model" not in self._options.current:
            raise AgentError(
                _("{agent} offers no choice of model.").format(agent=self._profile.title),
                _("Leave the model unset, and choose it in the agent's own configuration."),
            )
        # The model comes first, since it decides which other options there are.
        for option_id in dict.fromkeys(["model", *picked, *self._options.current]):
            if value := self._options.wanted(option_id, picked):
                method, params = self._options.change(option_id, value)
                result = await self._request(method, **params)
                self._options.changed(option_id, value)
                self._options.read(result)
                self._offer()

    async def _blocks(self, prompt: Prompt) -> list[Json]:
        before = [prompt.references]
        if not any(prompt.text.startswith(f"/{command.name}") for command in self._all_commands()):
            before, self._instructions = [self._instructions, *before], ""
        blocks = [_text(f"{text}\n\n") for text in before if text]
        for image in prompt.images:
            data = (
                image.data or base64.b64encode(await anyio.Path(image.path).read_bytes()).decode()
            )
            blocks.append({"type": "image", "mimeType": image.mime, "data": data})
        return [*blocks, _text(prompt.text)]

    def _report_usage(self, turn: AcpTurn, usage: Json) -> None:
        *inputs, output = (int(usage.get(name) or 0) for name in _TOKEN_FIELDS)
        # Agents differ in whether the input count holds the cached tokens; the total does.
        total = int(usage.get("totalTokens") or sum(inputs) + output)
        tokens, before = (max(total - output, inputs[0]), output), self._tokens_before
        if self._profile.usage_is_cumulative and tokens >= before:
            tokens, self._tokens_before = (tokens[0] - before[0], tokens[1] - before[1]), tokens
        if any(tokens):
            turn.report(input_tokens=tokens[0], output_tokens=tokens[1])

    def _outcome(self, turn: AcpTurn, reason: object) -> Literal["completed", "cancelled"]:
        if self._profile.error_as_text and re.match(self._profile.error_as_text, turn.opening):
            raise troubles.reported(self._profile, turn.opening)
        if reason == "refusal":
            raise troubles.refused(self._profile)
        if reason in ("max_tokens", "max_turn_requests"):
            raise troubles.cut_short(self._profile)
        # Some agents end their turn at a denial and call that cancelled.
        return "cancelled" if reason == "cancelled" and not turn.denied else "completed"

    async def _decide(self, params: Json) -> Json:
        return await self._turn.decide(params, self._line.host) if self._turn else CANCELLED

    def _notified(self, method: str, params: Json) -> None:
        if method == "$/cancel_request":
            self._line.peer.withdraw(params["requestId"], answer=True)
        if method == "auth/status_update":
            self._login_state = str(params.get("state"))
            self._login_announced.set()
        if method != "session/update" or (self.id and params.get("sessionId", self.id) != self.id):
            return
        update = params["update"]
        match update["sessionUpdate"]:
            case "available_commands_update":
                self._commands = tuple(
                    AgentCommand(str(command["name"]), str(command.get("description") or ""))
                    for command in update["availableCommands"]
                )
                self._offer()
            case "config_option_update":
                self._options.read(update)
                self._offer()
            case "current_mode_update":
                self._options.changed("mode", update["currentModeId"])
            case _ if self._turn:
                self._turn.update(update)
            case _ if self._replay:
                self._replay.update(update)

    def _all_commands(self) -> tuple[AgentCommand, ...]:
        listed = tuple(c for c in self._commands if c.name not in self._profile.hidden_commands)
        if self._profile.compact_command and all(c.name != "compact" for c in listed):
            return (*listed, AgentCommand("compact", _("Shorten the agent's context")))
        return listed

    def _offer(self) -> None:
        if not self.id:
            return
        capabilities, commands = self._capabilities, self._all_commands()
        metas = (self._greeting.get("_meta") or {}, capabilities.get("_meta") or {})
        abilities: dict[Ability, object] = {
            "images": self._takes_images,
            "steer": self._profile.steer_command or any("steering" in meta for meta in metas),
            "list_sessions": opening.can(capabilities, "list"),
            "compact": any(command.name == "compact" for command in commands),
        }
        options = (o for o in self._options.offered() if o.id != "mode" or not self._hold.mode)
        able = tuple(ability for ability, has in abilities.items() if has)
        self._line.host.offered(AgentOffer(tuple(options), commands, able))


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
