"""Asks for the new value of a setting, in the way that suits its shape."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from echoink_tui.i18n import _
from echoink_tui.store.setting_fields import SettingField
from echoink_tui.store.settings import Section
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.shell.dialog import AskLine, AskText
from echoink_tui.tui.shell.palette import pick_theme
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.retrying import until_accepted

_PARAGRAPHS = {"chat.system_prompt"}


async def ask_for_value(app: EchoInkApp, field: SettingField, section: Section) -> Any:
    """None if the user thinks better of it."""
    current = getattr(section, field.name)
    if special := _SPECIAL.get(field.id):
        return await special(app, current)
    if field.shape == "switch":
        return not current
    if field.shape == "choice":
        return await _pick(app, field.id, field.choices, current)

    async def parse(text: str) -> Any:
        return field.from_text(text, section)

    is_long = field.shape != "line" or field.id in _PARAGRAPHS or "\n" in str(current)
    dialog = partial(AskText if is_long else AskLine, field.id, hint=_hint(field))
    return await until_accepted(app.ask, dialog, field.as_text(current), parse)


def _hint(field: SettingField) -> str:
    lines = [_(field.help)]
    if field.parts:
        lines.append(
            _("Write YAML. An entry may hold: {names}.").format(names=", ".join(field.parts))
        )
    elif field.shape == "table":
        lines.append(_("Write lines of the form name: value."))
    elif field.shape == "list":
        lines.append(_("Write one on each line."))
    return "\n".join(lines)


async def _pick(app: EchoInkApp, heading: str, values: Sequence[str], current: str) -> str | None:
    items = [Item(value, value or _("none"), is_current=value == current) for value in values]
    return await app.ask(Picker(heading, items))


async def _agent(app: EchoInkApp, current: str) -> str | None:
    return await _pick(app, "chat.agent", ["", *app.workspace.catalog.names()], current)


async def _keys(app: EchoInkApp, current: dict[str, str]) -> dict[str, str] | None:
    items = [
        Item(a, f"{_(a.group)}: {_(a.title)}", a.id, current.get(a.id, a.keys))
        for a in app.registry.actions.values()
    ]
    if not (action := await app.ask(Picker(_("Change the keys of"), items))):
        return None
    hint = _("Keys separated by commas, such as ctrl+b,f5. Leave it empty for no key.")
    keys = await app.ask(AskLine(_(action.title), current.get(action.id, action.keys), hint))
    if keys is None:
        return None
    others = {name: own for name, own in current.items() if name != action.id}
    return others if keys.strip() == action.keys else others | {action.id: keys.strip()}


_SPECIAL: dict[str, Callable[[EchoInkApp, Any], Awaitable[Any]]] = {
    "chat.agent": _agent,
    "look.theme": lambda app, _current: pick_theme(app),
    "look.keys": _keys,
}
