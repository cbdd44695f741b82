"""Keeps the API open while the user wants it. Of several windows on a vault, one serves it."""

import secrets
from collections.abc import Callable, Coroutine
from typing import Any

import anyio

from echoink_tui.diary.client import API_CLAIM, API_FILE
from echoink_tui.harness.background import Background
from echoink_tui.harness.claims import claim
from echoink_tui.protocol.json_object import Json
from echoink_tui.store.home import VaultHome
from echoink_tui.store.state import StateFile


class OutsideClients:
    def __init__(
        self,
        home: VaultHome,
        background: Background,
        answer: Callable[[object], Coroutine[Any, Any, Json]],
    ) -> None:
        self._data = home.data
        self._background = background
        self._answer = answer
        self._port: int | None = None
        self._serving: anyio.CancelScope | None = None

    def serve_on(self, port: int | None) -> None:
        """None closes it."""
        if port == self._port:
            return
        if self._serving:
            self._serving.cancel()
        self._port = port
        if port is not None:
            self._serving = anyio.CancelScope()
            self._background.start(self._serve, port, self._serving)

    async def _serve(self, port: int, scope: anyio.CancelScope) -> None:
        from echoink_tui.diary.api import serve

        published, loop = StateFile(self._data / API_FILE), anyio.lowlevel.current_token()

        def answer(arguments: object) -> Json:
            return anyio.from_thread.run(self._answer, arguments, token=loop)

        async def publish(host: str) -> None:
            await self._background.call(published.update, host=host, token=token)

        with scope:
            while True:
                with claim(self._data, API_CLAIM) as ours:
                    if ours:
                        token = published.read().get("token") or secrets.token_urlsafe()
                        await publish("")
                        await serve(port, token, answer, publish)
                await anyio.sleep(1)  # another window serves it for now
