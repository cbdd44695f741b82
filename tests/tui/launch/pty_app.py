"""The real command in a real pty, where keys go through the terminal's parser."""

import os
import subprocess
import sys
import termios
import time
from contextlib import contextmanager

from benchmarks.ttybench.terminal import Terminal

# Takes the pty as its controlling terminal. With a gate, the app's import waits for a byte on it.
_LAUNCH = """
import fcntl, os, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
class Gate:
    def find_spec(self, name, *rest):
        if name == "textual" and "GATE" in os.environ:
            os.read(int(os.environ["GATE"]), 1)
sys.meta_path.insert(0, Gate())
from echoink_tui.cli.entry import main
main()
"""


class AppEnded(AssertionError):
    """It will never show what is waited for."""


class PtyApp:
    def __init__(self, args, held):
        self.terminal = terminal = Terminal()
        self.modes_before = self.modes
        gate, self._gate = os.pipe()
        self.process = subprocess.Popen(
            [sys.executable, "-c", _LAUNCH, *map(str, args)],
            stdin=terminal.child_fd,
            stdout=terminal.child_fd,
            stderr=terminal.child_fd,
            env=os.environ | {"TERM": "xterm-256color"} | ({"GATE": str(gate)} if held else {}),
            pass_fds=[gate],
            start_new_session=True,
        )
        os.close(gate)

    @property
    def modes(self):
        return termios.tcgetattr(self.terminal.fd)

    @property
    def text(self):
        return self.terminal.text

    @property
    def draft(self):
        return [row[3:].rstrip(" │") for row in self.text.split("\n") if row.startswith(" │")]

    def type(self, keys):
        self.terminal.write(keys)

    def finish_loading(self):
        os.write(self._gate, b"x")

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.text
            had_ended = self.process.poll() is not None and not self.terminal.backlog
            self.terminal.step()
            if had_ended and not self.terminal.backlog and not condition():
                raise AppEnded(self.text)

    def see(self, text):
        self.until(lambda: text in self.text)

    def exit_code(self):
        self.until(lambda: self.process.poll() is not None)
        return self.process.returncode

    def close(self):
        self.process.terminate()
        try:
            self.exit_code()
        finally:
            self.process.kill()
            os.close(self._gate)
            self.terminal.close()


@contextmanager
def pty_app(*args, held=False):
    """With `held`, the app stays on its early screen until `finish_loading`."""
    app = PtyApp(args, held)
    try:
        yield app
    finally:
        app.close()
