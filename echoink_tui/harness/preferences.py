"""What is remembered of each agent: its last offer, and the options that the user picked."""

from collections.abc import Mapping

from echoink_tui.backends.catalog import CUSTOM, AgentCatalog
from echoink_tui.harness.background import Background
from echoink_tui.protocol.codec import decode, encode
from echoink_tui.protocol.offers import AgentOffer
from echoink_tui.store.paths import data_dir
from echoink_tui.store.state import StateFile


class Preferences:
    def __init__(self, catalog: AgentCatalog, background: Background) -> None:
        self._catalog = catalog
        self._background = background
        self._file = StateFile(data_dir() / "agents.json")
        self._values = self._file.read()
        self._offers: dict[str, AgentOffer] = {}

    @property
    def last_agent(self) -> str:
        return str(self._values.get("last", ""))

    def offer(self, agent: str) -> AgentOffer:
        if agent not in self._offers:
            self._offers[agent] = decode(AgentOffer, self._values.get(f"offer of {agent}", {}))
        return self._offers[agent]

    def options(self, agent: str) -> Mapping[str, str]:
        picked = self._values.get(f"options of {agent}", {})
        return {**self._catalog.first_options(agent), **picked}

    def remember_agent(self, agent: str) -> None:
        self._keep(agent, "last", agent)

    def remember_offer(self, agent: str, offer: AgentOffer) -> None:
        self._offers[agent] = offer
        self._keep(agent, f"offer of {agent}", encode(offer))

    def remember_options(self, agent: str, options: Mapping[str, str]) -> None:
        self._keep(agent, f"options of {agent}", dict(options))

    def _keep(self, agent: str, key: str, value: object) -> None:
        # CUSTOM names another program at each start, so nothing about it is worth keeping.
        if agent != CUSTOM and self._values.get(key) != value:
            self._values[key] = value
            self._background.later(self._file.update, **{key: value})
