"""Every setting in one list, filtered as the user types. A change is written at once."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from echoink_tui.i18n import _
from echoink_tui.store.setting_fields import SettingField, fields_of
from echoink_tui.store.settings import Settings, SettingsError
from echoink_tui.tui.access import Subscriptions, app_of
from echoink_tui.tui.settings.editing import ask_for_value
from echoink_tui.tui.shell.matching import matcher
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.segments import PieceLine, choice_pieces, key_piece
from echoink_tui.tui.shell.strip import short_path


class SettingsScreen(Picker[SettingField]):
    DEFAULT_CSS = "SettingsScreen .about { height: 3; margin-top: 1; color: $text-muted; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab,shift+tab", "switch_scope"),
        Binding("ctrl+r", "reset"),
    ]
    FILLS_THE_SCREEN = True

    def __init__(self, query: str = "") -> None:
        super().__init__(_("Settings"), placeholder=_("Search the settings"))
        self.query_box.value = query
        self._for_vault = False
        self._scopes = PieceLine()
        self._about = Static(classes="about")
        self._all: list[Item[SettingField]] = []
        self._problem = ""
        self._subscriptions = Subscriptions()

    def body(self) -> Iterable[Widget]:
        yield self._scopes
        yield from super().body()
        yield self._about
        yield PieceLine(
            key_piece("⏎", _("change"), self.choose),
            key_piece("^R", _("reset"), self.action_reset),
            key_piece("tab", _("where it applies"), self.action_switch_scope),
            key_piece("esc", _("close"), self.action_cancel),
        )

    async def on_mount(self) -> None:
        app = app_of(self)
        self.frame.border_subtitle = Content(short_path(app.workspace.settings.path))
        changed = app.workspace.settings_changed
        self._subscriptions.append(changed.listen(lambda: self.call_later(self._read_again)))

    def on_unmount(self) -> None:
        self._subscriptions.end()

    async def matching(self, query: str) -> Sequence[Item[SettingField]]:
        workspace = app_of(self).workspace
        labels = [_("All vaults"), _("Only this vault")]
        self._scopes.show(choice_pieces(labels, self._for_vault, self._set_scope))
        try:
            self._all = self._all or await workspace.background.call(self._items_on_disk)
            self._problem = ""
        except SettingsError as error:
            self._problem = str(error)
        matches = matcher(query)
        found = [item for item in self._all if matches(_searched(item.value))]
        return sorted(found, key=lambda item: not matches(item.label))

    def show_highlighted(self, item: Item[SettingField] | None) -> None:
        text = Content.styled(self._problem, "$text-error")
        if item:
            field = item.value
            text = Content.assemble((f"{_(field.section.title)}  ", "$text-accent"), _(field.help))
        self._about.update(text, layout=False)

    def choose(self) -> None:
        if item := self.highlighted:
            app_of(self).keys.attempt_first(self._change, item.value)

    def action_reset(self) -> None:
        if item := self.highlighted:
            app_of(self).attempt(self._write, item.value, None)

    async def action_switch_scope(self) -> None:
        await self._set_scope(not self._for_vault)

    async def _set_scope(self, for_vault: int) -> None:
        self._for_vault = bool(for_vault)
        await self._read_again()

    async def _read_again(self) -> None:
        self._all = []
        await self.search()

    def _in_scope(self) -> Settings:
        return Settings(app_of(self).workspace.root if self._for_vault else None)

    def _items_on_disk(self) -> list[Item[SettingField]]:
        workspace, shown = app_of(self).workspace, self._in_scope()
        items = []
        for field in fields_of(workspace.sections):
            value = getattr(shown.get(field.section), field.name)
            mark = "" if value == field.default else _("changed")
            if workspace.settings.is_overridden(field.section, field.name):
                mark = _("this vault's own") if self._for_vault else _("this vault differs")
            items.append(Item(field, field.id, field.summary(value) or "–", mark))
        return items

    async def _change(self, field: SettingField) -> None:
        app = app_of(self)
        section = await app.workspace.background.call(self._in_scope().get, field.section)
        if (value := await ask_for_value(app, field, section)) is not None:
            await self._write(field, value)

    async def _write(self, field: SettingField, value: Any) -> None:
        await app_of(self).workspace.update_settings(
            field.section, for_vault=self._for_vault, **{field.name: value}
        )


def _searched(field: SettingField) -> str:
    words = [field.id, _(field.section.title), _(field.help), *field.parts]
    return " ".join([*words, *map(_, field.parts.values())])
