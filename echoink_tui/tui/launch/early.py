"""A stand-in for the app while it loads: it shows what is typed, and keeps every byte of it.

It is up before anything else is imported, so it uses only modules that are built in or tiny.
"""

import _thread
import os
import select
import termios

ENTER_SCREEN = "\x1b[?1049h"
# Without bracketed paste, the first line of a pasted text would be sent as a message.
_OPEN = f"{ENTER_SCREEN}\x1b[2J\x1b[?2004h\x1b[?7l\x1b[1;2H\x1b[2mEchoInk\x1b[0m"
_CLOSE = "\x1b[?7h\x1b[?2004l\x1b[?1049l"
_ROWS_BELOW_COMPOSER = 2
_BYTES_SHOWN = 2000
_IFLAG, _LFLAG = 0, 3


class EarlyScreen:
    def __init__(self) -> None:
        self.original_modes = termios.tcgetattr(0)
        self._typed = bytearray()
        self._is_ours = True
        self._woken, self._wake = os.pipe()
        self._echoing = _thread.allocate_lock()

    def open(self) -> None:
        modes = termios.tcgetattr(0)
        # Signals stay on, so that Ctrl+C ends a launch that hangs.
        modes[_LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.IEXTEN)
        modes[_IFLAG] &= ~(termios.ICRNL | termios.IXON)
        modes[-1][termios.VMIN] = 1
        termios.tcsetattr(0, termios.TCSANOW, modes)
        if self.original_modes[_IFLAG] & termios.ICRNL and select.select([0], [], [], 0)[0]:
            # Typed before the modes changed, when the terminal still turned Enter into Ctrl+J.
            self._typed += os.read(0, 65536).replace(b"\n", b"\r")
        os.write(1, (_OPEN + self._composer()).encode())
        _thread.start_new_thread(self._echo, ())

    def hand_over(self) -> bytes:
        """All that was typed. Restoring the terminal is now the caller's job."""
        self._is_ours = False
        os.close(self._wake)
        with self._echoing:
            os.close(self._woken)
        return bytes(self._typed)

    def close(self) -> None:
        """Restore the terminal, unless the app has taken it over."""
        if self._is_ours:
            self.hand_over()
            if os.isatty(0):  # not once the terminal has gone
                os.write(1, _CLOSE.encode())
                termios.tcsetattr(0, termios.TCSANOW, self.original_modes)

    def _echo(self) -> None:
        self._echoing.acquire()
        try:
            while self._is_ours and select.select([0, self._woken], [], [])[0] == [0]:
                if not (data := os.read(0, 65536)):
                    return
                self._typed += data
                os.write(1, self._composer().encode())
        except OSError:
            pass  # The terminal has gone, which the main thread learns by a signal.
        finally:
            self._echoing.release()

    def _composer(self) -> str:
        columns, rows = os.get_terminal_size(1)
        text = last_line(self._typed[-_BYTES_SHOWN:].decode(errors="ignore"))
        room = max((columns - 6) // (1 if text.isascii() else 2), 1)
        return f"\x1b[{max(rows - _ROWS_BELOW_COMPOSER, 1)};2H\x1b[K│ {text[-room:]}"


def last_line(typed: str) -> str:
    """Roughly what the composer will hold. Only the app acts on keys such as the arrows."""
    line: list[str] = []
    characters = iter(typed)
    for character in characters:
        if character == "\x1b":
            if next(characters, "") in "[O":
                next((final for final in characters if "@" <= final <= "~"), None)
        elif character in "\x7f\x08":
            del line[-1:]
        elif character in "\r\n\x15":
            line.clear()
        elif character.isprintable():
            line.append(character)
    return "".join(line)
