"""What agents read of memory: the records for a turn, and the tools to look further."""

from collections.abc import Sequence
from datetime import date

from echoink_tui.harness.tools import Tool, reading_tool
from echoink_tui.memory.origins import turn_source
from echoink_tui.memory.recall import Recall
from echoink_tui.memory.records import Record
from echoink_tui.memory.store import MemoryStore
from echoink_tui.plaintext import shortened
from echoink_tui.protocol.requests import Attachment
from echoink_tui.store.conversations import ConversationStore

BUDGET = 4_000
"""Characters of records in one turn."""
_SHORTEST_CUT = 200
_EXCERPT = 700
_MOST_TURNS = 8


def briefing(memories: Recall, question: str) -> Attachment | None:
    if memories.is_empty():
        return None
    recalled, room, lines = memories.for_turn(question), BUDGET, []
    for place, record in enumerate(recalled, 1):
        share = room - _SHORTEST_CUT * (len(recalled) - place)
        lines.append(shortened(_line(record), share - 1))
        room -= len(lines[-1]) + 1
    catalogue = (
        f"Records shown: {len(recalled)} of {memories.count_active()}. Where you have them, the "
        "tool `recall` searches the rest and `search_conversations` earlier conversations."
    )
    label = "what the user asked EchoInk to remember"
    return Attachment("reference", label, "\n".join([*lines, catalogue]))


def memory_tools(store: MemoryStore, history: ConversationStore) -> list[Tool]:
    def recall(query: str, limit: int = 8) -> str:
        found = store.search(query, min(max(limit, 1), 100))
        return "\n".join(map(_line, found)) or "Nothing is remembered about that."

    def search_conversations(query: str) -> str:
        # A turn that gave rise to a deleted record would bring the record back.
        forgotten = {record.source for record in store.recalling(Recall.deleted)}
        found = [
            f"## {date.fromtimestamp(turn.started_at)}, conversation {conversation}\n"
            f"User: {_excerpt(turn.request.text, query.split())}\n"
            f"Assistant: {_excerpt(turn.answer, query.split())}"
            for conversation, turn in history.search_turns(query, 4 * _MOST_TURNS)
            if turn_source(conversation, turn.id) not in forgotten
        ]
        return "\n\n".join(found[:_MOST_TURNS]) or "No turn has all those words. Try fewer."

    return [
        reading_tool(
            "recall",
            "Search the facts, preferences and decisions that the user asked to have remembered.",
            recall,
            "query",
            limit="integer",
        ),
        reading_tool(
            "search_conversations",
            "Search the user's past conversations with any agent. Give a few keywords: "
            "all must occur in a turn.",
            search_conversations,
            "query",
        ),
    ]


def _line(record: Record) -> str:
    return f"- ({record.kind}) {' '.join(record.statement.split())}"


def _excerpt(text: str, words: Sequence[str]) -> str:
    folded = text.lower()
    first = min((at for word in words if (at := folded.find(word.lower())) >= 0), default=0)
    start = max(0, min(first - _EXCERPT // 3, len(text) - _EXCERPT))
    before, after = "…" * (start > 0), "…" * (start + _EXCERPT < len(text))
    return before + text[start : start + _EXCERPT] + after
