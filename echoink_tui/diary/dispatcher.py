"""Carries out a `Call`, for the screen, the command line, MCP and the API alike.

No call unlocks the diary, and none destroys text: a change keeps a revision, and a
deletion goes to the trash.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any, assert_never

from echoink_tui.diary.calls import PAGE, Call, Reply, Status
from echoink_tui.diary.diary import Diary, new_id
from echoink_tui.diary.entry import Entry
from echoink_tui.diary.errors import MAX_CHARACTERS, DiaryError, NotFound, TooLong
from echoink_tui.diary.moods import mood_named, searchable
from echoink_tui.diary.reminder_rules import revised_reminder
from echoink_tui.diary.reminders import Reminder, Reminders
from echoink_tui.diary.statistics import count
from echoink_tui.diary.templates import find_template, guidance, load_templates
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.recurrence import local_now
from echoink_tui.i18n import _
from echoink_tui.plaintext import folded, one_line, plain


class Dispatcher:
    def __init__(self, diary: Diary, clock: Callable[[], datetime] = local_now) -> None:
        self.diary = diary
        self.clock = clock
        self.reminders = Reminders(diary.home)

    def run(self, call: Call, *, continues: datetime | None = None) -> Reply:
        """Blocks. An editor passes the time of its own last save as `continues`, so that one
        sitting makes one revision."""
        diary = self.diary
        match call.action:
            case "status":
                today = self.clock().date().isoformat()
                return Reply(Status(diary.state(), diary.is_encrypted, today, guidance()))
            case "templates":
                found = load_templates(diary.home, call.language)
                chosen = [find_template(found, call.template)] if call.template else found
                return Reply(templates=tuple(chosen))
            case "write":
                return Reply(entries=(self._write(call),))
            case "read":
                return Reply(entries=(diary.get(_needed_id(call)),))
            case "list" | "search":
                return self._list(call)
            case "update" | "delete":
                change = Call("update", trashed=True) if call.action == "delete" else call
                entry = diary.change(_needed_id(call), lambda e: self._edit(e, change, continues))
                return Reply(entries=(entry,))
            case "statistics":
                return Reply(
                    statistics=count(_matching(diary.entries(), call), self.clock().date())
                )
            case "reminders" | "set_reminder" | "delete_reminder":
                return self._remind(call)
            case _:
                assert_never(call.action)

    def unlock(self, passphrase: str) -> None:
        self.diary.unlock(passphrase)
        self.reminders.reseal(self.diary.keyring())  # in case it was encrypted on another device

    def set_passphrase(self, current: str, new: str) -> None:
        self.diary.set_passphrase(current, new)
        self.reminders.reseal(self.diary.keyring())

    def due_reminders(self) -> list[Reminder]:
        if not self.reminders.all(None):
            return []
        try:
            keyring = self.diary.keyring()
        except EchoInkError:
            keyring = None
        return self.reminders.take_due(keyring, self.clock())

    def _write(self, call: Call) -> Entry:
        self.diary.keyring()
        now = self.clock()
        if call.day and not date(1900, 1, 1) <= call.day <= now.date() + timedelta(days=1):
            raise DiaryError(
                _("An entry cannot be dated {day}.").format(day=call.day),
                _("Give today or an earlier day."),
            )
        created = datetime.combine(call.day, now.timetz()) if call.day else now
        entry = Entry(new_id(), created, now)
        if call.template:
            template = find_template(load_templates(self.diary.home), call.template)
            entry = replace(entry, template=template.name, mood=template.mood)
        entry = _with_arguments(entry, call)
        if not (entry.text.strip() or entry.title or entry.mood):
            raise DiaryError(_("The entry is empty."), _("Give it some text, a title or a mood."))
        self.diary.add(entry)
        return entry

    def _edit(self, old: Entry, call: Call, continues: datetime | None) -> Entry:
        new = old
        if call.revision is not None:
            if not 1 <= call.revision <= len(old.revisions):
                raise NotFound(_("The entry has no such revision."), _("Read it to see them."))
            past = old.revisions[call.revision - 1]
            new = replace(old, title=past.title, mood=past.mood, tags=past.tags, text=past.text)
        new = _with_arguments(new, call)
        if new.as_revision() == old.as_revision():
            return new
        kept = () if continues == old.updated else (old.as_revision(),)
        return replace(new, updated=self.clock(), revisions=(*old.revisions, *kept))

    def _list(self, call: Call) -> Reply:
        found = _matching(self.diary.entries(), call)
        found.sort(key=lambda entry: not entry.pinned)
        start = max(call.offset or 0, 0)
        page = found[start : start + (PAGE if call.limit is None else max(call.limit, 0))]
        return Reply(entries=tuple(page), total=len(found), damaged=tuple(self.diary.damaged()))

    def _remind(self, call: Call) -> Reply:
        keyring, now = self.diary.keyring(), self.clock()
        if call.action == "set_reminder":
            old = self.reminders.get(call.id, keyring) if call.id else None
            self.reminders.save(revised_reminder(old, call, now), keyring, now)
        elif call.action == "delete_reminder":
            self.reminders.remove(self.reminders.get(_needed_id(call), keyring).id)
        return Reply(reminders=tuple(self.reminders.all(keyring)))


def _needed_id(call: Call) -> str:
    if not call.id:
        raise DiaryError(
            _("{action} needs an id.").format(action=call.action), _("A listing gives the ids.")
        )
    return call.id


def _with_arguments(entry: Entry, call: Call) -> Entry:
    text = entry.text if call.text is None else _clean(call.text)
    if call.append:
        text = f"{text.rstrip()}\n\n{_clean(call.append)}".lstrip("\n")
    if len(text) > MAX_CHARACTERS:
        raise TooLong
    changes: dict[str, Any] = {
        "title": call.title and one_line(call.title),
        "mood": call.mood and mood_named(plain(call.mood)),
        "tags": call.tags and _tags(call.tags),
        "pinned": call.pinned,
        "trashed": call.trashed,
    }
    return replace(entry, text=text, **{k: v for k, v in changes.items() if v is not None})


def _clean(text: str) -> str:
    return plain(re.sub(r"\r\n?", "\n", text))


def _tags(typed: Iterable[str]) -> tuple[str, ...]:
    """Without repeats. Commas, spaces and `#` all separate tags."""
    tags: dict[str, str] = {}
    for tag in re.findall(r"[^\s,，、#]+", plain(" ".join(typed))):
        tags.setdefault(folded(tag), tag)
    return tuple(tags.values())


def _matching(entries: Sequence[Entry], call: Call) -> list[Entry]:
    found = [entry for entry in entries if entry.trashed == bool(call.trashed)]
    if call.since or call.until:
        since, until = call.since or date.min, call.until or date.max
        found = [entry for entry in found if since <= entry.day <= until]
    if mood := mood_named(call.mood or ""):
        found = [entry for entry in found if entry.mood == mood]
    if template := folded(call.template or ""):
        found = [entry for entry in found if entry.template == template]
    if call.pinned is not None:
        found = [entry for entry in found if entry.pinned == call.pinned]
    for tag in map(searchable, _tags(call.tags or ())):
        spellings = {t for t in {t for e in found for t in e.tags} if searchable(t) == tag}
        found = [entry for entry in found if not spellings.isdisjoint(entry.tags)]
    for word in searchable(call.query or "").split():
        found = [entry for entry in found if word in entry.words]
    return found
