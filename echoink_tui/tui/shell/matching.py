"""What typing into any list's filter keeps."""

from collections.abc import Callable

from echoink_tui.plaintext import folded


def matcher(query: str) -> Callable[[str], bool]:
    """Every word must occur, in any case, width or Unicode form."""
    words = folded(query).split()

    def matches(text: str) -> bool:
        return not words or all(map(folded(text).__contains__, words))

    return matches
