"""Checks whether each agent could take a turn. It installs nothing and sends no prompt."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

import anyio

from echoink_tui.backends import troubles
from echoink_tui.backends.catalog import AgentCatalog
from echoink_tui.backends.connect import open_session
from echoink_tui.backends.profile import Profile
from echoink_tui.backends.profiles.others import BUILTIN
from echoink_tui.backends.programs import search_again
from echoink_tui.backends.session import AgentError, toolless_spec
from echoink_tui.errors import EchoInkError, first_error
from echoink_tui.i18n import _, ngettext
from echoink_tui.protocol.events import Event
from echoink_tui.protocol.offers import AgentOffer
from echoink_tui.protocol.steps import Approval, Question
from echoink_tui.store.redaction import redacted

_NAMED_MODELS = 3


@dataclass(frozen=True)
class Checkup:
    name: str
    title: str
    docs: str = ""
    program: str | None = None
    logged_in: bool | None = None
    """None where the agent doesn't tell."""
    models: tuple[str, ...] = ()
    provider: str = ""
    """Who will receive the notes."""
    problem: str | None = None
    """The first thing that is missing."""
    fix: str | None = None
    command: str = ""
    """The one to copy, if a command mends the problem."""

    @property
    def ready(self) -> bool:
        return self.problem is None

    def facts(self) -> list[tuple[str, str]]:
        """Labelled, as far as the check got."""
        logins = {True: _("logged in"), False: _("not logged in"), None: _("the agent doesn't say")}
        models = ", ".join(self.models[:_NAMED_MODELS])
        if (more := len(self.models) - _NAMED_MODELS) > 0:
            models += " " + ngettext("and {n} more", "and {n} more", more).format(n=more)
        is_model = self.name != BUILTIN.name
        facts = {
            _("Program"): is_model and self.program,
            _("Login"): is_model
            and (self.ready or self.logged_in is False)
            and logins[self.logged_in],
            _("Models"): models,
            _("Notes go to"): self.provider,
        }
        return [(label, value) for label, value in facts.items() if value]


async def check_agents(
    catalog: AgentCatalog, names: Iterable[str], report: Callable[[Checkup], object]
) -> None:
    """All at once. Each is reported as soon as its check ends."""

    async def check(name: str) -> None:
        report(await _check(catalog, name))

    search_again()
    async with anyio.create_task_group() as tasks:
        for name in names:
            tasks.start_soon(check, name)


async def _check(catalog: AgentCatalog, name: str) -> Checkup:
    checkup, profile = Checkup(name, name), None
    try:
        profile = catalog.profile(name)
        program = await anyio.to_thread.run_sync(catalog.program, profile, abandon_on_cancel=True)
        checkup = Checkup(name, profile.title, profile.docs, program)
        return await _try_a_session(catalog, profile, checkup)
    except Exception as raised:
        if not isinstance(error := first_error(raised), EchoInkError):
            raise
        checkup = replace(checkup, problem=error.cause, fix=error.next_step)
        trouble = error.trouble if isinstance(error, AgentError) else None
        if profile and trouble == "login" and profile.login and not profile.provider:
            fix = _("Log in with `{command}`.").format(command=profile.login)
            return replace(checkup, logged_in=False, fix=fix, command=profile.login)
        return replace(checkup, command=profile.install if profile and trouble == "missing" else "")


async def _try_a_session(catalog: AgentCatalog, profile: Profile, checkup: Checkup) -> Checkup:
    onlooker = _Onlooker()
    async with open_session(catalog, toolless_spec(profile.name), onlooker) as session:
        logged_in, provider = await session.is_logged_in(), session.provider
    if logged_in is False:
        raise troubles.logged_out(profile)
    option = next((option for option in onlooker.offer.options if option.id == "model"), None)
    current = option.current if option else ""
    listed = (choice.value for choice in (option.choices if option else ()))
    models = tuple(filter(None, dict.fromkeys([current, *listed])))
    provider = redacted(provider or _provider(catalog, profile, current))
    return replace(checkup, logged_in=logged_in, models=models, provider=provider)


def _provider(catalog: AgentCatalog, profile: Profile, model: str) -> str:
    if profile.name == BUILTIN.name:
        return _("nobody: it is not a model, and only quotes your notes")
    if profile.maker:
        return catalog.environment(profile).get(profile.base_url_variable) or profile.maker
    # Agents that serve many providers put the provider before the model's name.
    if prefix := re.match(r"([^/:]+)[/:]", model):
        return _("its provider “{name}”").format(name=prefix[1])
    return _("whoever the agent is set up to use")


class _Onlooker:
    def __init__(self) -> None:
        self.offer = AgentOffer()

    def emit(self, event: Event) -> None:
        """No prompt runs."""

    def offered(self, offer: AgentOffer) -> None:
        self.offer = offer

    async def approve(self, approval: Approval) -> Literal["deny"]:
        return "deny"

    async def ask(self, question: Question) -> None:
        return None
