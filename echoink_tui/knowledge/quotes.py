"""Reads a page as paragraphs and attributed quotes, in the forms that people and models write."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import unquote

from echoink_tui.knowledge.matching import SUBSTANCE, words_in
from echoink_tui.vault.links import is_url, split_target
from echoink_tui.vault.properties import body_start

_REFERENCE = re.compile(
    r"\[\[(?P<wiki>[^\[\]|\n]+?)\\?(?:\|[^\n]*?)?\]\]"
    r"|\[(?:[^\[\]\\\n]|\\.)*+\]\(\s*(?:<(?P<angled>[^<>\n]+)>|(?P<inline>(?:[^()\n]|\([^()\n]*\))++))\)"
    r"|`(?P<code>(?:raw|inbox|outputs)/[^`\n]+\.\w{2,8})`"
    r"|(?<![A-Za-z0-9/.])(?P<bare>(?:raw|inbox|outputs)/[^\s`\]\[)（），。；]*[^\s`\]\[)（），。；.,;:])"
)
_QUOTE_MARK = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(?:>[ \t]?)+")
_CALLOUT = re.compile(r"\[![\w-]+\][+-]?")
_FENCE = re.compile(r"[ \t]*(`{3,}(?!.*`)|~{3,})")
_BREAK = re.compile(r"[ \t]*(?:#{1,6}(?:[ \t].*)?|([-*_=])(?:[ \t]*\1){2,}[ \t]*)\Z")
_ITEM = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+|\|)")
_COMMENT = re.compile(r"%%.*?%%|<!--(?:(?!<!--).)*?-->")
_CLOSERS = {"%%": "%%", "<!--": "-->"}
_FOOTNOTE = re.compile(r"^\[(\^[^\]\s]+)\]:(.*)", re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\[\^[^\]\s]+\](?!:)")
_LABEL = r"(?:sources?|from|see|via|in|ref|citation|来源|出处|引自|出自|摘自|原文|见)"
_DASH = r"(?:[—–―]+|-{1,3}(?=[\s\[])|~)"
# What may stand before the link on a line that only names the source: a dash and a name.
_CREDIT_OPENING = re.compile(
    rf"[\s*_(（]*(?:<cite>)?(?:(?:[—–―]+|-- )[^\n]{{0,80}}?|-\s*)?"
    rf"[\s*_]*(?:{_LABEL}[\s*_:：]*)?[\s*_(（《]*",
    re.IGNORECASE,
)
_CREDIT_AT_END = re.compile(
    rf"(?:[\s*_]*(?:{_DASH}|[(（]))*[\s*_]*(?:{_LABEL}[*_]*[:：])?[\s*_(（《]*\Z", re.IGNORECASE
)
_LOCATOR = re.compile(
    r"[\s*_)）》]*(?:</cite>)?(?:[,，;；(（:：§·—–、].{0,80}|[.。]?[\s*_)）]*(?:\^[\w-]+)?)"
)
_IN_MARKS = re.compile(r'"([^"\n]+)"|“([^“”]+)”|「([^「」]+)」|«([^«»]+)»')
_DASHED = re.compile(r"[\s*_]*(?:[—–―]|-- )")
_SENTENCE_END = re.compile(r"""[.!?。！？…"”」][*_]*\Z""")
_NAME_AT_END = re.compile(r"""(?<=[.!?。！？"”」])\s*[—–―]+[^—–―]{0,60}\Z""")
_CREDIT_REACH = 120
_CREDITS_ON_A_LINE = 20


