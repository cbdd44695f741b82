"""A pty with an emulated screen."""

import codecs
import contextlib
import fcntl
import os
import re
import select
import struct
import termios
from collections import deque
from collections.abc import Callable
from time import monotonic as now

import pyte

COLUMNS, ROWS = 120, 40

# Colours, strings and private modes do not change the text, and pyte is slow or wrong on them.
SKIPPED = re.compile(
    r"\x1b\[[0-9;:]*m|\x1b\[[<=>?][0-9;:]*[ -/]*[@-~]|\x1b\[[0-9;]*[ -/]+[@-~]"
    r"|\x1b[\]P_^][^\x07\x1b]*(?:\x07|\x1b\\)"
)
UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|[\]P_^][^\x07\x1b]*\x1b?)?\Z")
REPLIES = {
    "\x1b[?2026$p": "\x1b[?2026;2$y",
    "\x1b]10;?": "\x1b]10;rgb:dddd/dddd/dddd\x1b\\",
    "\x1b]11;?": "\x1b]11;rgb:1111/1111/1111\x1b\\",
}


class Screen(pyte.Screen):
    """A pyte screen that also scrolls regions, as inline interfaces need."""

    def scroll_up(self, count: int = 1) -> None:
        self._scroll(count, self.margins.bottom if self.margins else self.lines - 1, self.index)

    def scroll_down(self, count: int = 1) -> None:
        self._scroll(count, self.margins.top if self.margins else 0, self.reverse_index)

    def _scroll(self, count: int, edge: int, step: Callable[[], None]) -> None:
        saved, self.cursor.y = self.cursor.y, edge
        for _ in range(count or 1):
            step()
        self.cursor.y = saved


class Stream(pyte.Stream):
    csi = pyte.Stream.csi | {"S": "scroll_up", "T": "scroll_down"}
    events = pyte.Stream.events | {"scroll_up", "scroll_down"}


class Terminal:
    """A pty and its screen. Output is timed on arrival, so slow emulation is not counted."""

    def __init__(self) -> None:
        self.fd, self.child_fd = os.openpty()
        modes = termios.tcgetattr(self.child_fd)
        modes[3] &= ~termios.ECHO  # Only the client may echo a key.
        termios.tcsetattr(self.child_fd, termios.TCSANOW, modes)
        os.set_blocking(self.fd, False)
        self.screen = Screen(COLUMNS, ROWS)
        self.screen.write_process_input = self.write  # type: ignore[method-assign,assignment]
        self.stream = Stream(self.screen)
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self.held = self.text = ""
        self.backlog: deque[tuple[float, str]] = deque()
        self.rows: dict[int, str] = {}
        self.changed_at = now()
        self.resize(COLUMNS, ROWS)

    def write(self, text: str) -> None:
        with contextlib.suppress(BlockingIOError):
            os.write(self.fd, text.encode())

    def is_raw(self) -> bool:
        return not termios.tcgetattr(self.child_fd)[3] & termios.ICANON

    def resize(self, columns: int, rows: int) -> None:
        self.screen.resize(rows, columns)
        self._read_screen(self.changed_at)
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def step(self) -> None:
        """Take in what the client has written, then emulate a small piece of the backlog."""
        timeout = 0 if self.backlog else 0.005
        for _ in range(64):
            if not select.select([self.fd], [], [], timeout)[0]:
                break
            timeout, arrived = 0, now()
            text = self.held + self.decoder.decode(os.read(self.fd, 65536))
            tail = UNFINISHED.search(text)
            text, self.held = (text[: tail.start()], tail[0]) if tail else (text, "")
            for query, reply in REPLIES.items():
                if query in text:
                    self.write(reply)
            text = SKIPPED.sub("", text)
            self.backlog.extend((arrived, text[i : i + 600]) for i in range(0, len(text), 600))
        if self.backlog:
            arrived, text = self.backlog.popleft()
            self.stream.feed(text)
            self._read_screen(arrived)

    def _read_screen(self, arrived: float) -> None:
        screen = self.screen
        for y in screen.dirty:
            line = screen.buffer[y]
            self.rows[y] = "".join([line[x].data for x in range(screen.columns)]).rstrip()
        screen.dirty.clear()
        text = "\n".join(self.rows.get(y, "") for y in range(screen.lines))
        if text != self.text:
            self.text, self.changed_at = text, arrived

    def close(self) -> None:
        os.close(self.fd)
        os.close(self.child_fd)
