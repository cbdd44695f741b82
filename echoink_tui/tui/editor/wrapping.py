"""Where a line breaks into rows. Patterns do the work, so a megabyte wraps in a few frames.

A line is first turned into its shape: a string with one character for each cell that it takes.
"""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

from rich.cells import get_character_cell_size

from echoink_tui.tui.markdown.lines import NEVER_FIRST

TAB_CELLS = 4

_WIDE, _CLOSING, _REST = "\x01", "\x02", "\x03"
_STAND_INS = {
    **{code: chr(0x2400 + code) for code in range(32)},
    **dict.fromkeys([*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)], "�"),
    **dict.fromkeys(range(0xDC80, 0xDD00), "�"),
    ord("\t"): " " * TAB_CELLS,
}


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        # The selector that asks for an emoji widens the character before it.
        cells = 1 if character == "\ufe0f" else sum(map(get_character_cell_size, shown(character)))
        if character == "\ufe0f":
            shape = _REST
        elif cells > 1:
            shape = (_CLOSING if character in NEVER_FIRST else _WIDE) + _REST * (cells - 1)
        else:
            shape = (" " if character == " " else "x") * cells
        self[code] = shape
        return shape


_SHAPES = _Shapes()


def shown(text: str) -> str:
    """With a visible stand-in for each character that the terminal would act on."""
    return text if text.isprintable() else text.translate(_STAND_INS)


def count_rows(line: str, width: int) -> int:
    shape = _shape(line)
    return len(_row(width).findall(shape)) if len(shape) > width else 1


@lru_cache(256)
def breaks(line: str, width: int) -> list[int]:
    """The offsets at which the second and later rows begin."""
    shape = _shape(line)
    cells = list(accumulate(map(len, _row(width).findall(shape))))[:-1]
    if shape is line or not cells:
        return cells
    ends = cell_ends(line)
    return [bisect_right(ends, cell) for cell in cells]


def cell_ends(text: str) -> list[int]:
    """For each character, how many cells the text takes up to its end."""
    return list(accumulate(map(len, map(_SHAPES.__getitem__, map(ord, text)))))


def count_cells(text: str) -> int:
    return len(_shape(text))


def _shape(line: str) -> str:
    return line if line.isascii() and line.isprintable() else line.translate(_SHAPES)


@lru_cache(8)
def _row(width: int) -> re.Pattern[str]:
    between_words = f"$|(?<=[ {_REST}])(?![{_REST}{_CLOSING}])|(?={_WIDE})"
    return re.compile(f".{{1,{width}}}(?:{between_words})|.{{1,{width}}}(?!{_REST})|.{_REST}*")
