"""The ACP methods that the built-in agent serves."""

import os
import pkgutil
from importlib import import_module
from pathlib import Path

from echoink_tui import __version__
from echoink_tui.backends.builtin import skills
from echoink_tui.backends.builtin.turn import Cancelled, Session, Turn
from echoink_tui.backends.builtin.wire import BAD_PARAMETERS, FAILED, NO_SUCH_METHOD, Wire
from echoink_tui.errors import EchoInkError, disk_error
from echoink_tui.i18n import N_, _
from echoink_tui.protocol.json_object import Json

_MODES = {"ask": N_("Ask before writing"), "read-only": N_("Read only")}


class Server:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._sessions: dict[str, Session] = {}

    def serve(self) -> None:
        methods = {
            "initialize": self._initialize,
            "session/new": lambda params: self._open(params | {"sessionId": os.urandom(8).hex()}),
            # It remembers nothing between turns, so any session can be taken up again.
            "session/resume": self._open,
            "session/set_mode": self._set_mode,
            "session/prompt": self._prompt,
        }
        for request in self._wire.requests():
            method = methods.get(str(request["method"]))
            try:
                if method:
                    self._wire.send(id=request["id"], result=method(request.get("params") or {}))
                else:
                    self._refuse(request, NO_SUCH_METHOD, "Method not found")
            except EchoInkError as error:
                self._refuse(request, FAILED, str(error))
            except OSError as error:
                self._refuse(request, FAILED, str(disk_error(error)))
            except (KeyError, TypeError) as error:
                self._refuse(request, BAD_PARAMETERS, f"Invalid params: {error}")

    def _refuse(self, request: Json, code: int, message: str) -> None:
        self._wire.send(id=request["id"], error={"code": code, "message": message})

    def _initialize(self, _params: Json) -> Json:
        return {
            "protocolVersion": 1,
            "agentInfo": {"name": "echoink-builtin", "version": __version__},
            "agentCapabilities": {"sessionCapabilities": {"resume": {}}},
            "authMethods": [],
        }

    def _open(self, params: Json) -> Json:
        session = Session(params["sessionId"], Path(params["cwd"]))
        self._sessions[session.id] = session
        modes = [{"id": mode, "name": _(name)} for mode, name in _MODES.items()]
        return {"sessionId": session.id, "modes": {"currentModeId": "ask", "availableModes": modes}}

    def _set_mode(self, params: Json) -> Json:
        if params["modeId"] not in _MODES:
            raise KeyError(params["modeId"])
        self._sessions[params["sessionId"]].read_only = params["modeId"] == "read-only"
        return {}

    def _prompt(self, params: Json) -> Json:
        from echoink_tui.backends.builtin.answer import answer

        texts = [block["text"] for block in params["prompt"] if block["type"] == "text"] or [""]
        session = self._sessions[params["sessionId"]]
        turn = Turn(self._wire, session, texts[-1], "\n\n".join(texts[:-1]))
        names = (module.name for module in pkgutil.iter_modules(skills.__path__))
        try:
            if not any(import_module(f"{skills.__name__}.{name}").respond(turn) for name in names):
                answer(turn)
        except Cancelled:
            return {"stopReason": "cancelled"}
        return {"stopReason": "end_turn"}
