"""Listing and setting reminders."""

from dataclasses import replace

from echoink_tui.diary.calls import Call
from echoink_tui.diary.errors import DiaryError, Locked
from echoink_tui.diary.reminder_rules import describe_reminder
from echoink_tui.diary.reminders import WEEKDAYS, Reminder, Repeat
from echoink_tui.harness.recurrence import WEEKDAY_NAMES
from echoink_tui.i18n import N_, _
from echoink_tui.tui.diary.desk import Desk
from echoink_tui.tui.diary.partner import accepts_provider
from echoink_tui.tui.shell.dialog import AskLine
from echoink_tui.tui.shell.picker import Item, Picker

_REPEATS: dict[Repeat, str] = {
    "daily": N_("Daily"),
    "weekly": N_("Weekly, on chosen days"),
    "interval": N_("Every so many minutes"),
    "once": N_("Once"),
}
_NEW = Reminder("", "daily", 0, "21:00")


async def manage_reminders(desk: Desk) -> None:
    while True:
        reminders = (await desk.service.run(Call("reminders"))).reminders or ()
        items = [
            Item(r, describe_reminder(r), r.prompt, "" if r.enabled else _("paused"))
            for r in reminders
        ]
        chosen = await desk.ask(Picker(_("Reminders"), [*items, Item(_NEW, _("+ New reminder"))]))
        if chosen is None or not await _edit(desk, chosen):
            return


async def _edit(desk: Desk, reminder: Reminder) -> bool:
    """False if the user closed the form."""
    while field := await desk.ask(Picker(_("Reminder"), _form(reminder))):
        if field not in ("set_reminder", "delete_reminder"):
            reminder = await _changed(desk, reminder, field)
            continue
        parts = {name: value for name, value in vars(reminder).items() if name != "since"}
        try:
            await desk.service.run(
                Call("set_reminder" if field == "set_reminder" else "delete_reminder", **parts)
            )
            return True
        except Locked:
            return False
        except DiaryError as error:
            desk.app.report(error)
    return False


def _form(reminder: Reminder) -> list[Item[str]]:
    def switch(field: str, label: str, is_on: bool) -> Item[str]:
        return Item(field, label, aside=_("yes") if is_on else _("no"))

    items = [
        Item("set_reminder", _("Save")),
        Item("repeat", _("Repeat"), aside=_(_REPEATS[reminder.repeat])),
    ]
    if reminder.repeat == "interval":
        items.append(Item("minutes", _("Minutes"), aside=str(reminder.minutes)))
    else:
        items.append(Item("at", _("Time"), aside=reminder.at))
    if reminder.repeat == "weekly":
        days = zip(WEEKDAYS, WEEKDAY_NAMES, strict=True)
        items += [switch(day, f"  {_(name)}", day in reminder.days) for day, name in days]
    items += [
        Item("prompt", _("Writing prompt"), reminder.prompt),
        switch("wake_agent", _("Wake the agent"), reminder.wake_agent),
        switch("enabled", _("Active"), reminder.enabled),
    ]
    return [*items, Item("delete_reminder", _("Delete"))] if reminder.id else items


async def _changed(desk: Desk, reminder: Reminder, field: str) -> Reminder:
    match field:
        case "repeat":
            items = [
                Item(k, _(label), is_current=k == reminder.repeat) for k, label in _REPEATS.items()
            ]
            repeat = await desk.ask(Picker(_("Repeat"), items)) or reminder.repeat
            return replace(
                reminder, repeat=repeat, at=reminder.at or _NEW.at, minutes=reminder.minutes or 60
            )
        case "at":
            hint = _("Like 21:30. A reminder that rings once also takes 2027-03-14 21:30.")
            return replace(
                reminder, at=await desk.ask(AskLine(_("Time"), reminder.at, hint)) or reminder.at
            )
        case "minutes":
            typed = (await desk.ask(AskLine(_("Minutes"), str(reminder.minutes))) or "").strip()
            return replace(reminder, minutes=int(typed)) if typed.isdecimal() else reminder
        case "prompt":
            prompt = await desk.ask(AskLine(_("Writing prompt"), reminder.prompt))
            return reminder if prompt is None else replace(reminder, prompt=prompt)
        case "wake_agent":
            agent = desk.service.partner().setup.agent
            return replace(
                reminder, wake_agent=not reminder.wake_agent and await accepts_provider(desk, agent)
            )
        case "enabled":
            return replace(reminder, enabled=not reminder.enabled)
    days = tuple(day for day in WEEKDAYS if (day in reminder.days) != (day == field))
    return replace(reminder, days=days)
