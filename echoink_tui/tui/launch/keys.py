"""Turns the terminal's bytes into events, where Textual's own parser falls short."""

from collections.abc import Iterable

from textual import _xterm_parser, events
from textual._ansi_sequences import ANSI_SEQUENCES_KEYS

# An input method sends all that it commits as one sequence, of about six bytes a character.
# Textual gives up after 32, and types the sequence out.
_xterm_parser._MAX_SEQUENCE_SEARCH_THRESHOLD = 4096  # type: ignore[misc,unused-ignore]


class KeyParser(_xterm_parser.XTermParser):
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
