"""Runs writing actions: understand the note, write, review."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import anyio
from anyio.to_thread import run_sync

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.harness import Harness
from echoink_tui.i18n import _
from echoink_tui.plaintext import folded
from echoink_tui.protocol.requests import Attachment
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.vault.note import parse_note
from echoink_tui.vault.properties import body_start
from echoink_tui.writing import prompts
from echoink_tui.writing.facts import Flag, flag_changes
from echoink_tui.writing.model import WarmModel, too_slow
from echoink_tui.writing.replies import result_of
from echoink_tui.writing.settings import Mode, WritingSettings
from echoink_tui.writing.task import Candidate, Task
from echoink_tui.writing.understanding import (
    Understanding,
    Understandings,
    excerpt,
    read_understanding,
)

_SECONDS: dict[Mode, int] = {"fast": 45, "quality": 90, "strict": 120}


@dataclass(frozen=True)
class Subject:
    """The note that is worked on, and for whom."""

    path: str
    saved_text: str
    """A tag that keeps the note from agents counts until its removal is saved."""
    usual_agent: str
    progress: Callable[[str], object]


class Writer:
    def __init__(self, harness: Harness) -> None:
        self.model = WarmModel(harness, WritingSettings)
        self._harness = harness
        self._understandings = Understandings(harness.home)

    @property
    def settings(self) -> WritingSettings:
        return self._harness.settings.get(WritingSettings)

    async def write(self, subject: Subject, task: Task, earlier: str = "") -> Candidate:
        """With `earlier`, that candidate is revised by the task's latest refinement."""
        settings, mode = self.settings, self.settings.mode
        await self._check_privacy(subject, task.note)
        with anyio.move_on_after(_SECONDS[mode]):
            understanding = None if mode == "fast" else await self._current(subject, task.note)

            async def ask(prompt: str, candidate: str) -> str:
                quoted = prompts.references(task, mode, understanding, candidate)
                reply = await self._ask(subject, prompt, quoted)
                return task.fitted(result_of(reply, task.original))

            subject.progress(_("Writing…"))
            text = await ask(prompts.write(task, settings), earlier)
            if mode != "strict":
                return Candidate(task, text)
            subject.progress(_("Reviewing…"))
            text = await ask(prompts.review(task, settings), text)
            return Candidate(task, text, await run_sync(_flags, task, text))
        raise too_slow(_SECONDS[mode])

    async def known_understanding(self, subject: Subject) -> Understanding | None:
        model = self.model.name(subject.usual_agent)
        return await run_sync(self._understandings.get, subject.path, model)

    async def understand(self, subject: Subject, note: str) -> Understanding:
        """Have the note read again, whatever is known of it."""
        await self._check_privacy(subject, note)
        with anyio.move_on_after(_SECONDS["quality"]):
            return await self._read(subject, note)
        raise too_slow(_SECONDS["quality"])

    async def _current(self, subject: Subject, note: str) -> Understanding:
        known = await self.known_understanding(subject)
        if known and await run_sync(known.freshness, note) != "stale":
            return known
        return await self._read(subject, note)

    async def _read(self, subject: Subject, note: str) -> Understanding:
        subject.progress(_("Reading the note…"))
        reply = await self._ask(subject, prompts.UNDERSTAND, [prompts.quote("note", excerpt(note))])
        understanding = await run_sync(read_understanding, reply, note)
        model = self.model.name(subject.usual_agent)
        await run_sync(self._understandings.keep, subject.path, model, understanding)
        return understanding

    async def _ask(self, subject: Subject, prompt: str, quoted: Iterable[Attachment]) -> str:
        return await self.model.ask(subject.usual_agent, subject.path, prompt, quoted)

    async def _check_privacy(self, subject: Subject, note: str) -> None:
        privacy = self._harness.settings.get(PrivacySettings)
        for text in {note, subject.saved_text}:
            if await run_sync(_is_excluded, text, privacy):
                raise EchoInkError(
                    _("This note has a tag that keeps it from agents, so nothing was sent."),
                    _("Remove the tag and save, or change the excluded tags in Settings."),
                )


def _is_excluded(text: str, privacy: PrivacySettings) -> bool:
    # Parsing a long body is slow, and pointless where it holds no such word at all.
    words = folded(text)
    is_named = any(f"#{folded(tag).strip('# /')}" in words for tag in privacy.excluded_tags)
    relevant = text if is_named else text[: body_start(text)]
    return privacy.excludes(parse_note(relevant.encode(errors="replace").decode()).possible_tags)


def _flags(task: Task, text: str) -> tuple[Flag, ...]:
    reach = prompts.CONTEXT["strict"]
    around = task.note[max(task.start - reach, 0) : task.end + reach]
    if task.original:
        return tuple(flag_changes(task.original, text, around, names=task.kind != "translate"))
    # New text replaces nothing, so it is held against the text around it.
    return tuple(flag for flag in flag_changes(around, text, "") if flag.appeared)
