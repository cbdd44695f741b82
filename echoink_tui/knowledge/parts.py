"""Cuts sources into parts that an agent can take at once, and packs the parts into batches."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from echoink_tui.knowledge.extraction import is_image
from echoink_tui.knowledge.library import Document, Edition

_MOST_IMAGES = 8


@dataclass(frozen=True)
class Part:
    edition: Edition
    end: int = 0
    """Where in the source's text it stops."""
    number: int = 1
    total: int = 1

    @property
    def path(self) -> str:
        return self.edition.path

    @property
    def is_last(self) -> bool:
        return self.number == self.total


Batch = list[tuple[Part, str]]
"""Each part with its text."""


def cut(document: Document, size: int, done: int = 0) -> Batch:
    """The parts from `done` on. Together they hold every character, and each ends at a break."""
    text, ends = document.text.text, [done]
    while len(text) - ends[-1] > size:
        left = len(text) - ends[-1]
        even = left // -(-left // size)  # so that the last part is no scrap
        window = (ends[-1] + even // 2, ends[-1] + min(size, even + size // 10))
        breaks = (text.rfind(mark, *window) for mark in ("\n\n", "\n", "。", ". ", " "))
        ends.append(next((at + 1 for at in breaks if at >= 0), window[1]))
    ends.append(len(text))
    earlier = -(-done // size)
    total = earlier + len(ends) - 1
    return [
        (Part(document.edition, end, earlier + number, total), text[ends[number - 1] : end])
        for number, end in enumerate(ends[1:], 1)
    ]


def packed(parts: Iterable[tuple[Part, str]], count: int, size: int) -> Iterator[Batch]:
    """Images go by themselves, since their pages always wait for review."""
    batch: Batch = []
    for part, text in parts:
        if batch and (
            len(batch) >= (min(count, _MOST_IMAGES) if is_image(part.path) else count)
            or sum(len(words) for _part, words in batch) + len(text) > size
            or part.path == batch[-1][0].path
            or is_image(part.path) != is_image(batch[-1][0].path)
        ):
            yield batch
            batch = []
        batch.append((part, text))
    if batch:
        yield batch