@dataclass(frozen=True, slots=True)
class Quote:
    text: str
    targets: tuple[str, ...]
    """The files that it is attributed to, as written, the likeliest first."""
    line: int
    last_line: int
    is_block: bool = True
    is_certain: bool = True
    """False under a line that names a source, where older wikis put a summary."""


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Also a list item or a table row."""

    text: str
    line: int
    last_line: int
    section: int
    """The line of the heading above it."""
    targets: tuple[str, ...]
    is_item: bool

    @property
    def words(self) -> float:
        return words_in(_REFERENCE.sub("", self.text))

    @property
    def leads_with_link(self) -> bool:
        found = _REFERENCE.search(self.text)
        return bool(found and words_in(self.text[: found.start()]) <= 2)


@dataclass
class Page:
    paragraphs: list[Paragraph] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)
    """The lines of headings and rules."""


@dataclass
class _Unit:
    lines: list[str]
    line: int
    section: int
    quoted: bool
    is_first: bool = False
    """It begins a list item or a block quote."""

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def last_line(self) -> int:
        return self.line + len(self.lines) - 1


def targets_in(text: str) -> tuple[str, ...]:
    return tuple(target for target, _found in _references(text))


def read_page(text: str) -> Page:
    page = Page()
    waiting: list[_Unit] = []
    """The paragraphs of a block quote that has not been credited yet."""
    announced: tuple[str, ...] = ()
    """The files that a line above the block quote named."""
    by_label = False

    def settle(credited: tuple[str, ...] = (), until: int = 0) -> None:
        nonlocal announced, by_label
        for unit in waiting:
            if targets := credited or announced:
                last, certain = max(until, unit.last_line), bool(credited) or not by_label
                page.quotes.append(Quote(unit.text, targets, unit.line, last, True, certain))
            else:
                _add_prose(page, unit)
        waiting.clear()
        announced, by_label = (), False

    for unit in _units(text, page.breaks):
        begins_quote = unit.quoted and unit.is_first
        if (waiting and unit.section != waiting[0].section) or (
            begins_quote and (waiting or by_label)
        ):
            settle()
        words, credited = _split_credit(unit.text)
        is_label = not _DASHED.match(unit.text)
        if credited and not words and waiting and not (by_label and is_label):
            settle(credited, unit.last_line)
        elif credited and not words and unit.quoted:
            settle()
            announced, by_label = credited if is_label else (), is_label
        elif unit.quoted:
            waiting.append(_Unit(words.split("\n"), unit.line, unit.section, quoted=True))
            if credited:
                settle(credited, unit.last_line)
        else:
            settle()
            _add_prose(page, unit)
            announced = targets_in(unit.text) if unit.text.rstrip(" *_")[-1:] in ":：" else ()
    settle()
    page.quotes.sort(key=lambda quote: quote.line)
    return page


def _units(text: str, breaks: list[int]) -> Iterator[_Unit]:
    """Paragraphs and list items. In a block quote, a line of credit is a unit by itself."""
    unit: _Unit | None = None
    section, in_quote = 0, False
    for number, line in _visible_lines(text):
        mark = _QUOTE_MARK.match(line)
        content = line[mark.end() :] if mark else line
        if mark and (callout := _CALLOUT.match(content)):
            content = _links_in(content[callout.end() :])
        is_break = not mark and bool(_BREAK.match(line))
        is_item = not mark and bool(_ITEM.match(line))
        quoted = bool(mark or (unit and unit.quoted))
        words, credited = _split_credit(content) if quoted else (content, ())
        if unit and (is_break or is_item or not words.strip() or quoted != unit.quoted):
            yield unit
            unit = None
        if is_break:
            breaks.append(section := number)
        elif content.strip():
            is_first = not in_quote if mark else is_item
            unit = unit or _Unit([], number, section, bool(mark), is_first)
            unit.lines.append(content)
            if credited:
                yield unit
                unit = None
        in_quote = bool(mark and (in_quote or content.strip())) or bool(unit and unit.quoted)
    if unit:
        yield unit


def _visible_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without properties, code and comments. A footnote's mark gives way to its links."""
    start = body_start(text)
    body = text[start:]
    if notes := {f"[{name}]": _links_in(note) for name, note in _FOOTNOTE.findall(body)}:
        body = _FOOTNOTE_MARK.sub(lambda mark: f" ({notes.get(mark[0], '')})", body)
    fence = closer = ""
    for number, line in enumerate(body.split("\n"), text.count("\n", 0, start) + 1):
        found = _FENCE.match(line)
        if closer:
            _hidden, closed, line = line.partition(closer)
            closer = "" if closed else closer
        elif fence or found:
            closes = found and fence and found[1].startswith(fence)
            line, fence = "", "" if closes else fence or (found[1] if found else "")
        line = _COMMENT.sub("", line)
        # Only a mark that begins its line hides the lines below it.
        if opener := next((mark for mark in _CLOSERS if line.lstrip().startswith(mark)), ""):
            line, closer = "", _CLOSERS[opener]
        yield number, line.rstrip()


