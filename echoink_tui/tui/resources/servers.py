"""The dialogs for MCP servers: their settings, their tools and the log of calls."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import datetime
from functools import partial
from typing import ClassVar, TypeVar

from anyio.to_thread import run_sync
from rich.cells import cell_len
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static, TextArea

from echoink_tui.i18n import N_, _, ngettext
from echoink_tui.plaintext import one_line, plain
from echoink_tui.protocol.json_object import Json
from echoink_tui.resources.call_log import CallLog
from echoink_tui.resources.connection import verify
from echoink_tui.resources.launch import Launch, typed_launch
from echoink_tui.resources.resource import Resource
from echoink_tui.resources.servers import Server, Servers
from echoink_tui.resources.survey import NOT_VERIFIED, Entry
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.shell.browser import Verb
from echoink_tui.tui.shell.dialog import Confirm, Dialog, ShowText
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.retrying import until_accepted
from echoink_tui.tui.shell.segments import Piece, PieceLine, key_piece
from echoink_tui.tui.styles import stylesheet

T = TypeVar("T")

_WIDEST_NAME = 28
_OUTCOMES = {
    "approved": N_("approved"),
    "denied": N_("denied"),
    "completed": N_("completed"),
    "failed": N_("failed"),
}


@dataclass(frozen=True)
class _Typed:
    name: str
    target: str
    transport: str
    folder: str
    pairs: str


class SaveDialog(Dialog[T]):
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s", "save", priority=True)]

    def key_line(self, *others: Piece) -> PieceLine:
        save = key_piece("^S", _("save"), partial(self.run_action, "save"))
        return PieceLine(*others, save, key_piece("esc", _("cancel"), self.action_cancel))


class ServerForm(SaveDialog[_Typed]):
    def __init__(self, typed: _Typed, *, new: bool) -> None:
        super().__init__(_("MCP server"))
        name, target, transport, folder, pairs = astuple(typed)
        self._inputs = {
            _("Name"): Input(one_line(name), disabled=not new),
            _("Command or URL"): Input(plain(target), select_on_focus=False),
            _("Transport"): Input(one_line(transport), _("stdio, http or sse; empty to detect")),
            _("Folder"): Input(one_line(folder), _("the vault")),
        }
        self._pairs = TextArea(plain(pairs), highlight_cursor_line=False, placeholder="NAME=value")

    def body(self) -> Iterable[Widget]:
        for label, box in self._inputs.items():
            yield Horizontal(Static(Content(label)), box, classes="field")
        yield Static(Content(_("Variables or headers. Their values stay on this device.")))
        yield self._pairs
        yield self.key_line(key_piece("tab", _("next field")))

    def action_save(self) -> None:
        name, target, transport, folder = (box.value.strip() for box in self._inputs.values())
        self.finish(_Typed(name, target, transport.lower(), folder, self._pairs.text))

    def on_input_submitted(self) -> None:
        self.action_save()


class ToolSwitches(SaveDialog[set[str]]):
    """Gives the names of the tools that are off."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("space", "flip")]

    def __init__(self, server: Server, tools: list[Json]) -> None:
        super().__init__(_("Tools of {name}").format(name=server.name))
        self._tools = tools
        self._off = set(server.tools_off)
        self._name_width = min(max(cell_len(tool["name"]) for tool in tools), _WIDEST_NAME)
        self._list = OptionList(*map(self._line, tools))

    def body(self) -> Iterable[Widget]:
        yield self._list
        yield self.key_line(key_piece("space", _("on or off"), self.action_flip))

    def action_flip(self) -> None:
        if (index := self._list.highlighted) is not None:
            self._off ^= {self._tools[index]["name"]}
            self._list.replace_option_prompt_at_index(index, self._line(self._tools[index]))

    def on_option_list_option_selected(self) -> None:
        self.action_flip()

    def action_save(self) -> None:
        self.finish(self._off)

    def _line(self, tool: Json) -> Content:
        gap = " " * max(self._name_width - cell_len(tool["name"]), 0)
        about = (f"{gap}  {one_line(tool['description'][:200])}", "$foreground-muted")
        return Content.assemble(
            " ", lamp(tool["name"] not in self._off), one_line(tool["name"]), about
        )


