"""What Codex tells of its account and usage limits."""

import time
from contextlib import suppress

from echoink_tui.backends.line import Line
from echoink_tui.backends.rpc import RemoteError
from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json


async def is_logged_out(line: Line) -> bool:
    """A thread opens without a login, so the account is asked for."""
    reply = await line.request("account/read", {})
    return bool(reply.get("requiresOpenaiAuth") and not reply.get("account"))


async def describe_account(line: Line) -> list[str]:
    account = (await line.request("account/read", {})).get("account")
    if not account:
        return []
    facts = (account.get(name) for name in ("email", "planType"))
    lines = [_("Account: {name}").format(name=", ".join(filter(None, facts)) or account["type"])]
    with suppress(RemoteError):  # an API key has no limits to read
        limits = (await line.request("account/rateLimits/read", {}))["rateLimits"]
        lines += [_window(limits[name]) for name in ("primary", "secondary") if limits.get(name)]
    return lines


def _window(window: Json) -> str:
    hours, resets = (window.get("windowDurationMins") or 0) / 60, window.get("resetsAt")
    used = f"{window['usedPercent']}%"
    if not (hours and resets):
        return _("Usage limit: {used} used").format(used=used)
    return _("Limit per {hours:g} hours: {used} used, resets {time}").format(
        hours=hours,
        used=used,
        time=time.strftime("%Y-%m-%d %H:%M", time.localtime(resets)),
    )