def _references(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    for found in _REFERENCE.finditer(text):
        written = found[found.lastgroup or 0].strip()
        target = found["code"] or split_target(re.sub(r'\s+"[^"]*"\Z', "", written))[0]
        if target and not is_url(target) and text[found.start() - 1 : found.start()] != "!":
            yield (target if found.lastgroup in ("wiki", "code") else unquote(target)), found


def _links_in(text: str) -> str:
    return " ".join(found[0] for _target, found in _references(text))


def _split_credit(text: str) -> tuple[str, tuple[str, ...]]:
    """The words, and the files that their last line credits them to."""
    above, newline, line = text.rpartition("\n")
    references = list(islice(_references(line), _CREDITS_ON_A_LINE))
    for place, (target, found) in enumerate(references):
        before, after = line[: found.start()], _REFERENCE.sub("", line[found.end() :])
        targets = tuple(target for target, _found in references[place:])
        ends_line, is_short = _LOCATOR.fullmatch(after), len(before) < _CREDIT_REACH
        # A dash or "Source:" gives credit whatever follows, so no odd ending escapes the check.
        is_explicit = _DASHED.match(before) or before.rstrip(" *_").endswith((":", "："))
        quotes_inline = any(words_in(inner[0]) >= SUBSTANCE for inner in _IN_MARKS.finditer(after))
        if (
            is_short
            and _CREDIT_OPENING.fullmatch(before)
            and (ends_line or is_explicit)
            and not quotes_inline
        ):
            return above, targets
        if not ends_line:
            continue
        if named := _NAME_AT_END.search(before, max(0, len(before) - _CREDIT_REACH)):
            before = before[: named.start()]
        tail = _CREDIT_AT_END.search(before, max(0, len(before) - _CREDIT_REACH))
        words = before[: tail.start()] if tail else before
        # A link to another page may be merely the last word of the sentence.
        is_set_off = before[len(words) :].strip(" *_") or _SENTENCE_END.search(words[-4:])
        if is_set_off or "raw/" in target:
            return above + newline + words, targets
    return text, ()


def _add_prose(page: Page, unit: _Unit) -> None:
    text, references = unit.text, list(_references(unit.text))
    targets = tuple(target for target, _found in references)
    is_item = unit.is_first and not unit.quoted
    page.paragraphs.append(
        Paragraph(text, unit.line, unit.last_line, unit.section, targets, is_item)
    )
    masked = _REFERENCE.sub(lambda found: found[0].replace('"', "'"), text) if references else ""
    quoted = [found for found in _IN_MARKS.finditer(masked) if words_in(found[0]) >= SUBSTANCE]
    for found in quoted:
        before = [target for target, link in references if link.end() <= found.start()][::-1]
        after = [target for target, link in references if link.start() >= found.end()]
        # Credit follows its quotes, unless the paragraph ends with a quote and no credit.
        credit_follows = references[-1][1].start() >= quoted[-1].end()
        if nearest := tuple(after + before if credit_follows else before + after):
            line = unit.line + text.count("\n", 0, found.start())
            words = text[found.start() + 1 : found.end() - 1]
            page.quotes.append(Quote(words, nearest, line, unit.last_line, is_block=False))
