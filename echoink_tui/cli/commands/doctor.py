"""`echoink doctor`: which agents are ready, and what the others lack."""

from dataclasses import asdict
from pathlib import Path

import click

from echoink_tui.cli.common import (
    agent_options,
    chosen_agent,
    json_option,
    print_json,
    print_result,
    vault_option,
)
from echoink_tui.i18n import _


@click.command("doctor", help=_("Check each agent's program, login and models. Sends no prompt."))
@vault_option
@agent_options
@json_option
def command(vault: Path, agent: str | None, agent_command: str | None, as_json: bool) -> None:
    import anyio

    from echoink_tui.backends.catalog import AgentCatalog
    from echoink_tui.backends.doctor import Checkup, check_agents
    from echoink_tui.store.settings import Settings

    catalog = AgentCatalog(Settings(vault), agent_command)
    chosen = chosen_agent(agent, agent_command, catalog.names())
    names = [chosen] if chosen else catalog.names()
    checkups: list[Checkup] = []
    anyio.run(check_agents, catalog, names, checkups.append)
    checkups.sort(key=lambda checkup: names.index(checkup.name))
    if as_json:
        print_json({"agents": [asdict(checkup) | {"ready": checkup.ready} for checkup in checkups]})
        return
    for checkup in sorted(checkups, key=lambda checkup: checkup.ready):
        heading = f"✓ {checkup.title}" if checkup.ready else f"✗ {checkup.title}: {checkup.problem}"
        lines = [checkup.fix, None if checkup.ready else checkup.docs]
        lines += (f"{label}: {value}" for label, value in checkup.facts())
        print_result("\n    ".join([heading, *filter(None, lines)]))
