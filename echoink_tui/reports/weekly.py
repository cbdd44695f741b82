"""`/week`: which review is meant, and where its files go."""

import re
from dataclasses import dataclass, replace
from datetime import date
from itertools import count

from echoink_tui.changes.text import as_bytes, as_text
from echoink_tui.changes.writing import Write, read_file
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.reports.activity import REVIEWS
from echoink_tui.reports.days import DAY, Period, named_day, week_of
from echoink_tui.reports.layouts import END, GENERATOR, as_html, as_markdown
from echoink_tui.reports.review import Review
from echoink_tui.store.home import VaultHome
from echoink_tui.vault.vault import Vault

_CHAT = re.compile(r"\b(?:agents?|chats?)\b|对话|普通|非知识库", re.I | re.A)
_THIS = re.compile(r"\b(?:this|current)\b|本周|这周", re.I | re.A)
_FILLER = re.compile(r"\b(?:last|week|knowledge|review)\b|上周|知识库|周报|的", re.I | re.A)
# The plugin writes reviews to the other two folders.
_FILE = re.compile(
    rf"(?:{REVIEWS}|outputs|outputs/reviews)/(knowledge-base|agent-chat)-review"
    r"-(\d{4}-\d\d-\d\d)-to-(\d{4}-\d\d-\d\d)[^/]*\.md"
)


@dataclass(frozen=True)
class Wanted:
    is_chat: bool
    period: Period


@dataclass(frozen=True)
class Written:
    path: str
    is_chat: bool
    first: str
    last: str

    @property
    def page(self) -> str:
        return f"{self.path.removesuffix('.md')}.html"


def parse_request(text: str, today: date) -> Wanted:
    rest = _FILLER.sub(" ", _THIS.sub(" ", _CHAT.sub(" ", text))).strip()
    day = named_day(rest, today)
    if rest and day is None:
        raise EchoInkError(
            _("/week does not know “{text}”.").format(text=rest[:40]),
            _("Add agent for the chat review, and this or a date to choose the week."),
        )
    day = day or (today if _THIS.search(text) else today - 7 * DAY)
    return Wanted(bool(_CHAT.search(text)), week_of(day, today))


def review_files(home: VaultHome, review: Review) -> list[Write]:
    """The note, then the page. What the user added to an earlier version of the note stays."""
    for number in count(1):
        named = replace(review, suffix=f"-v{number}" if number > 1 else "")
        note, page = (f"{REVIEWS}/{named.name}.{ending}" for ending in ("md", "html"))
        old_note, old_page = read_file(home, note), read_file(home, page)
        _ours, end, added = as_text(old_note or b"").partition(f"{END}\n")
        if (end or old_note is None) and (old_page is None or GENERATOR.encode() in old_page):
            break
    return [
        Write(note, as_bytes(as_markdown(named) + added, old_note), old_note),
        Write(page, as_html(named).encode(), old_page),
    ]


def review_at(path: str) -> Written | None:
    name = _FILE.fullmatch(path)
    return Written(path, name[1] == "agent-chat", name[2], name[3]) if name else None


def written_reviews(vault: Vault) -> list[Written]:
    """Newest first."""
    found = filter(None, map(review_at, vault.notes("outputs")))
    return sorted(found, key=lambda item: (item.last, not item.is_chat), reverse=True)
