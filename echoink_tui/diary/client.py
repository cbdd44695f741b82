"""Reaches the tool in the running app, which alone holds the unlocked diary."""

import json
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from echoink_tui.diary.errors import DiaryError
from echoink_tui.harness.claims import claim
from echoink_tui.i18n import _
from echoink_tui.store.home import VaultHome
from echoink_tui.store.state import StateFile

ROUTE = "/v1/echo_note"
API_CLAIM = "diary-api"
API_FILE = "diary-api.json"
_SECONDS = 60


@dataclass(frozen=True)
class Endpoint:
    host: str
    """With its port."""
    token: str

    @property
    def url(self) -> str:
        return f"http://{self.host}{ROUTE}"

    def call(self, arguments: object) -> dict[str, Any]:
        from http.client import HTTPConnection, HTTPException

        try:
            with closing(HTTPConnection(self.host, timeout=_SECONDS)) as connection:
                headers = {"Authorization": f"Bearer {self.token}"}
                connection.request("POST", ROUTE, json.dumps(arguments), headers)
                reply = dict(json.loads(connection.getresponse().read()))
        except (OSError, HTTPException, ValueError) as error:
            raise DiaryError(
                _("EchoInk did not answer: {error}.").format(error=error),
                _("Check that the app is open, with the diary unlocked."),
            ) from error
        if "error" in reply:
            raise DiaryError(reply["message"])
        return reply


def find_endpoint(home: VaultHome) -> Endpoint:
    stored = StateFile(home.data / API_FILE).read()
    # After a crash the file still names a port, which any other program may have taken since.
    with claim(home.data, API_CLAIM) as nobody_serves:
        if nobody_serves or not stored.get("host"):
            raise DiaryError(
                _("No running EchoInk offers this vault's diary to other programs."),
                _("Open the app, and switch on diary.outside_clients in its settings."),
            )
    return Endpoint(stored["host"], stored["token"])
