"""What happened in a period, read from the conversations and the index. All of it blocks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from echoink_tui.harness.commands import split_command
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line, shortened
from echoink_tui.protocol.turn import Turn
from echoink_tui.reports.days import Period
from echoink_tui.reports.review import MOST_ROWS, Table, day_label
from echoink_tui.store.conversations import ConversationStore
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.store.redaction import redacted
from echoink_tui.vault.vault import Vault

REVIEWS = "outputs/obsidian-weekly-review"


@dataclass(frozen=True)
class Exchange:
    """A turn that has ended, with its conversation."""

    conversation: str
    kind: str
    title: str
    turn: Turn

    @property
    def outcome(self) -> str:
        assert self.turn.end is not None
        return self.turn.end.outcome

    @property
    def tokens(self) -> int:
        return self.turn.usage.input_tokens + self.turn.usage.output_tokens

    @property
    def command(self) -> str:
        return (split_command(self.turn.request.text) or [""])[0]

    @property
    def day(self) -> str:
        return day_label(date.fromtimestamp(self.turn.started_at))


@dataclass(frozen=True)
class ChangedNote:
    path: str
    modified: float

    @property
    def title(self) -> str:
        return self.path.rpartition("/")[2].rpartition(".")[0]


class Activity:
    """Reports are notes that agents may read, so nothing here names an excluded note."""

    def __init__(self, store: ConversationStore, vault: Vault, privacy: PrivacySettings) -> None:
        self.vault = vault
        self.excluded = vault.excluded(privacy)
        self._store = store

    def exchanges(self, period: Period) -> list[Exchange]:
        turns = self._store.turns_between(period.start, period.end)
        records = {owner: self._store.get(owner) for owner in {owner for owner, _turn in turns}}
        # A fork holds copies of earlier turns, which happened only once.
        distinct = {(turn.started_at, turn.request.text): (o, turn) for o, turn in reversed(turns)}
        return [
            Exchange(owner, record.kind, record.title, turn)
            for owner, turn in sorted(distinct.values(), key=lambda pair: pair[1].started_at)
            if turn.end and (record := records[owner])
        ]

    def changed_notes(self, period: Period) -> list[ChangedNote]:
        """Those that were last saved in the period, newest first, apart from our own reviews."""
        rows = self.vault.rows(
            "SELECT path, modified FROM files WHERE kind = 'note' AND modified >= ?"
            " AND modified < ? ORDER BY modified DESC, path",
            *(period.start, period.end),
        )
        return [
            ChangedNote(path, modified)
            for path, modified in rows
            if path not in self.excluded and not path.startswith(f"{REVIEWS}/")
        ]


def excerpt(text: str, characters: int) -> str:
    """One line of it, without any key or password that it holds."""
    return shortened(one_line(redacted(text[: 4 * characters + 500])), characters)


def ended_as(exchanges: Iterable[Exchange], outcome: str) -> int:
    return sum(exchange.outcome == outcome for exchange in exchanges)


def failures(exchanges: Sequence[Exchange]) -> Table:
    causes = Counter(
        excerpt(exchange.turn.end.error, 200)
        for exchange in exchanges
        if exchange.turn.end and exchange.outcome == "failed"
    )
    return Table(
        _("What went wrong"), (_("Cause"), _("Times")), tuple(causes.most_common(MOST_ROWS))
    )
