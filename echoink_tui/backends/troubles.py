"""Turns what went wrong with an agent into a cause and a next step."""

import re
import shlex

from echoink_tui.backends.profile import Profile
from echoink_tui.backends.session import AgentError, Trouble
from echoink_tui.i18n import _
from echoink_tui.plaintext import plain
from echoink_tui.store.redaction import redacted

_SIGNS: dict[Trouble, str] = {
    "limit": r"\b429\b|quota|rate.?limit|(usage|spend).?limit|too many requests"
    r"|credit balance|billing",
    "login": r"\b401\b|unauthori[sz]ed|unauthenticated|authentication|not (logged|signed) in"
    r"|(invalid|incorrect|missing).{0,12}api.?key",
    "network": r"proxy|websocket|ECONN|ENOTFOUND|EAI_AGAIN|connection.?(refused|reset|error|failed)"
    r"|error sending request|stream.?disconnected|fetch failed|(unable|failed) to connect",
}
_MESSAGE_CHARACTERS = 600
_STDERR_LINES = 6


def missing(profile: Profile, program: str) -> AgentError:
    return AgentError(
        _("{program} was not found.").format(program=program),
        _("Install it with `{command}`, or set its path in Settings.").format(
            command=profile.install
        )
        if profile.install
        else _("Install it, or correct its path."),
        "missing",
    )


def reported(profile: Profile, message: str, trouble: Trouble | None = None) -> AgentError:
    """An error in the agent's own words."""
    message = redacted(plain(message[:_MESSAGE_CHARACTERS])).strip()
    trouble = trouble or trouble_in(message) or "other"
    cause = _("{agent} reported: {message}").format(agent=profile.title, message=message)
    return AgentError(_sentence(cause), _next_step(profile, trouble, message), trouble)


def exited(profile: Profile, code: int | None, stderr: bytes) -> AgentError:
    if code is None:
        cause = _("`{command}` closed its output.")
    elif code < 0:
        cause = _("`{command}` was ended by signal {code}.")
    else:
        cause = _("`{command}` exited with code {code}.")
    cause = cause.format(command=redacted(shlex.join(profile.command)), code=abs(code or 0))
    said = _last_words(stderr)
    trouble = trouble_in(said) or "exit"
    return AgentError(f"{cause} {said}".strip(), _next_step(profile, trouble, said), trouble)


def silence(profile: Profile, seconds: float, stderr: bytes) -> AgentError:
    cause = _("{agent} said nothing for {seconds:g} seconds, so it was closed.")
    cause = cause.format(agent=profile.title, seconds=seconds)
    return AgentError(
        f"{cause} {_last_words(stderr)}".strip(),
        _("Send the message again. If the agent needs longer, raise the timeouts in Settings."),
        "timeout",
    )


def logged_out(profile: Profile) -> AgentError:
    cause = _("{agent} is not logged in.").format(agent=profile.title)
    return AgentError(cause, _next_step(profile, "login", ""), "login")


def refused(profile: Profile) -> AgentError:
    return AgentError(
        _("{agent} refused to go on in this session.").format(agent=profile.title),
        _("Send the message again: it goes to a new session, with the conversation so far."),
        "refused",
    )


def cut_short(profile: Profile) -> AgentError:
    return AgentError(
        _("{agent} reached its limit for one turn before it had finished.").format(
            agent=profile.title
        ),
        _("Ask it to continue, or ask for less at a time."),
    )


def trouble_in(text: str) -> Trouble | None:
    return next((kind for kind, sign in _SIGNS.items() if re.search(sign, text, re.I)), None)


def _last_words(stderr: bytes) -> str:
    lines = plain(stderr.decode(errors="replace")).strip().splitlines()[-_STDERR_LINES:]
    said = redacted("\n".join(lines))[-_MESSAGE_CHARACTERS:]
    return _sentence(_("It printed: {text}").format(text=said)) if said else ""


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?", "。")) else f"{text}."


def _next_step(profile: Profile, trouble: Trouble, message: str) -> str:
    if trouble == "login":
        if profile.provider:
            return _("Check the provider's API key in Settings.")
        if profile.login:
            step = _("Log in with `{command}`, then send the message again.")
            return step.format(command=profile.login)
        return _("Log in to the agent in a terminal, then send the message again.")
    if trouble == "limit":
        return _("This is a usage limit. Wait until it resets, or switch to another agent.")
    if trouble == "network":
        if "websocket" in message.lower():
            return _("The WebSocket connection failed. Check that your network or proxy allows it.")
        if "proxy" in message.lower():
            return _("The proxy refused the connection. Check that it runs, and its address.")
        return _("Check the network and the proxy, then send the message again.")
    if trouble == "exit":
        return _("Send the message again to restart it, or run `echoink doctor`.")
    return _("Send the message again, or choose another model or agent.")
