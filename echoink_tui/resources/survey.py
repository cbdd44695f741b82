"""Everything that a vault has or could have, for the screens and the command line. It blocks."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from echoink_tui.backends.catalog import AgentCatalog
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_, _
from echoink_tui.protocol.json_object import Json
from echoink_tui.resources import discovery
from echoink_tui.resources.bundles import BUNDLES
from echoink_tui.resources.commands import shell_supply
from echoink_tui.resources.found_servers import found_servers
from echoink_tui.resources.launch import Launch
from echoink_tui.resources.prompt_files import read_prompt
from echoink_tui.resources.resource import Resource
from echoink_tui.resources.servers import Server, Servers
from echoink_tui.resources.supplies import Supply, project_supply
from echoink_tui.resources.switches import Switches
from echoink_tui.store.home import VaultHome
from echoink_tui.store.trust import Trust
from echoink_tui.vault.findings import file_findings
from echoink_tui.vault.scan import link_approval
from echoink_tui.vault.vault import Vault

IMPORTED_ONLY = N_("imported only")
NOT_APPROVED = N_("not approved")
NOT_VERIFIED = N_("not verified")
BROKEN = N_("broken")


@dataclass(frozen=True)
class Entry:
    resource: Resource
    scopes: tuple[str, ...] = ()
    obstacle: str = ""
    """Why it cannot be used as it is. Marked with `N_`."""
    supply: Supply | None = None
    server: Server | None = None
    tools: list[Json] | None = None
    found: Launch | None = None
    """The settings of a server that is only in an agent's own configuration."""

    @property
    def switchable(self) -> tuple[str, ...]:
        return () if self.obstacle == IMPORTED_ONLY else self.resource.switchable


def survey(home: VaultHome) -> list[Entry]:
    switches, trust, entries = Switches(home), Trust(home), []
    prompts = [r for kind in discovery.FOLDERS for r in discovery.find(home.root, kind)]
    for resource in [*prompts, *discovery.plugins(), *BUNDLES]:
        supply = _shell_of(home, resource)
        unapproved = NOT_APPROVED if supply and not supply.is_approved(trust) else ""
        obstacle = BROKEN if resource.problem else unapproved
        entries.append(Entry(resource, switches.own_scopes(resource), obstacle, supply))
    return entries + server_entries(home)


def server_entries(home: VaultHome) -> list[Entry]:
    servers, switches, entries = Servers(home), Switches(home), []
    for server in servers.all():
        if not server.launch.is_complete:
            entries.append(Entry(server.resource, (), IMPORTED_ONLY, server=server))
            continue
        tools, scopes = servers.tools(server), switches.own_scopes(server.resource)
        unverified = NOT_VERIFIED if tools is None else ""
        obstacle = unverified if servers.is_approved(server) else NOT_APPROVED
        entries.append(
            Entry(server.resource, scopes, obstacle, servers.supply(server), server, tools)
        )
    added = {entry.resource.name for entry in entries}
    return entries + [
        Entry(found.resource, (), IMPORTED_ONLY, found=found.launch)
        for found in found_servers(home.root)
        if found.resource.name not in added
    ]


def supplies(vault: Vault, catalog: AgentCatalog, folders: Iterable[Path] = ()) -> list[Supply]:
    """All that needs approval, given or not. `folders` are working folders besides the vault."""
    home, servers = vault.home, Servers(vault.home)
    found = [_shell_of(home, command) for command in discovery.find(home.root, "command")]
    found += [servers.supply(server) for server in servers.all() if server.launch.is_complete]
    for folder in dict.fromkeys([home.root, *folders]):
        for name in catalog.names():
            profile = catalog.profile(name)
            found.append(project_supply(name, profile, folder, home.root))
    vault.catch_up()
    links = {f.path for f in file_findings(vault) if f.kind == "outside_link"}
    links |= {s.removeprefix("link:") for s in Trust(home).subjects() if s.startswith("link:")}
    found += [_link_supply(home, path) for path in sorted(links) if (home.root / path).is_symlink()]
    return list(filter(None, found))


def _link_supply(home: VaultHome, path: str) -> Supply:
    subject, target = link_approval(home, path)
    shown = _("It leads out of the vault, to {target}. Approved, that is read and indexed too.")
    title = _("Link {path}").format(path=path)
    return Supply(subject, title, shown.format(target=target.decode(errors="replace")), target)


def _shell_of(home: VaultHome, resource: Resource) -> Supply | None:
    if resource.kind != "command" or resource.path is None:
        return None
    try:
        return shell_supply(home.root, resource, read_prompt(resource.path))
    except EchoInkError:
        return None
