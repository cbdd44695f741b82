"""When each tool call of a running turn was able to write."""

import math
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from echoink_tui.changes.running import append_line, read_lines, running_folder
from echoink_tui.changes.shell import only_reads
from echoink_tui.protocol import events as ev
from echoink_tui.protocol.steps import ToolCall
from echoink_tui.store.home import VaultHome

LEAD_SECONDS = 0.3
"""An agent may start a command a moment before we hear of it."""
_LONGEST_COMMAND = 4000


@dataclass(frozen=True, slots=True)
class Window:
    """The time in which one tool call could write."""

    call: str
    start: float
    end: float = math.inf
    paths: tuple[str, ...] = ()
    """The files that it names, in full."""
    anywhere: bool = False
    command: str = ""
    succeeded: bool = False

    @property
    def can_write(self) -> bool:
        return self.anywhere or bool(self.paths)


def activity_file(home: VaultHome, turn: str) -> Path:
    return running_folder(home) / f"{turn}.turn"


class Activity:
    """Follows one turn's events. Each call costs at most one small append."""

    def __init__(self, file: Path, keeps_text: bool) -> None:
        self.windows: dict[str, Window] = {}
        self._file, self._keeps_text = file, keeps_text
        self._asking: dict[str, ToolCall] = {}
        self._refused: set[str] = set()
        self._allowed_at: dict[str, float] = {}
        self._first_seen: dict[str, float] = {}
        self._last_heard = time.time()

    def hear(self, event: ev.Event) -> Window | None:
        """Returns the window that the event opened, changed or closed."""
        now, window = time.time(), None
        match event:
            case ev.ToolUpdated(call):
                window = self._follow(call, now)
            # A request of our own has no call whose end would close its window.
            case ev.ApprovalRequested(approval) if approval.call.id:
                self._asking[approval.id] = approval.call
                self._refused.add(approval.call.id)
                window = self._follow(approval.call, now)
            case ev.ApprovalAnswered(asked, decision) if asked in self._asking:
                call = self._asking.pop(asked)
                if decision != "deny":
                    self._refused.discard(call.id)
                    self._allowed_at.setdefault(call.id, now - 0.01)
                    window = self._follow(replace(call, status="running"), now)
        self._last_heard = now
        return window

    def extend(self, call: str, end: float) -> None:
        self._save(replace(self.windows[call], end=end))

    def beat(self) -> None:
        """The file's time tells, after a crash, how long the turn lived."""
        self._file.touch()

    def _follow(self, call: ToolCall, now: float) -> Window | None:
        known = self.windows.get(call.id)
        running = call.status == "running"
        # A call that is only reported when it is over began after the event before it.
        start = self._first_seen.setdefault(
            call.id, now - LEAD_SECONDS if running else min(self._last_heard, now - LEAD_SECONDS)
        )
        confined = call.sandboxed and call.id not in self._allowed_at
        if call.id in self._refused or call.status == "denied" or confined:
            return self._save(Window(call.id, start, start)) if known else None
        edits = call.kind in ("edit", "delete", "move")
        paths = {*(call.paths if edits else ()), *(diff.path for diff in call.diffs)}
        anywhere = (
            (edits and not paths)
            or call.kind in ("move", "mcp", "other")
            or (call.kind == "execute" and not only_reads(call.command))
        )
        if not (known or anywhere or paths):
            return None
        ended = known.end if known and known.can_write and known.end < math.inf else now
        window = Window(
            call.id,
            self._allowed_at.get(call.id, start),
            math.inf if running else ended,
            tuple(sorted(paths)),
            anywhere,
            call.command[:_LONGEST_COMMAND] if self._keeps_text else "",
            call.status == "completed",
        )
        return self._save(window)

    def _save(self, window: Window) -> Window | None:
        if self.windows.get(window.call) == window:
            return None
        self.windows[window.call] = window
        save_window(self._file, window)
        return window


def save_window(file: Path, window: Window) -> None:
    append_line(file, asdict(window))


def read_windows(file: Path) -> list[Window]:
    windows = {line["call"]: Window(**line) for line in read_lines(file)}
    return [window for window in windows.values() if window.can_write]
