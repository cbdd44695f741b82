"""Reads a reminder from what was typed, and says it back in words."""

from dataclasses import fields, replace
from datetime import datetime, timedelta

from echoink_tui.diary.calls import Call
from echoink_tui.diary.diary import new_id
from echoink_tui.diary.errors import DiaryError
from echoink_tui.diary.reminders import WEEKDAYS, Reminder
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.recurrence import WEEKDAY_NAMES, Recurrence, parse_when
from echoink_tui.i18n import _, ngettext
from echoink_tui.plaintext import one_line

_MAX_MINUTES = 7 * 24 * 60


def revised_reminder(old: Reminder | None, call: Call, now: datetime) -> Reminder:
    """`old`, or a new reminder, with the arguments that the call gives."""
    guessed = "interval" if call.minutes else "weekly" if call.days else "daily"
    given = {part.name: getattr(call, part.name, None) for part in fields(Reminder)}
    given |= {"id": None, "since": None, "repeat": call.repeat or (None if old else guessed)}
    new = old or Reminder(new_id(), "daily", now.timestamp())
    new = replace(new, **{name: value for name, value in given.items() if value is not None})
    new = replace(new, prompt=one_line(new.prompt))
    if new.repeat == "interval":
        if not 1 <= new.minutes <= _MAX_MINUTES:
            raise DiaryError(
                _("An interval is from 1 to {limit:,} minutes.").format(limit=_MAX_MINUTES),
                _("Give the number of minutes."),
            )
        return replace(new, at="", days=())
    try:
        day, at = parse_when(new.at)
    except EchoInkError as error:
        raise DiaryError(error.cause, error.next_step) from None
    if new.repeat == "once" or (day and not old and not call.repeat):
        slot = datetime.combine(day, at) if day else Recurrence(at).following(now)
        if call.at and slot + timedelta(minutes=1) <= now.replace(tzinfo=None):
            raise DiaryError(_("That time has passed."), _("Choose a later one."))
        return replace(new, repeat="once", at=f"{slot:%Y-%m-%d %H:%M}", days=(), minutes=0)
    days = tuple(day for day in WEEKDAYS if day in new.days and new.repeat == "weekly")
    if new.repeat == "weekly" and not days:
        raise DiaryError(_("A weekly reminder needs its days."), _("Choose at least one."))
    return replace(new, at=f"{at:%H:%M}", days=days, minutes=0)


def describe_reminder(reminder: Reminder) -> str:
    if reminder.repeat == "interval":
        text = ngettext("Every {count} minute", "Every {count} minutes", reminder.minutes)
        return text.format(count=reminder.minutes)
    if reminder.repeat == "weekly":
        days = ", ".join(_(WEEKDAY_NAMES[WEEKDAYS.index(day)]) for day in reminder.days)
        return _("{days} at {time}").format(days=days, time=reminder.at)
    text = _("Daily at {time}") if reminder.repeat == "daily" else _("Once, {time}")
    return text.format(time=reminder.at)
