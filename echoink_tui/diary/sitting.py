"""One sitting at an entry. What is typed goes straight into the encrypted entry, so there is
no draft to lose or to leak."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

import anyio

from echoink_tui.diary.calls import Call, Reply
from echoink_tui.diary.entry import Entry
from echoink_tui.diary.errors import Damaged, NotFound


@dataclass(frozen=True)
class Page:
    """What the editor holds."""

    title: str = ""
    mood: str = ""
    tags: str = ""
    text: str = ""

    @classmethod
    def of(cls, entry: Entry) -> "Page":
        return cls(entry.title, entry.mood, " ".join(entry.tags), entry.text)


class Sitting:
    def __init__(
        self,
        run: Callable[[Call, datetime | None], Awaitable[Reply]],
        page: Page,
        entry: Entry | None = None,
        template: str = "",
    ) -> None:
        self.page = page
        self.entry = entry
        """None until there is something to save."""
        self._run = run
        self._template = template
        self._saved = page
        self._saved_at: datetime | None = None
        self._saving = anyio.Lock()

    @property
    def is_saved(self) -> bool:
        return self.page == self._saved

    async def save(self) -> None:
        async with self._saving:
            page = self.page
            if page == self._saved:
                return
            call = Call(
                "write", text=page.text, title=page.title, mood=page.mood, tags=(page.tags,)
            )
            reply = None
            if self.entry:
                # An entry that went or broke meanwhile must not take the new text with it.
                with suppress(NotFound, Damaged):
                    change = replace(call, action="update", id=self.entry.id)
                    reply = await self._run(change, self._saved_at)
            if reply is None and (page.text + page.title + page.mood).strip():
                reply = await self._run(replace(call, template=self._template), None)
            if reply:
                is_ours = not self.entry or reply.entry.updated != self.entry.updated
                self.entry = reply.entry
                self._saved_at = reply.entry.updated if is_ours else self._saved_at
            self._saved = page

    async def catch_up(self) -> bool:
        """Take over what an agent or another device has changed, unless typing is under way."""
        async with self._saving:
            if not self.entry:
                return False
            newer = (await self._run(Call("read", id=self.entry.id), None)).entry
            if newer.updated == self.entry.updated or not self.is_saved:
                return False
            self.entry, self.page, self._saved = newer, Page.of(newer), Page.of(newer)
            return True
