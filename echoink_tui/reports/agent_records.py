"""What the user and the agents said in the agents' own CLIs. We only read there, and it blocks.

No agent promises to keep its format, so a line or a file that we don't understand is passed over.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from echoink_tui.reports.days import Period
from echoink_tui.store.paths import cache_dir

_ODD = (ValueError, LookupError, TypeError, AttributeError)


@dataclass(frozen=True)
class Said:
    session: str
    folder: str
    at: float
    is_user: bool
    text: str


def recorded_messages(period: Period, home_of: Callable[[str], Path]) -> dict[str, list[Said]]:
    """By agent, oldest first."""
    # Our small jobs and staged runs work in our cache, and some agents record them all the same.
    ours = os.path.realpath(cache_dir())
    return {
        agent: sorted(
            (
                said
                for said in read(home_of(agent), period)
                if period.start <= said.at < period.end
                and said.text.strip()
                and not Path(os.path.realpath(said.folder or "/")).is_relative_to(ours)
            ),
            key=lambda said: said.at,
        )
        for agent, read in _READERS.items()
    }


def _codex(home: Path, period: Period) -> Iterator[Said]:
    for file in _touched(home, "sessions/*/*/*/*.jsonl", period):
        folder = ""
        for line in _lines(file):
            with suppress(*_ODD):
                payload = line["payload"]
                if line["type"] == "session_meta":
                    folder = payload["cwd"]
                elif folder and payload["role"] in ("user", "assistant"):
                    text, is_user = _text(payload["content"]), payload["role"] == "user"
                    yield Said(file.name, folder, _moment(line), is_user, text)


def _claude(home: Path, period: Period) -> Iterator[Said]:
    for file in _touched(home, "projects/*/*.jsonl", period):
        for line in _lines(file):
            with suppress(*_ODD):
                is_aside = line.get("isSidechain") or line.get("isMeta")
                if line["type"] in ("user", "assistant") and not is_aside:
                    text, is_user = _text(line["message"]["content"]), line["type"] == "user"
                    yield Said(file.name, line["cwd"], _moment(line), is_user, text)


def _gemini(home: Path, period: Period) -> Iterator[Said]:
    for file in _touched(home, "tmp/*/chats/*.jsonl", period):
        latest = {}  # a message is written again whenever it changes
        with suppress(OSError, ValueError):
            folder = (file.parents[1] / ".project_root").read_text(encoding="utf-8").strip()
            for line in _lines(file):
                with suppress(*_ODD):
                    if line["type"] in ("user", "gemini"):
                        text, is_user = _text(line["content"]), line["type"] == "user"
                        latest[line["id"]] = Said(file.name, folder, _moment(line), is_user, text)
        yield from latest.values()


def _opencode(_home: Path, period: Period) -> Iterator[Said]:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return _selected(
        data / "opencode/opencode.db",
        "SELECT session.id, directory, part.time_created / 1000.0,"
        " json_extract(message.data, '$.role') = 'user', json_extract(part.data, '$.text')"
        " FROM session JOIN message ON message.session_id = session.id"
        " JOIN part ON part.message_id = message.id"
        " WHERE parent_id IS NULL AND message.time_created BETWEEN 1000 * ? AND 1000 * ?"
        " AND json_extract(part.data, '$.type') = 'text'"
        " AND NOT coalesce(json_extract(part.data, '$.synthetic'), 0)",
        period,
    )


def _hermes(home: Path, period: Period) -> Iterator[Said]:
    return _selected(
        home / "state.db",
        "SELECT session_id, json_extract(model_config, '$.cwd'), timestamp, role = 'user', content"
        " FROM messages JOIN sessions ON sessions.id = session_id"
        " WHERE role IN ('user', 'assistant') AND timestamp BETWEEN ? AND ?"
        " AND (source != 'acp' OR json_extract(model_config, '$.cwd') IS NOT NULL)",
        period,
    )


def _selected(file: Path, sql: str, period: Period) -> Iterator[Said]:
    address = f"{file.absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
        for session, folder, at, is_user, text in database.execute(sql, (period.start, period.end)):
            yield Said(session, folder or "", at, bool(is_user), str(text or ""))


def _touched(home: Path, pattern: str, period: Period) -> Iterator[Path]:
    for file in home.glob(pattern):
        with suppress(OSError):
            if file.is_file() and file.stat().st_mtime >= period.start:
                yield file


def _lines(file: Path) -> Iterator[Any]:
    with suppress(OSError), file.open("rb") as lines:
        for line in lines:
            with suppress(ValueError, RecursionError):
                yield json.loads(line)


def _moment(line: Any) -> float:
    return datetime.fromisoformat(line["timestamp"]).timestamp()


def _text(content: Any) -> str:
    """Without what the CLI adds in the user's name, such as `<environment_context>`."""
    texts = [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    return "\n".join(t for t in texts if t and not t.startswith(("<", "# AGENTS.md instructions")))


_READERS = {
    "codex": _codex,
    "claude": _claude,
    "gemini": _gemini,
    "opencode": _opencode,
    "hermes": _hermes,
}
