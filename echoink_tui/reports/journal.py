"""`/journal`: the day's evidence, and what the agent is asked to do with it. All of it blocks.

These texts are for models, so they are not translated.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.protocol.requests import Attachment
from echoink_tui.reports.activity import Activity, Exchange, excerpt
from echoink_tui.reports.agent_records import Said
from echoink_tui.reports.days import DAY_BREAK, Period
from echoink_tui.reports.journal_layout import journal_place
from echoink_tui.store.redaction import redacted

_MOST_TURNS = 80
_TURN_CHARACTERS = 1_400
_SECTION_CHARACTERS = 16_000
_MOST_NOTES = 60
_NOTES_QUOTED = 15
_SAMPLE_CHARACTERS = 3_000
_SAME_MOMENT_SECONDS = 120

_TASK = """\
Write the user's journal entry for {day:%A} {day} in the file `{path}`, and change no other file.
Their working day runs until 06:00 the next morning.

- {style}
- Write in the first person. Say what was done and decided, and what is still open.
- Use only the quoted evidence and the user's remark. Invent no event, feeling or figure. Thin
  evidence makes a short entry; leave out a section that has nothing to say.
- Link to the notes that the evidence names as [[wikilinks]], and to no others. Quote no sources.
- {existing}"""
_LIKE_RECENT = "Follow the recent entries in language, properties, headings, tone and length."
_FIRST = (
    "This is the first entry. Give it the properties `created`, `updated` and `tags`, the date as "
    "its heading, and sections for what was done, big events, to-dos, thoughts and reading."
)
_EXISTS = "The file exists: read it first. Keep all its words and properties; only add what is new."
_IS_NEW = "The file does not exist yet: create it."


@dataclass(frozen=True)
class JournalTask:
    path: str
    prompt: str
    evidence: tuple[Attachment, ...]


@dataclass(frozen=True)
class _Talk:
    at: float
    where: str
    request: str
    answer: str


def working_hours(day: date) -> Period:
    return Period(day, day, DAY_BREAK)


def journal_task(
    activity: Activity,
    day: date,
    remark: str,
    configured: str,
    records: Mapping[str, Sequence[Said]],
) -> JournalTask:
    """`configured` is where Obsidian's Daily notes would put the day, if they are set up."""
    notes = activity.vault.notes()
    place = journal_place(notes, day, configured, hidden=activity.excluded)
    if place.path in activity.excluded:
        raise EchoInkError(
            _("{path} has an excluded tag, so no agent may see it.").format(path=place.path),
            _("Write in it yourself, or remove the tag."),
        )
    exchanges = activity.exchanges(working_hours(day))
    talks = [item for item in exchanges if not _is_about(item, place.path)]
    sections = {
        "the day's conversations": _told([_talk(activity, e) for e in talks if e.kind == "chat"]),
        "the day's Knowledge runs": _told([_talk(activity, e) for e in talks if e.kind != "chat"]),
        "notes changed on the day": "\n".join(_changed_notes(activity, day, place.path)),
        "the day in the agents' own CLIs": _told([*_recorded_talks(records, exchanges)]),
    }
    for path in place.recent:
        label = f"recent entry {path}, for its style only"
        sections[label] = redacted(_content(activity, path))[:_SAMPLE_CHARACTERS]
    prompt = _TASK.format(
        day=day,
        path=place.path,
        style=_LIKE_RECENT if place.recent else _FIRST,
        existing=_EXISTS if place.path in notes else _IS_NEW,
    )
    return JournalTask(
        place.path,
        f"{prompt}\n\nThe user's remark: {remark}" if remark else prompt,
        tuple(Attachment("reference", label, text) for label, text in sections.items() if text),
    )


def _is_about(exchange: Exchange, path: str) -> bool:
    """An earlier run for this entry is not something that happened on the day."""
    return exchange.kind != "chat" and [file.path for file in exchange.turn.files] == [path]


def _talk(activity: Activity, exchange: Exchange) -> _Talk:
    turn = exchange.turn
    files = [file.path for file in turn.files if file.path not in activity.excluded]
    changed = f", changed {excerpt(', '.join(files), 300)}" if files else ""
    where = f"{excerpt(exchange.title, 60)} ({turn.request.agent}, {exchange.outcome}{changed})"
    return _Talk(turn.started_at, where, turn.request.text, turn.answer)


def _recorded_talks(
    records: Mapping[str, Sequence[Said]], exchanges: Sequence[Exchange]
) -> Iterator[_Talk]:
    """Each request with the last answer to it. Sessions that we started are told already."""
    sessions = defaultdict(list)
    for agent, messages in records.items():
        for said in messages:
            sessions[agent, said.session].append(said)
    for (agent, _session), messages in sessions.items():
        asked = [number for number, said in enumerate(messages) if said.is_user]
        if any(_is_ours(messages[number], exchanges) for number in asked):
            continue
        for start, end in pairwise([*asked, len(messages)]):
            request, last = messages[start], messages[end - 1]
            where = f"{agent} in {request.folder}" if request.folder else agent
            yield _Talk(request.at, where, request.text, "" if last.is_user else last.text)


def _is_ours(said: Said, exchanges: Sequence[Exchange]) -> bool:
    return any(
        abs(said.at - item.turn.started_at) < _SAME_MOMENT_SECONDS
        and said.text.rstrip().endswith(item.turn.request.text.strip())
        for item in exchanges
    )


def _told(talks: list[_Talk]) -> str:
    """A busy day is told in fewer words a turn, and sampled evenly, so its morning counts too."""
    talks.sort(key=lambda talk: talk.at)
    size = min(len(talks), _MOST_TURNS)
    chosen = [talks[(n + 1) * len(talks) // size - 1] for n in range(size)]
    room = min(_TURN_CHARACTERS, _SECTION_CHARACTERS // max(size, 1)) // 2
    told = [
        f"{_time(talk.at)} {talk.where}\n"
        f"User: {excerpt(talk.request, room)}\nAgent: {excerpt(talk.answer, room)}"
        for talk in chosen
    ]
    if len(talks) > size:
        told.append(f"({len(talks) - size} more turns are left out.)")
    return "\n\n".join(told)


def _changed_notes(activity: Activity, day: date, entry: str) -> Iterator[str]:
    notes = [note for note in activity.changed_notes(working_hours(day)) if note.path != entry]
    for number, note in enumerate(notes[:_MOST_NOTES]):
        opening = excerpt(_content(activity, note.path), 300) if number < _NOTES_QUOTED else ""
        yield f"{_time(note.modified)} [[{note.path.rpartition('.')[0]}]] {opening}".rstrip()
    if len(notes) > _MOST_NOTES:
        yield f"({len(notes) - _MOST_NOTES} more notes are left out.)"


def _content(activity: Activity, path: str) -> str:
    with suppress(EchoInkError):
        return activity.vault.read_text(path)[: 2 * _SAMPLE_CHARACTERS].removeprefix("\ufeff")
    return ""


def _time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%H:%M}"
