"""An agent kept warm for small jobs: read-only, without tools, and outside every conversation."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

import anyio

from echoink_tui.backends.profile import Profile
from echoink_tui.backends.profiles.others import BUILTIN
from echoink_tui.backends.session import toolless_spec
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.harness import Harness
from echoink_tui.harness.side_agent import SideAgent
from echoink_tui.i18n import _
from echoink_tui.protocol.requests import Attachment
from echoink_tui.writing.settings import ModelSettings

# An agent sends its whole session to the model each time, so a long one gets slow and costly.
_CHARACTERS_A_SESSION = 60_000


class WarmModel:
    def __init__(self, harness: Harness, kind: type[ModelSettings]) -> None:
        self._harness = harness
        self._kind = kind
        self._link = harness.new_link()
        self._one_at_a_time = anyio.Lock()
        self._subject = ""
        self._characters = 0
        self.guidance: Callable[[], str] = str
        """Gives the instructions that the user wants followed in every action. It may block."""

    @property
    def _settings(self) -> ModelSettings:
        return self._harness.settings.get(self._kind)

    def name(self, usual_agent: str) -> str:
        """Differs whenever the settings choose another model."""
        settings = self._settings
        return "/".join([settings.agent or usual_agent, settings.provider, settings.model])

    async def warm_up(self, usual_agent: str, subject: str) -> None:
        """A failure is left for `ask` to meet again and report."""
        with suppress(EchoInkError):
            async with self._one_at_a_time:
                await self._connect(usual_agent, subject)

    async def ask(
        self, usual_agent: str, subject: str, text: str, references: Iterable[Attachment]
    ) -> str:
        """A session never serves two subjects, so one note cannot seep into another."""
        quoted = tuple(references)
        async with self._one_at_a_time:
            side = await self._connect(usual_agent, subject)
            self._characters += len(text) + sum(len(item.text) for item in quoted)
            options = self._options(side.spec.agent)
            return await side.ask(text, attachments=quoted, options=options)

    async def _connect(self, usual_agent: str, subject: str) -> SideAgent:
        agent = self._settings.agent or usual_agent
        self._check(self._harness.catalog.profile(agent))
        is_spent = subject != self._subject or self._characters > _CHARACTERS_A_SESSION
        if self._characters and is_spent:
            await self._link.close()
            self._characters = 0
        self._subject = subject
        guidance = await anyio.to_thread.run_sync(self.guidance)
        spec = replace(toolless_spec(agent), instructions=guidance)
        await self._link.connect(spec)
        return SideAgent(self._link, spec)

    def _check(self, profile: Profile) -> None:
        if profile.name == BUILTIN.name:
            cause = _("The built-in agent is not a model, so it cannot write.")
        elif "read-only" not in profile.levels:
            cause = _("{agent} cannot be held to reading only.").format(agent=profile.title)
        else:
            return
        next_step = _("Switch to another agent, or name one in Settings under {section}.")
        raise EchoInkError(cause, next_step.format(section=_(self._kind.title)))

    def _options(self, agent: str) -> Mapping[str, str]:
        settings = self._settings
        if settings.model:
            return {"model": "/".join(filter(None, [settings.provider, settings.model]))}
        return self._harness.catalog.utility_options(agent, self._link.offer) or {}


def too_slow(seconds: int) -> EchoInkError:
    return EchoInkError(
        _("The model did not answer within {seconds} seconds.").format(seconds=seconds),
        _("Try again, or choose another model in Settings."),
    )
