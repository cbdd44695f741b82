"""Reminders to write. They belong to this device, and their times are readable while the
diary is locked. Their prompts may be personal, so they are sealed like entries."""

import json
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from typing import Literal

from echoink_tui.diary.errors import NotFound
from echoink_tui.diary.keys import Keyring, is_sealed
from echoink_tui.diary.settings import REMINDERS_FILE
from echoink_tui.harness.recurrence import EVERY_DAY, Recurrence
from echoink_tui.i18n import _
from echoink_tui.protocol.codec import decode, encode
from echoink_tui.store.database import Database
from echoink_tui.store.home import VaultHome

Repeat = Literal["daily", "weekly", "interval", "once"]
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
LATEST = timedelta(minutes=10)

_FORMATS = [
    """
    CREATE TABLE reminders (
        id TEXT PRIMARY KEY, rule TEXT NOT NULL, prompt BLOB NOT NULL, last_slot TEXT NOT NULL
    )
    """
]


@dataclass(frozen=True)
class Reminder:
    id: str
    repeat: Repeat
    since: float
    """When it was set. An interval counts from here."""
    at: str = ""
    """`HH:MM`; for `once`, with the date before it."""
    days: tuple[Weekday, ...] = ()
    minutes: int = 0
    wake_agent: bool = False
    enabled: bool = True
    prompt: str = ""
    """Empty while the diary is locked."""

    def slots(self, now: datetime) -> tuple[datetime | None, datetime | None]:
        """The last time that has come and the next, on the wall clock."""
        wall = now.replace(tzinfo=None)
        if self.repeat == "once":
            slot = datetime.fromisoformat(self.at)
            return (slot, None) if slot <= wall else (None, slot)
        if self.repeat == "interval":
            rounds, past = divmod(now.timestamp() - self.since, 60 * self.minutes)
            slot = wall - timedelta(seconds=past)
            return slot if rounds else None, slot + timedelta(minutes=self.minutes)
        days = [*map(WEEKDAYS.index, self.days)] if self.repeat == "weekly" else EVERY_DAY
        recurrence = Recurrence(time.fromisoformat(self.at), days)
        return recurrence.latest(now), recurrence.following(now)

    def slot_name(self, now: datetime) -> str:
        """An interval is real time, so its slots are numbered, whatever the wall clock does."""
        if self.repeat == "interval":
            return str(int((now.timestamp() - self.since) // (60 * self.minutes)))
        return str(self.slots(now)[0])


class Reminders:
    def __init__(self, home: VaultHome) -> None:
        self._path = home.data / REMINDERS_FILE

    def all(self, keyring: Keyring | None) -> list[Reminder]:
        if not self._path.exists():
            return []
        with self._open() as database:
            rows = database.rows("SELECT id, rule, prompt FROM reminders ORDER BY rowid")
        return [
            replace(decode(Reminder, json.loads(rule)), prompt=_read(keyring, name, prompt))
            for name, rule, prompt in rows
        ]

    def get(self, reminder_id: str, keyring: Keyring) -> Reminder:
        for reminder in self.all(keyring):
            if reminder.id == reminder_id:
                return reminder
        raise NotFound(_("There is no reminder with that id."), _("List the reminders."))

    def save(self, reminder: Reminder, keyring: Keyring, now: datetime) -> None:
        """A slot that passed before now does not ring."""
        rule = json.dumps(encode(replace(reminder, prompt="")))
        prompt = keyring.seal(reminder.id, reminder.prompt.encode())
        with self._open() as database:
            database.rows(
                "INSERT INTO reminders VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                " rule = excluded.rule, prompt = excluded.prompt, last_slot = excluded.last_slot",
                *(reminder.id, rule, prompt, reminder.slot_name(now)),
            )

    def reseal(self, keyring: Keyring) -> None:
        """Bring the prompts under the newest key."""
        for reminder in self.all(keyring):
            if reminder.prompt:
                with self._open() as database:
                    sealed = keyring.seal(reminder.id, reminder.prompt.encode())
                    database.rows(
                        "UPDATE reminders SET prompt = ? WHERE id = ?", sealed, reminder.id
                    )

    def remove(self, reminder_id: str) -> None:
        with self._open() as database:
            database.rows("DELETE FROM reminders WHERE id = ?", reminder_id)

    def take_due(self, keyring: Keyring | None, now: datetime) -> list[Reminder]:
        """Those that ring now. Each slot is given out once, to one process."""
        due = []
        for reminder in self.all(keyring):
            slot = reminder.slots(now)[0]
            if reminder.enabled and slot and now.replace(tzinfo=None) - slot <= LATEST:
                with self._open() as database:
                    if database.rows(
                        "UPDATE reminders SET last_slot = ?1 WHERE id = ?2 AND last_slot != ?1"
                        " RETURNING id",
                        *(reminder.slot_name(now), reminder.id),
                    ):
                        due.append(reminder)
        return due

    def _open(self) -> closing[Database]:
        database = Database(self._path, _FORMATS)
        database.rows("PRAGMA secure_delete=ON")
        return closing(database)


def _read(keyring: Keyring | None, reminder_id: str, prompt: bytes) -> str:
    if keyring is None:
        return ""
    return ((keyring.unseal(reminder_id, prompt) or b"") if is_sealed(prompt) else prompt).decode()
