"""Counts over entries."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from echoink_tui.diary.entry import Entry
from echoink_tui.plaintext import folded

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Statistics:
    entries: int
    streak: int
    """Days in a row with an entry. A today without one does not break it yet."""
    longest_streak: int
    by_mood: dict[str, int]
    by_tag: dict[str, int]
    by_day: dict[str, int]
    calendar: dict[str, str]
    """The mood of each day: that of its last entry that has one."""


def count(entries: Sequence[Entry], today: date) -> Statistics:
    """`entries` are newest first."""
    days = Counter(entry.day for entry in entries)
    spellings: dict[str, str] = {}
    tags: Counter[str] = Counter()
    for tag, times in Counter(tag for entry in entries for tag in entry.tags).items():
        tags[spellings.setdefault(folded(tag), tag)] += times
    moods = {entry.day: entry.mood for entry in reversed(entries) if entry.mood}
    return Statistics(
        len(entries),
        _run_ending(days, today) or _run_ending(days, today - _DAY),
        max((_run_ending(days, day) for day in days if day + _DAY not in days), default=0),
        dict(Counter(entry.mood for entry in entries if entry.mood).most_common()),
        dict(tags.most_common()),
        {day.isoformat(): days[day] for day in sorted(days)},
        {day.isoformat(): mood for day, mood in moods.items()},
    )


def _run_ending(days: Collection[date], last: date) -> int:
    length = 0
    while last - length * _DAY in days:
        length += 1
    return length
