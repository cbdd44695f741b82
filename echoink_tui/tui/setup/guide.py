"""Shows what each agent has and lacks. Its result is the agent to start with."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from echoink_tui.backends.catalog import AgentCatalog
from echoink_tui.backends.doctor import Checkup, check_agents
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line, plain
from echoink_tui.tui.access import app_of
from echoink_tui.tui.chat.status import agent_title
from echoink_tui.tui.shell.dialog import Dialog
from echoink_tui.tui.shell.segments import PieceLine, key_piece
from echoink_tui.tui.styles import stylesheet


class SetupGuide(Dialog[str]):
    DEFAULT_CSS = stylesheet(__file__)
    AUTO_FOCUS = "OptionList"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("r", "check"), Binding("c", "copy")]

    def __init__(self, catalog: AgentCatalog) -> None:
        super().__init__(_("Choose an agent"))
        self._catalog = catalog
        self._names = catalog.names()
        self._checkups: dict[str, Checkup] = {}
        self._list = OptionList(*(Option(self._row(name), id=name) for name in self._names))
        self._details = Static()
        self._suggested = 0
        self._starts_when_checked = False

    def body(self) -> Iterable[Widget]:
        words = _(
            "EchoInk uses the agents on this machine. It installs nothing and sends no prompt."
        )
        yield Static(Content(words), classes="intro")
        yield Horizontal(self._list, VerticalScroll(self._details))
        yield PieceLine(
            key_piece("⏎", _("start"), self.on_option_list_option_selected),
            key_piece("c", _("copy command"), self.action_copy),
            key_piece("r", _("check again"), self.action_check),
            key_piece("esc", _("later"), self.action_cancel),
        )

    def on_mount(self) -> None:
        self._list.highlighted = 0
        self.action_check()

    def action_check(self) -> None:
        self._checkups.clear()
        self._show()
        self.run_worker(check_agents(self._catalog, self._names, self._report), exclusive=True)

    def action_copy(self) -> None:
        if (checkup := self._current) and checkup.command:
            self.app.copy_to_clipboard(checkup.command)
            app_of(self).tell(_("Copied. Run it in another terminal, then check again."))

    def on_option_list_option_highlighted(self) -> None:
        self._starts_when_checked = False
        self._details.update(_details(self._current))

    def on_option_list_option_selected(self) -> None:
        checkup = self._current
        if checkup is None:
            self._starts_when_checked = True
            self._details.update(Content(_("It starts as soon as it has been checked…")))
        elif checkup.ready:
            self.finish(checkup.name)
        else:
            app_of(self).tell(_("{agent} is not ready yet.").format(agent=checkup.title))

    @property
    def _current(self) -> Checkup | None:
        return self._checkups.get(self._names[self._list.highlighted or 0])

    def _report(self, checkup: Checkup) -> None:
        self._checkups[checkup.name] = checkup
        was_chosen = self._starts_when_checked
        # Once all is known, and unless the user has moved, go to the first agent that works.
        has_moved = was_chosen or self._list.highlighted != self._suggested
        if len(self._checkups) == len(self._names) and not has_moved:
            ready = (place for place, name in enumerate(self._names) if self._checkups[name].ready)
            self._list.highlighted = self._suggested = next(ready, 0)
        self._show()
        if was_chosen:
            self.on_option_list_option_selected()

    def _show(self) -> None:
        for name in self._names:
            self._list.replace_option_prompt(name, self._row(name))
        self.on_option_list_option_highlighted()

    def _row(self, name: str) -> Content:
        checkup = self._checkups.get(name)
        if checkup is None:
            return Content.styled(f" … {agent_title(self._catalog, name)}", "$text-muted")
        if checkup.ready:
            return Content.assemble((" ✓ ", "$text-success"), one_line(checkup.title))
        style = "$text-warning" if checkup.program else "$text-muted"
        return Content.styled(
            f" {'!' if checkup.program else '✗'} {one_line(checkup.title)}", style
        )


def _details(checkup: Checkup | None) -> Content:
    if checkup is None:
        return Content.styled(_("Checking…"), "$text-muted")
    parts = [Content.styled(_("Ready"), "bold $text-success")]
    if checkup.problem:
        parts = [Content.styled(plain(checkup.problem), "bold $text-warning")]
        if checkup.command:
            parts.append(Content.assemble(("$ ", "$text-muted"), (checkup.command, "$text-accent")))
        else:
            parts.append(Content(plain(checkup.fix or "")))
    facts = checkup.facts() + [(_("Docs"), checkup.docs)] * bool(checkup.docs)
    lines = (Content.assemble((f"{name}: ", "$text-muted"), one_line(text)) for name, text in facts)
    return Content("\n\n").join([*parts, Content("\n").join(lines)])
