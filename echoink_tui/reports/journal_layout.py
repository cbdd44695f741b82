"""Where a day's journal note belongs, going by the notes that the vault already has."""

import calendar
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from echoink_tui.vault.names import folder_of

_DEFAULT_ROOT = "journal"
_ROOT = re.compile(r"[\d\W_]*(?:journals?|diary|daily(?:[ _-]?notes?)?|dailies|日记|日志)/", re.I)
_NOT_DAILY = re.compile(r"/(?:weekly|monthly|quarterly|yearly|周记|月记)/", re.I)
_NAME = re.compile(r"(\d{4})([-_.]?)(\d\d)\2(\d\d)(?!\d)(.*)\.md", re.I)
_CHINESE_DAYS = "一二三四五六日"
_SAMPLES = 3


@dataclass(frozen=True)
class JournalPlace:
    path: str
    recent: tuple[str, ...]
    """The latest other entries, which set the style."""


@dataclass(frozen=True, order=True)
class _Dated:
    day: date
    path: str
    separator: str
    tail: str
    """What follows the date in its name."""


def journal_place(
    notes: Sequence[str], day: date, configured: str = "", hidden: Collection[str] = ()
) -> JournalPlace:
    """`configured` is the path that Obsidian's Daily notes would give, if they are set up.

    `hidden` notes show the layout, but not the style.
    """
    journals = _dated(path for path in notes if _ROOT.match(path) and not _NOT_DAILY.search(path))
    roots = Counter(_root(note.path) for note in journals)
    root = max(roots, key=lambda name: (roots[name], name == _DEFAULT_ROOT), default="")
    if configured and root in ("", _root(configured)):
        root = _root(configured)
        kept = _dated(path for path in notes if _root(path) == root)
        return JournalPlace(configured, _latest(kept, day, {configured, *hidden}))
    kept = [note for note in journals if _root(note.path) == root]
    # A name such as "2027-01-02 Trip.md" is a note about that day rather than its entry.
    regular = [note for note in kept if _is_regular(note)] or kept
    path = next((note.path for note in regular if note.day == day), "")
    if not path:
        path = _modelled_on(regular[-1], day) if regular else _default(notes, day)
    return JournalPlace(path, _latest(regular, day, {path, *hidden}))


def _dated(paths: Iterable[str]) -> list[_Dated]:
    found = []
    for path in paths:
        if name := _NAME.fullmatch(path.rpartition("/")[2]):
            with suppress(ValueError):
                day = date(int(name[1]), int(name[3]), int(name[4]))
                found.append(_Dated(day, path, name[2], name[5]))
    return sorted(found)


def _root(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _latest(notes: Sequence[_Dated], day: date, but: Collection[str]) -> tuple[str, ...]:
    others = [note for note in notes if note.path not in but]
    earlier = [note for note in others if note.day < day]
    return tuple(note.path for note in (earlier or others)[-_SAMPLES:])


def _weekday_names(day: date) -> list[str]:
    chinese, english = _CHINESE_DAYS[day.weekday()], calendar.day_name[day.weekday()]
    return [
        f"周{chinese}",
        f"星期{chinese}",
        english,
        english[:3],
        english.lower(),
        english[:3].lower(),
    ]


def _folder_names(day: date) -> list[str]:
    patterns = (
        "%Y-%m",
        "%Y_%m",
        "%Y.%m",
        "%Y%m",
        "%Y",
        "%m",
        "%B",
        "%m-%B",
        "%m %B",
        "%m-%b",
        "%b",
    )
    chinese = [f"{day.year}年", f"{day:%m}月", f"{day.month}月", f"{day.year}年{day:%m}月"]
    return [*map(day.strftime, patterns), *chinese, f"{day.year}年{day.month}月"]


def _is_regular(note: _Dated) -> bool:
    return note.tail.strip(" -_,()") in ("", *_weekday_names(note.day))


def _modelled_on(model: _Dated, day: date) -> str:
    renamed = dict(reversed([*zip(_folder_names(model.day), _folder_names(day), strict=True)]))
    folders = [renamed.get(part, part) for part in folder_of(model.path).split("/")]
    weekdays = zip(_weekday_names(model.day), _weekday_names(day), strict=True)
    tails = (model.tail.replace(old, new) for old, new in weekdays if old in model.tail)
    tail = next(tails, "") if _is_regular(model) else ""
    name = day.strftime(model.separator.join(["%Y", "%m", "%d"]))
    return "/".join([*folders, f"{name}{tail}.md"])


def _default(notes: Sequence[str], day: date) -> str:
    root = next((_root(path) for path in notes if path.startswith("01-日记/")), _DEFAULT_ROOT)
    return f"{root}/daily/{day:%Y-%m}/{day}-{_weekday_names(day)[0]}.md"
