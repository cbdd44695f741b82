"""Textual's terminal driver, made to take over from the early screen without losing a key."""

import os
import select
from codecs import getincrementaldecoder
from contextlib import suppress
from typing import ClassVar

from textual.drivers.linux_driver import LinuxDriver

from echoink_tui.tui.launch.early import ENTER_SCREEN, EarlyScreen
from echoink_tui.tui.launch.keys import KeyParser

_POLL_SECONDS = 0.1


class TerminalDriver(LinuxDriver):
    early: ClassVar[EarlyScreen | None] = None
    """Textual makes the driver itself, so this is how it is given one."""
    _typed_early = b""

    def start_application_mode(self) -> None:
        if early := self.early:
            self._typed_early = early.hand_over()
        super().start_application_mode()  # type: ignore[no-untyped-call]
        if early:
            self.attrs_before, TerminalDriver.early = early.original_modes, None

    def write(self, data: str) -> None:
        """At once: on a slow link, a writing thread would queue stale frames ahead of an echo."""
        if self.early and data == ENTER_SCREEN:
            return  # Entering it again would blank it until the first frame.
        rest = memoryview(data.encode(errors="replace"))
        with suppress(OSError):  # The terminal has gone, and a signal is about to say so.
            while rest:
                try:
                    rest = rest[os.write(1, rest) :]
                except BlockingIOError:
                    select.select([], [1], [])

    def run_input_thread(self) -> None:
        parser, decode = KeyParser(), getincrementaldecoder("utf-8")("replace").decode
        data, self._typed_early = self._typed_early, b""
        while not self.exit_event.is_set():
            for event in parser.feed(text) if (text := decode(data)) else parser.tick():
                self.process_message(event)
            data = b""
            if select.select([self.fileno], [], [], _POLL_SECONDS)[0]:
                with suppress(OSError):
                    data = os.read(self.fileno, 4096)
                if not data:
                    return
