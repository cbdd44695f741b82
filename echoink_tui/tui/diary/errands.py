"""The short tasks of the Diary tab, each a few dialogs long."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

from echoink_tui.diary.calls import Call
from echoink_tui.diary.entry import Entry
from echoink_tui.diary.export import export_to
from echoink_tui.diary.moods import mood_label
from echoink_tui.diary.settings import DiarySettings
from echoink_tui.diary.templates import Template, save_template
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _, ngettext
from echoink_tui.tui.diary.desk import Desk, mood_sign
from echoink_tui.tui.shell.dialog import AskLine, AskText, Confirm, ShowText
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.retrying import until_accepted
from echoink_tui.tui.shell.waiting import Waiting, wait_in_view


async def new_entry(desk: Desk) -> None:
    if template := await desk.ask(Picker(_("How are you?"), await _template_items(desk))):
        await _sit_down(desk, template)


async def edit_template(desk: Desk) -> None:
    picker = Picker(
        _("Templates"),
        await _template_items(desk),
        typed=lambda name: Item(Template(name, name, "", ""), name, _("a new template")),
        placeholder=_("Type to filter, or type the name of a new one"),
    )
    if template := await desk.ask(picker):
        hint = _("Templates are kept in the vault, unencrypted.")
        if (text := await desk.ask(AskText(template.title, template.text, hint))) is not None:
            home = desk.service.diary.home
            await desk.service.in_order(
                partial(save_template, home, template.name, template.title, text)
            )
            desk.app.tell(_("The template is saved."))


async def export(desk: Desk) -> None:
    service = desk.service
    entries = (await service.run(replace(desk.filters, limit=sys.maxsize))).entries or ()
    hint = ngettext(
        "The listed entry goes into one Markdown file, unencrypted.",
        "The {count:,} listed entries go into one Markdown file, unencrypted.",
        len(entries),
    ).format(count=len(entries))
    suggested = f"~/diary-{service.dispatcher.clock().date()}.md"

    async def write(typed: str) -> object:
        return await service.in_order(partial(export_to, typed, entries, service.diary.home.root))

    dialog = partial(AskLine, _("Export"), hint=hint)
    if path := await until_accepted(desk.ask, dialog, suggested, write):
        desk.app.tell(_("Exported to {path}.").format(path=path))


async def change_passphrase(desk: Desk) -> None:
    current: str | None = ""
    if desk.service.diary.is_encrypted:
        current = await desk.ask(AskLine(_("Current passphrase"), secret=True))
    hint = _("If you forget it, the diary cannot be recovered.")
    if current is None or not (
        new := await desk.ask(AskLine(_("New passphrase"), "", hint, secret=True))
    ):
        return
    if (again := await desk.ask(AskLine(_("The same again"), secret=True))) is None:
        return
    if again != new:
        raise EchoInkError(_("The two passphrases differ."), _("Nothing was changed."))
    message = _("Every entry is encrypted anew, all or nothing.")
    waiting = Waiting(_("Encrypting the diary…"), message)
    await wait_in_view(desk.app, waiting, desk.service.set_passphrase(current, new))
    desk.app.tell(_("The diary is now encrypted under the new passphrase."))


async def outside_access(desk: Desk) -> None:
    is_on = desk.service.settings.outside_clients
    about = _(
        "While this is on and the diary is unlocked, programs on this machine that have the token "
        "can read and write it. They cannot unlock it.\n\n"
        "MCP server:  echoink diary mcp --vault FOLDER\n"
        "JSON API:    echoink diary api --vault FOLDER"
    )
    heading = _("Other programs have access") if is_on else _("Give other programs access?")
    if await desk.ask(Confirm(heading, about, _("switch off") if is_on else _("switch on"))):
        await desk.app.workspace.update_settings(
            DiarySettings, for_vault=True, outside_clients=not is_on
        )


async def list_damage(desk: Desk, paths: Sequence[str]) -> None:
    advice = _("These files are left as they are. Restore them from a backup or another device.")
    await desk.ask(ShowText(_("Damaged entries"), "\n".join([advice, "", *paths])))


async def _sit_down(desk: Desk, start: Entry | Template) -> None:
    await desk.service.end_sitting()
    desk.service.begin_sitting(start)
    desk.service.changed()


async def _pin(desk: Desk, entry: Entry) -> None:
    await desk.service.run(Call("update", id=entry.id, pinned=not entry.pinned))


async def _restore(desk: Desk, entry: Entry) -> None:
    await desk.service.run(Call("update", id=entry.id, trashed=False))


async def _delete(desk: Desk, entry: Entry) -> None:
    if not entry.trashed:
        await desk.service.run(Call("delete", id=entry.id))
        return desk.app.tell(_("Moved to the trash. Press b to look there."))
    message = _("“{title}” and its revisions cannot be brought back.").format(title=entry.heading)
    if await desk.ask(Confirm(_("Delete for good?"), message, _("delete"), danger=True)):
        await desk.service.erase(entry.id)
    return None


async def _revisions(desk: Desk, entry: Entry) -> None:
    if not entry.revisions:
        return desk.app.tell(_("This entry has no earlier versions."))
    items = [
        Item(number, f"{old.at:%Y-%m-%d %H:%M}", f"{old.title} {old.text[:100]}")
        for number, old in enumerate(entry.revisions, 1)
    ]
    while number := await desk.ask(Picker(_("Earlier versions"), items[::-1])):
        old = entry.revisions[number - 1]
        about = " · ".join(filter(None, [old.title, mood_label(old.mood), *old.tags]))
        shown = f"{about}\n\n{old.text}".strip()
        if await desk.ask(Confirm(items[number - 1].label, shown, _("go back to this version"))):
            await desk.service.run(Call("update", id=entry.id, revision=number))
            break
    return None


async def _template_items(desk: Desk) -> list[Item[Template]]:
    return [
        Item(
            t,
            f"{mood_sign(t.mood)[0]} {mood_label(t.mood) or t.title}",
            t.title if t.mood else t.name if t.own else "",
            _("yours") if t.own else "",
        )
        for t in (await desk.service.run(Call("templates"))).templates or ()
    ]


ON_AN_ENTRY: dict[str, Callable[[Desk, Entry], Awaitable[None]]] = {
    "edit": _sit_down,
    "pin": _pin,
    "restore": _restore,
    "delete": _delete,
    "revisions": _revisions,
}