def lamp(is_on: bool) -> tuple[str, str]:
    return ("● ", "$text-success") if is_on else ("○ ", "$foreground-muted")


def verbs(app: EchoInkApp, entry: Entry) -> list[Verb]:
    server = entry.server
    if server is None:
        add = partial(edit, app, entry.resource.name, entry.found, new=True)
        return [Verb("enter", _("add to this vault"), add)]
    found = []
    if entry.obstacle in ("", NOT_VERIFIED):
        found.append(Verb("v", _("verify"), partial(_verify, app, server)))
        if entry.tools:
            found.append(Verb("t", _("tools"), partial(_switch_tools, app, server, entry.tools)))
        found.append(Verb("p", _("policy"), partial(_choose_policy, app, server)))
    return [
        *found,
        Verb("e", _("edit"), partial(edit, app, server.name, server.launch, new=False)),
        Verb("d", _("remove"), partial(_remove, app, server)),
        Verb("c", _("calls"), partial(_show_calls, app, server)),
    ]


def tool_summary(entry: Entry) -> str:
    if not (entry.server and entry.tools):
        return ""
    off = _("{name} (off)")
    names = (tool["name"] for tool in entry.tools)
    shown = (off.format(name=name) if name in entry.server.tools_off else name for name in names)
    return _("Tools: {names}").format(names=", ".join(shown))


async def edit(
    app: EchoInkApp, name: str = "", launch: Launch | None = None, *, new: bool = True
) -> Resource | None:
    servers, launch = Servers(app.workspace.home), launch or Launch("")
    pairs = "\n".join(f"{key}={value}" for key, value in {**launch.env, **launch.headers}.items())

    async def save(typed: _Typed) -> Server:
        wanted = typed_launch(typed.target, typed.transport, typed.pairs, typed.folder)
        return await run_sync(lambda: servers.save(typed.name, wanted, new=new))

    transport = "" if launch.transport == "stdio" else launch.transport
    typed = _Typed(name, launch.target, transport, launch.cwd, pairs)
    server = await until_accepted(app.ask, partial(ServerForm, new=new), typed, save)
    return server.resource if server else None


async def _verify(app: EchoInkApp, server: Server) -> None:
    app.tell(_("Starting the MCP server {name}").format(name=server.name))
    count = len(await verify(Servers(app.workspace.home), server))
    text = ngettext(
        "{name} works and has {count} tool.", "{name} works and has {count} tools.", count
    )
    app.tell(text.format(name=server.name, count=count))


async def _switch_tools(app: EchoInkApp, server: Server, tools: list[Json]) -> None:
    if (off := await app.ask(ToolSwitches(server, tools))) is not None:
        servers = Servers(app.workspace.home)
        await run_sync(lambda: servers.set_policy(server.name, disabledTools=sorted(off) or None))


async def _choose_policy(app: EchoInkApp, server: Server) -> None:
    choices = {
        "ask": (_("Ask"), _("as the permission level says")),
        "never": (_("Allow"), _("without asking; in a read-only turn, only tools that read")),
        "deny": (_("Deny"), _("every call")),
    }
    items = [Item(v, *words, is_current=v == server.approval) for v, words in choices.items()]
    if approval := await app.ask(Picker(_("Calls to {name}").format(name=server.name), items)):
        await run_sync(
            lambda: Servers(app.workspace.home).set_policy(server.name, approval=approval)
        )


async def _remove(app: EchoInkApp, server: Server) -> None:
    heading = _("Remove {name}?").format(name=server.name)
    message = _("Its settings and secrets are removed. No agent's own configuration changes.")
    if await app.ask(Confirm(heading, message, _("remove"), danger=True)):
        await run_sync(Servers(app.workspace.home).remove, server.name)


async def _show_calls(app: EchoInkApp, server: Server) -> None:
    lines = [
        f"{datetime.fromtimestamp(call.at):%F %T}  {_(_OUTCOMES[call.outcome]):10} {call.tool}"
        for call in await run_sync(CallLog(app.workspace.home).latest)
        if call.server == server.name
    ]
    heading = _("Calls to {name}").format(name=server.name)
    await app.ask(ShowText(heading, "\n".join(lines) or _("No agent has called it yet.")))
