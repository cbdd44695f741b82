"""Turns the terminal's bytes into events, where Textual's own parser falls short."""

from collections.abc import Iterable, Iterator

from textual import _xterm_parser, events
from textual._ansi_sequences import ANSI_SEQUENCES_KEYS
from textual._time import get_time
from textual.message import Message

# An input method sends all that it commits as one sequence, of about six bytes a character.
# Textual gives up after 32, and types the sequence out.
_xterm_parser._MAX_SEQUENCE_SEARCH_THRESHOLD = 4096  # type: ignore[misc,unused-ignore]


_PASTE_START, _PASTE_END = _xterm_parser.BRACKETED_PASTE_START, _xterm_parser.BRACKETED_PASTE_END


class KeyParser(_xterm_parser.XTermParser):
    _pasted: list[str] | None = None

    @property
    def patience(self) -> float | None:
        """Seconds until `tick` takes an escape for the key itself, if one has just arrived."""
        return self._timeout_time and max(self._timeout_time - get_time(), 0)

    def feed(self, data: str) -> Iterator[Message]:
        """Takes a paste in one piece. Textual reads it a character at a time."""
        while data:
            if self._pasted is None:
                keys, started, data = data.partition(_PASTE_START)
                yield from super().feed(keys) if keys else ()
                self._pasted = [""] if started else None
            else:
                # The last piece is kept short, since the end's mark may have begun in it.
                text, ended, data = (self._pasted.pop() + data).partition(_PASTE_END)
                self._pasted += [text[: -len(_PASTE_END)], text[-len(_PASTE_END) :]]
                if ended:
                    text, self._pasted = "".join(self._pasted), None
                    yield events.Paste(text.replace("\x00", ""))

    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[events.Key]:
        """Most terminals send Alt as an escape before the key.

        Textual would wait for more, and then report a plain Enter, or a letter to be typed.
        """
        if len(sequence) == 2 and sequence not in ANSI_SEQUENCES_KEYS:
            key = sequence[1]
            if key == "\r":
                return [events.Key("alt+enter", None)]
            if key.isascii() and (key.islower() or key.isdigit()):
                return [events.Key(f"alt+{key}", None)]
        return super()._sequence_to_key_events(sequence, alt)
