"""What is known of an agent's trouble, as text that is safe to paste into a bug report."""

import json
import os
import platform
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from echoink_tui import __version__
from echoink_tui.backends import traffic
from echoink_tui.backends.catalog import KNOWN, AgentCatalog
from echoink_tui.backends.troubles import missing
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversation import Conversation
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line, plain
from echoink_tui.store.redaction import MARK, redacted

_ARROWS = {"sent": "→", "received": "←", "noise": "?", "stderr": "!"}
_SECRET_NAME = re.compile(r"key|token|secret|pass|auth|credential|cookie", re.IGNORECASE)
_SHORTEST_SECRET = 6
# How ACP and Codex pass an MCP server's variables and headers. The line may be cut inside them.
_SERVER_VALUES = re.compile(
    r'("(?:env|headers|http_headers)": ?)[\[{](?:"(?:\\.|[^"\\])*"?|\{(?=")|\},?(?=\s?\{)|[\s:,])+'
)
_FAILURES = 3
_STDERR_LINES = 12


class Scrubber:
    """Removes what looks like a secret, and the values that we know to be one."""

    def __init__(self, catalog: AgentCatalog) -> None:
        secrets = {value for value in _secrets(catalog) if len(value) >= _SHORTEST_SECRET}
        secrets |= {json.dumps(value)[1:-1] for value in secrets}
        self._secrets = sorted(secrets, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MARK)
            if cut := next((n for n in range(len(secret), 3, -1) if text.endswith(secret[:n])), 0):
                text = text[:-cut] + MARK
        return redacted(_SERVER_VALUES.sub(rf"\1{MARK}", plain(text)))

    def line(self, line: traffic.Line) -> str:
        text = one_line(self(line.data.decode(errors="replace").strip()))
        time = f"{datetime.fromtimestamp(line.at):%H:%M:%S}"
        return f"{time} {one_line(line.agent)} {_ARROWS[line.direction]} {text}"


def diagnostics(conversation: Conversation, lines: Iterable[traffic.Line]) -> str:
    """Without prompts, answers or notes. It looks for the agent's program, so it blocks."""
    catalog, setup = conversation.harness.catalog, conversation.setup
    scrub = Scrubber(catalog)
    facts = {
        "EchoInk": f"{__version__}, Python {platform.python_version()}, {platform.platform()}",
        _("Terminal"): " ".join(filter(None, map(os.environ.get, ("TERM", "TERM_PROGRAM")))),
        _("Agent"): setup.agent,
        _("Options"): ", ".join(f"{name}={value}" for name, value in setup.options.items()),
        _("Permission"): f"{setup.permission}, {setup.mode}",
        _("Process"): _("running") if conversation.agent.link.session else _("not running"),
    }
    problems = []
    try:
        profile = catalog.profile(setup.agent)
        environment = catalog.environment(profile)
        facts[_("Proxy")] = environment.get("HTTPS_PROXY") or environment.get("https_proxy", "")
        if not (program := catalog.program(profile)):
            raise missing(profile, catalog.settings(profile).path or profile.command[0])
        facts[_("Program")] = program
    except EchoInkError as error:
        problems.append(str(error))
    ends = [turn.end for turn in conversation.turns if turn.end and turn.end.error]
    problems += [f"{end.error} {end.next_step}" for end in ends[-_FAILURES:]]
    report = [f"{name}: {value}" for name, value in facts.items() if value]
    report += [_("Problem: {problem}").format(problem=text) for text in dict.fromkeys(problems)]
    printed = [line for line in lines if (line.agent, line.direction) == (setup.agent, "stderr")]
    text = "\n".join([*map(scrub, report), *map(scrub.line, printed[-_STDERR_LINES:])])
    return text.replace(f"{Path.home()}{os.sep}", f"~{os.sep}")


def _secrets(catalog: AgentCatalog) -> Iterator[str]:
    tables = [dict(os.environ)]
    with suppress(EchoInkError):  # settings that cannot be read have given no agent anything
        yield from (provider.api_key for provider in catalog.general.providers.values())
        tables += catalog.general.environment_sets.values()
        tables += (catalog.settings(profile).environment for profile in KNOWN.values())
    for table in tables:
        yield from (value for name, value in table.items() if _SECRET_NAME.search(name))
