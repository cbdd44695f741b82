"""The Memory tab: captures that failed, records that wait for the user, and all the rest."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from anyio.to_thread import run_sync
from textual.content import Content

from echoink_tui.i18n import N_, _, ngettext
from echoink_tui.memory.curator import Capture
from echoink_tui.memory.importing import import_codex_memory
from echoink_tui.memory.origins import CODEX_MEMORY, origin, turn_of
from echoink_tui.memory.reading import Memories
from echoink_tui.memory.records import KINDS, Confirmation, Record, now
from echoink_tui.memory.repair import recover
from echoink_tui.memory.settings import MemorySettings
from echoink_tui.plaintext import one_line
from echoink_tui.tui.access import Subscriptions
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.intents import OpenConversation
from echoink_tui.tui.shell.browser import (
    Browser,
    Listing,
    Row,
    Verb,
    cell,
    paragraphs,
)
from echoink_tui.tui.shell.dialog import AskText, Confirm
from echoink_tui.tui.shell.matching import matcher
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.tui.shell.retrying import until_accepted
from echoink_tui.workspace.memory import Memory

Entry = Capture | Confirmation | Record

_SHOWN = 300
_LABEL = 12
_ENDED = {"superseded": N_("replaced"), "expired": N_("expired")}


class MemoryBrowser(Browser[Entry]):
    def __init__(self, app: EchoInkApp) -> None:
        super().__init__(_("Search memories"))
        self._echoink = app
        self._memory = app.workspace.part(Memory)
        self._store = self._memory.store
        self._memories = Memories([], [])
        self._has_captures = self._can_import = False
        self._subscriptions = Subscriptions()

    def on_mount(self) -> None:
        admitted, app = self._memory.admitted, self._echoink
        self._subscriptions.append(admitted.listen(lambda _admission: app.attempt(self.reload)))

    def on_unmount(self) -> None:
        self._subscriptions.end()

    async def listing(self, query: str) -> Listing[Entry]:
        return await run_sync(self._listing, query.strip())

    def details(self, value: Entry) -> Content:
        if isinstance(value, Capture):
            waiting = _("This turn waits for the utility model.")
            return paragraphs(
                value.turn.request.text[:2000], (value.problem or waiting, "$text-warning")
            )
        record = value.candidate if isinstance(value, Confirmation) else value
        day = date.fromtimestamp(min(record.updated_at, now()) / 1000)
        about = f"{_(KINDS[record.kind])} · {origin(record)} · {day}"
        if isinstance(value, Record):
            return paragraphs(record.statement, (about, "$foreground-muted"))
        earlier = (r.statement for r in self._memories.records if r.id in value.conflicts)
        return paragraphs(
            record.statement,
            (_(value.reason), "$text-warning"),
            *(_("Earlier: {text}").format(text=text) for text in earlier),
            (about, "$foreground-muted"),
        )

    def verbs(self, value: Entry | None) -> Sequence[Verb]:
        verbs = self._verbs_of(value) if value else []
        verbs.append(Verb("a", _("add"), self._add))
        if self._has_captures:
            verbs.append(Verb("s", _("sync"), self._sync))
        if self._can_import:
            verbs.append(Verb("i", _("import"), self._import))
        switch = _("switch off") if self._memory.is_on else _("switch on")
        return [*verbs, Verb("r", _("recover"), self._recover), Verb("t", switch, self._switch)]

    def _verbs_of(self, value: Entry) -> list[Verb]:
        if isinstance(value, Capture):
            dismiss = self._memory.curator.dismiss
            return [Verb("d", _("dismiss"), partial(run_sync, dismiss, value.turn.id))]
        record, verbs = value.candidate if isinstance(value, Confirmation) else value, []
        if isinstance(value, Confirmation):
            accept = partial(self._store.accept, record.id)
            label = _("replace the earlier") if value.conflicts else _("confirm")
            verbs.append(Verb("y", label, partial(run_sync, accept)))
            if value.conflicts:
                both = partial(accept, keep_both=True)
                verbs.append(Verb("b", _("keep both"), partial(run_sync, both)))
        verbs += [
            Verb("e", _("edit"), partial(self._edit, record)),
            Verb("c", _("change kind"), partial(self._change_kind, record)),
            Verb("d", _("delete"), partial(self._delete, record)),
        ]
        if ids := turn_of(record):
            verbs.append(Verb("o", _("open source"), partial(self._open, *ids)))
        return verbs

    def _listing(self, query: str) -> Listing[Entry]:
        captures = self._memory.curator.captures()
        self._has_captures = bool(captures)
        self._can_import = (self._store.home.root / CODEX_MEMORY).is_dir()
        memories = self._memories = self._store.read()
        matches, at = matcher(query), now()
        entries: list[Entry] = [c for c in captures if matches(c.turn.request.text)]
        entries += (c for c in memories.waiting if matches(c.candidate.statement))
        # Whole words rank first; a word that is still being typed finds its records too.
        ranked = self._store.search(query, _SHOWN, inactive_too=True) if query else []
        found = {r.id: r for r in (*ranked, *(r for r in memories.records if matches(r.statement)))}
        entries += sorted(found.values(), key=lambda record: record.state(at) != "active")
        empty = _(
            "Nothing is remembered yet.\n\nPress a, or write /remember and a fact in any "
            "conversation. Every agent in this vault is then reminded of it when it matters."
        )
        rows = [_row(entry, at) for entry in entries[:_SHOWN]]
        return Listing(
            rows, self._summary(len(entries)), _("No memory matches.") if query else empty
        )

    def _summary(self, found: int) -> str:
        active, waiting = len(self._memories.active()), len(self._memories.waiting)
        parts = [
            "" if self._memory.is_on else _("off"),
            ngettext("{count:,} record", "{count:,} records", active).format(count=active),
            _("{count} to confirm").format(count=waiting) if waiting else "",
            _("first {count} shown").format(count=_SHOWN) if found > _SHOWN else "",
        ]
        return " · ".join(filter(None, parts))

    async def _add(self) -> None:
        hint = _("One fact. Start with “Preference:” or “Rule:” for what always applies.")
        await self._write(_("Remember"), "", hint, lambda text: self._store.remember(text).record)

    async def _edit(self, record: Record) -> None:
        await self._write(
            _("Edit the memory"), record.statement, "", partial(self._store.edit, record.id)
        )

    async def _write(
        self, heading: str, text: str, hint: str, keep: Callable[[str], Record]
    ) -> None:
        dialog = partial(AskText, heading, hint=hint)
        if record := await until_accepted(
            self._echoink.ask, dialog, text, lambda t: run_sync(keep, t)
        ):
            await self.reload(record.id)

    async def _change_kind(self, record: Record) -> None:
        items = [
            Item(kind, _(name), is_current=kind == record.kind) for kind, name in KINDS.items()
        ]
        if kind := await self._echoink.ask(Picker(_("Kind"), items)):
            await run_sync(self._store.edit, record.id, record.statement, kind)

    async def _delete(self, record: Record) -> None:
        warning = _("Its words are erased and never recalled again.")
        message = f"{record.statement[:600]}\n\n{warning}"
        if await self._echoink.ask(
            Confirm(_("Delete this memory?"), message, _("delete"), danger=True)
        ):
            await run_sync(self._store.delete, record.id)

    async def _open(self, conversation_id: str, turn_id: str) -> None:
        self._echoink.request(OpenConversation(conversation_id, turn_id))

    async def _sync(self) -> None:
        self._echoink.tell(_("Asking the utility model…"))
        await self._memory.curator.sync()

    async def _import(self) -> None:
        count = len(await run_sync(import_codex_memory, self._store.home))
        text = ngettext("Imported {count} record.", "Imported {count} records.", count)
        self._echoink.tell(text.format(count=count))

    async def _recover(self) -> None:
        self._echoink.tell((await run_sync(recover, self._store.home)).message())

    async def _switch(self) -> None:
        use = "off" if self._memory.is_on else "on"
        await self._echoink.workspace.update_settings(MemorySettings, for_vault=True, use=use)


def _row(entry: Entry, at: float) -> Row[Entry]:
    style = ""
    if isinstance(entry, Capture):
        key, text = entry.turn.id, entry.turn.request.text
        label = cell(_("to sync"), _LABEL, "$text-warning")
    elif isinstance(entry, Confirmation):
        key, text = entry.candidate.id, entry.candidate.statement
        label = cell(_("conflict") if entry.conflicts else _("to confirm"), _LABEL, "$text-warning")
    else:
        key, text = entry.id, entry.statement
        ended = _ENDED.get(entry.state(at))
        style = "$foreground-muted" if ended else ""
        label = cell(_(ended or KINDS[entry.kind]), _LABEL, style or "$text-primary")
    return Row(key, entry, Content.assemble(" ", label, (one_line(text[:300]), style)))
