"""Textual's terminal driver, made to take over from the early screen without losing a key."""

import os
import select
from codecs import getincrementaldecoder
from contextlib import suppress
from typing import ClassVar

from textual._ansi_sequences import SYNC_END, SYNC_START
from textual.drivers.linux_driver import LinuxDriver

from echoink_tui.tui.launch.early import ENTER_SCREEN, EarlyScreen
from echoink_tui.tui.launch.keys import KeyParser


class TerminalDriver(LinuxDriver):
    early: ClassVar[EarlyScreen | None] = None
    """Textual makes the driver itself, so this is how it is given one."""
    _typed_early = b""
    _frame = ""
    _woken = _wake = -1
    """A pipe that ends the input thread, which would otherwise have to poll."""

    def start_application_mode(self) -> None:
        if early := self.early:
            self._typed_early = early.hand_over()
        self._woken, self._wake = os.pipe()
        super().start_application_mode()  # type: ignore[no-untyped-call]
        if early:
            self.attrs_before, TerminalDriver.early = early.original_modes, None

    def disable_input(self) -> None:
        if self._wake >= 0:
            os.close(self._wake)
            super().disable_input()
            os.close(self._woken)
            self._woken = self._wake = -1

    def write(self, data: str) -> None:
        """At once: on a slow link, a writing thread would queue stale frames ahead of an echo."""
        if self.early and data == ENTER_SCREEN:
            return  # Entering it again would blank it until the first frame.
        if data == SYNC_START or (self._frame and data != SYNC_END):
            self._frame += data  # One write a frame is one packet over SSH.
            return
        data, self._frame = self._frame + data, ""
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
        while True:
            for event in parser.feed(text) if (text := decode(data)) else parser.tick():
                self.process_message(event)
            data = b""
            ready = select.select([self.fileno, self._woken], [], [], parser.patience)[0]
            if self._woken in ready:
                return
            if ready:
                with suppress(OSError):
                    data = os.read(self.fileno, 4096)
                if not data:
                    return
