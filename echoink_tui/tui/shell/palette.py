"""The command palette and Help, both made from the registry and the focused widget's keys."""

from collections.abc import Callable, Iterable
from functools import partial
from inspect import cleandoc
from itertools import groupby

from textual.binding import Binding
from textual.content import Content
from textual.widgets import TextArea

from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.chat.suggestions import commands
from echoink_tui.tui.registry import Action, Done
from echoink_tui.tui.shell.browser import Browser
from echoink_tui.tui.shell.dialog import ShowText
from echoink_tui.tui.shell.picker import Item, Picker

Entry = Item[Callable[[], Done]]

_EDITING = {binding.action for binding in Binding.make_bindings(TextArea.BINDINGS)}


async def show_palette(app: EchoInkApp) -> None:
    general = [
        Item[Callable[[], Done]](
            partial(action.run, app),
            f"{_(action.group)}: {_(action.title)}",
            aside=app.keys.label_for(action.id),
            keywords=f"{action.group} {action.title}",  # the manual's words, in any language
        )
        for action in _by_group(app.keys.available())
        if action.in_palette
    ]
    here = [Item(e.value, f"{_('Here')}: {e.label}", aside=e.aside) for e in _local_entries(app)]
    if run := await app.ask(Picker(_("Commands"), [*here, *general])):
        app.attempt(run)


async def show_help(app: EchoInkApp) -> None:
    lines: list[Content] = []
    owners = app.focused.ancestors_with_self if app.focused else []
    if about := next(filter(None, (node.HELP for node in owners)), None):
        lines += [Content(cleandoc(_(about))), Content()]
    if local := _local_entries(app):
        lines += [_heading(_("Here")), *(_line(e.aside, e.label) for e in local), Content()]
    actions = _by_group(filter(app.keys.of, app.registry.actions.values()))
    for group, members in groupby(actions, lambda action: _(action.group)):
        lines.append(_heading(group))
        for action in members:
            keys = " ".join(map(app.keys.label, app.keys.of(action)))
            lines.append(_line(keys, _(action.title)))
        lines.append(Content())
    others = _("{key} lists every action, also those without a key.")
    lines += [Content(others.format(key=app.keys.label_for("palette"))), Content()]
    if pane := app.chats.current:
        lines.append(_heading(_("Commands")))
        lines += (_line(item.label, one_line(item.detail)) for item in await commands(pane, ""))
    await app.ask(ShowText(_("Help"), Content("\n").join(lines).rstrip()))


class _ThemePicker(Picker[str]):
    def show_highlighted(self, item: Item[str] | None) -> None:
        if item and self.is_active:
            self.app.theme = item.value


async def pick_theme(app: EchoInkApp) -> str | None:
    """Each theme is shown while it is highlighted."""
    before = app.theme
    names = sorted(app.available_themes, key=lambda name: (not name.startswith("echoink"), name))
    items = [Item(name, name, is_current=name == before) for name in names]
    picked = await app.ask(_ThemePicker(_("Theme"), items))
    app.theme = picked or before
    return picked


def _local_entries(app: EchoInkApp) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for key, (node, binding, *_rest) in app.keys.of_focused().items():
        # Textual's own widgets bind dozens of cursor keys, which would bury ours.
        declared_by = (vars(kind).get("BINDINGS", ()) for kind in type(node).__mro__ if _ours(kind))
        ours = {b[1] if isinstance(b, tuple) else b.action for own in declared_by for b in own}
        if binding.description and binding.action in ours and binding.action not in _EDITING:
            run = partial(app.run_action, binding.action, node)
            title = _(binding.tooltip or binding.description)
            entries.setdefault(binding.action, Item(run, title, aside=app.keys.label(key)))
    owners = app.focused.ancestors_with_self if app.focused else []
    verbs = (
        Item[Callable[[], Done]](partial(node.do, verb), verb.label, aside=verb.key_label)
        for node in owners
        if isinstance(node, Browser)
        for verb in node.offered_verbs()
    )
    return [*verbs, *entries.values()]


def _by_group(actions: Iterable[Action]) -> list[Action]:
    """In the same order in every language."""
    return sorted(actions, key=lambda action: action.group)


def _ours(kind: type) -> bool:
    return kind.__module__.startswith("echoink_tui")


def _heading(text: str) -> Content:
    return Content.styled(text, "bold $text-accent")


def _line(keys: str, title: str) -> Content:
    padding = " " * max(18 - Content(keys).cell_length, 1)
    return Content.assemble((f"  {keys}{padding}", "$text-primary"), title)
