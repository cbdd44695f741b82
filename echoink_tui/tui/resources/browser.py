"""The Skills tab: every resource of the vault, with its three switches."""

from collections.abc import Sequence
from functools import partial

from anyio.to_thread import run_sync
from textual.content import Content

from echoink_tui.i18n import _, ngettext
from echoink_tui.plaintext import one_line
from echoink_tui.resources.mentions import mention_of
from echoink_tui.resources.resource import KINDS, SCOPES, VAULT, Kind, Resource
from echoink_tui.resources.survey import IMPORTED_ONLY, NOT_APPROVED, Entry, survey
from echoink_tui.resources.switches import switch
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.intents import Compose
from echoink_tui.tui.resources import prompts, servers
from echoink_tui.tui.resources.trust import ask_approval
from echoink_tui.tui.shell.browser import Browser, Listing, Row, Verb, cell, paragraphs
from echoink_tui.tui.shell.picker import Item, Picker

_KIND, _NAME, _ORIGIN = 8, 20, 8


class ResourceBrowser(Browser[Entry]):
    def __init__(self, app: EchoInkApp) -> None:
        super().__init__(_("Search skills, commands, agents and MCP servers"))
        self._echoink = app
        self._home = app.workspace.home

    async def listing(self, query: str) -> Listing[Entry]:
        entries = await run_sync(survey, self._home)
        rows = [_row(entry) for entry in entries if entry.resource.matches(query)]
        columns = [(_("Kind"), _KIND), (_("Name"), _NAME), (_("From"), _ORIGIN)]
        return Listing(
            rows,
            ngettext("{count} resource", "{count} resources", len(rows)).format(count=len(rows)),
            _("Nothing found.\n\nPress n to add a skill, a command, an agent or an MCP server."),
            " 1 2 3  " + "".join(cell(title, width).plain for title, width in columns),
        )

    def details(self, value: Entry) -> Content:
        resource = value.resource
        on = ", ".join(_(name) for scope, name in SCOPES.items() if scope in value.scopes)
        state = _("On for: {scopes}").format(scopes=on) if on else _("Switched off")
        if value.obstacle == IMPORTED_ONLY:
            state = _("Imported only: agents cannot call it until you add it to this vault.")
        place = resource.path or ""
        if resource.path and resource.path.is_relative_to(self._home.root):
            place = resource.path.relative_to(self._home.root)
        return paragraphs(
            (mention_of(resource) or resource.name, "bold"),
            (resource.problem, "$text-error"),
            _description(resource),
            servers.tool_summary(value),
            (" · ".join(filter(None, [state, str(place)])), "$foreground-muted"),
        )

    def verbs(self, value: Entry | None) -> Sequence[Verb]:
        return [
            *(self._verbs_of(value) if value else []),
            Verb("n", _("new"), self._new),
            Verb("i", _("import"), self._import),
        ]

    def _verbs_of(self, entry: Entry) -> list[Verb]:
        app, resource, verbs = self._echoink, entry.resource, []
        if entry.obstacle == NOT_APPROVED and entry.supply:
            verbs.append(
                Verb("enter", _("review and approve"), partial(ask_approval, app, entry.supply))
            )
        elif entry.obstacle != IMPORTED_ONLY and mention_of(resource) and not resource.problem:
            verbs.append(Verb("enter", _("use"), partial(self._use, resource)))
        for number, (scope, name) in enumerate(SCOPES.items(), 1):
            if scope in entry.switchable:
                flip = partial(switch, self._home, resource, scope, scope not in entry.scopes)
                verbs.append(Verb(str(number), _(name), partial(run_sync, flip)))
        if resource.kind == "mcp":
            return verbs + servers.verbs(app, entry)
        if resource.origin == VAULT:
            verbs.append(Verb("e", _("edit"), partial(prompts.edit, app, resource)))
            verbs.append(Verb("d", _("delete"), partial(prompts.delete, app, resource)))
        if resource.kind in ("command", "agent"):
            verbs.append(Verb("x", _("export"), partial(prompts.export, app, resource)))
        return verbs

    async def _use(self, resource: Resource) -> None:
        self._echoink.request(Compose(f"{mention_of(resource)} "))

    async def _import(self) -> None:
        if imported := await prompts.import_prompt(self._echoink):
            await self.reload(imported.ref)

    async def _new(self) -> None:
        items: list[Item[Kind]] = [
            Item("command", _("Command"), _("a prompt that you run as /name")),
            Item("skill", _("Skill"), _("guidance that an agent reads when it fits")),
            Item("agent", _("Custom agent"), _("a role that you choose with @Agents/")),
            Item("mcp", _("MCP server"), _("tools for every agent")),
        ]
        if self.search_box.value.lower().split()[:1] == ["mcp"]:
            kind: Kind | None = "mcp"
        else:
            kind = await self._echoink.ask(Picker(_("New"), items))
        if kind == "mcp":
            made = await servers.edit(self._echoink)
        else:
            made = await prompts.create(self._echoink, kind) if kind else None
        if made:
            await self.reload(made.ref)


def _description(resource: Resource) -> str:
    return _(resource.description) if resource.kind == "bundle" else resource.description


def _row(entry: Entry) -> Row[Entry]:
    resource = entry.resource
    line = Content.assemble(
        " ",
        *(servers.lamp(s in entry.scopes) if s in entry.switchable else "  " for s in SCOPES),
        " ",
        cell(_(KINDS[resource.kind]), _KIND, "$text-primary"),
        cell(resource.name, _NAME),
        cell(
            _("vault") if resource.origin == VAULT else resource.origin,
            _ORIGIN,
            "$foreground-muted",
        ),
        (f"{_(entry.obstacle)}  " if entry.obstacle else "", "$text-warning"),
        (one_line(_description(resource)[:300]), "$foreground-muted"),
    )
    return Row(resource.ref, entry, line)
