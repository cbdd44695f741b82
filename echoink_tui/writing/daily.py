"""The daily note, by the settings of Obsidian's Daily notes. Its dates are Moment.js formats."""

import calendar
import re
from datetime import date, datetime, timedelta

from echoink_tui.changes.text import as_text
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _, language
from echoink_tui.vault.names import name_of
from echoink_tui.vault.obsidian import obsidian_settings
from echoink_tui.vault.vault import Vault
from echoink_tui.writing.paths import read_note, typed_path

_DEFAULT_FORMAT = "YYYY-MM-DD"
_TOKEN = re.compile(
    r"\[([^\]]*)\]|YYYY|YY|gggg|GGGG|Q|M{1,4}|Do|D{1,4}|d{1,4}|ww?|WW?|HH?|hh?|mm?|ss?|[AaEX]"
)
_PLACEHOLDER = re.compile(r"\{\{\s*(title|date|time)\s*(?::([^{}]+))?\}\}", re.IGNORECASE)


def daily_path(vault: Vault, now: datetime) -> str:
    settings = obsidian_settings(vault.home, "daily-notes.json")
    name = format_moment(str(settings.get("format") or _DEFAULT_FORMAT), now)
    return typed_path(f"{settings.get('folder') or ''}/{name}")


def daily_text(vault: Vault, path: str, now: datetime) -> str:
    """What a new daily note starts with."""
    settings = obsidian_settings(vault.home, "daily-notes.json")
    if not (name := str(settings.get("template") or "").strip()):
        return ""
    template = read_note(vault, vault.resolve(name) or typed_path(name))
    if template is None:
        raise EchoInkError(
            _("The template {path} for daily notes is not there.").format(path=name),
            _("Create it, or correct .obsidian/daily-notes.json."),
        )
    formats = obsidian_settings(vault.home, "templates.json")
    usual = {
        "date": str(formats.get("dateFormat") or _DEFAULT_FORMAT),
        "time": str(formats.get("timeFormat") or "HH:mm"),
    }

    def fill(found: re.Match[str]) -> str:
        key = found[1].lower()
        if key == "title":
            return name_of(path)
        return format_moment((found[2] or usual[key]).strip(), now)

    return _PLACEHOLDER.sub(fill, as_text(template))


def format_moment(pattern: str, when: datetime) -> str:
    """Names of days and months are in the language of the interface, as they are in Obsidian."""
    iso = when.isocalendar()
    week_year, week = iso[:2] if language() == "zh" else _week_from_sunday(when.date())
    numbers = {"M": when.month, "D": when.day, "w": week, "W": iso.week}
    numbers |= {"H": when.hour, "h": when.hour % 12 or 12, "m": when.minute, "s": when.second}
    values: dict[str, object] = {token * 2: f"{number:02}" for token, number in numbers.items()}
    values |= numbers
    values |= {"YYYY": when.year, "YY": f"{when:%y}", "gggg": week_year, "GGGG": iso.year}
    values |= {"DDD": int(f"{when:%j}"), "DDDD": f"{when:%j}", "Q": (when.month + 2) // 3}
    values |= {"d": iso.weekday % 7, "E": iso.weekday, "X": int(when.timestamp())}
    values |= _chinese_names(when) if language() == "zh" else _english_names(when)
    return _TOKEN.sub(lambda found: str(values.get(found[0], found[1])), pattern)


def _english_names(when: datetime) -> dict[str, str]:
    month, day = calendar.month_name[when.month], calendar.day_name[when.weekday()]
    suffix = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}.get(when.day, "th")
    half = "am" if when.hour < 12 else "pm"
    names = {"MMMM": month, "MMM": month[:3], "dddd": day, "ddd": day[:3], "dd": day[:2]}
    return names | {"Do": f"{when.day}{suffix}", "a": half, "A": half.upper()}


def _chinese_names(when: datetime) -> dict[str, str]:
    month = [*"一二三四五六七八九十", "十一", "十二"][when.month - 1]
    day, half = "一二三四五六日"[when.weekday()], "上午" if when.hour < 12 else "下午"
    names = {"MMMM": f"{month}月", "MMM": f"{when.month}月", "Do": f"{when.day}日"}
    return names | {"dddd": f"星期{day}", "ddd": f"周{day}", "dd": day, "a": half, "A": half}


def _week_from_sunday(day: date) -> tuple[int, int]:
    """Week 1 is the one that holds January 1, so a week belongs to the year of its Saturday."""
    saturday = day + timedelta(6 - day.isoweekday() % 7)
    return saturday.year, (saturday.timetuple().tm_yday + 6) // 7
