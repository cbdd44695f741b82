"""Any text, cut anywhere and shown at any width, comes out the same and fits."""

import random

import pytest
from rich.cells import cell_len

from echoink_tui.tui.markdown import text as text_module
from echoink_tui.tui.markdown.text import MarkdownText
from tests.tui.transcript.samples import ANSWER

PIECES = [
    *["\n"] * 8,
    *["\n\n"] * 6,
    *["word ", "two words ", "今天天气好，", "。", "（注）", "👩‍💻", "❤️", "e\u0301", "x" * 50],
    *["# ", "## ", "- ", "* ", "1. ", "2) ", "10. ", "> ", "  ", "    ", "\t", "- [ ] ", "- [x] "],
    *["```", "```python\n", "````", "~~~", "`", "**", "*", "_", "~~", "==", "$$", "$", "%%"],
    *["|", "| a | b |\n", "|---|--:|\n", "---", "===", "<!--", "-->", "<b>", "<br>", "\\", "\r\n"],
    *["[[", "]]", "![[", "[", "]", "(x.md)", "[r]", "[r]: https://example.org\n", "[^1]", "[^1]: "],
    *["[!tip] ", "#tag", " ^id", "&#27;", "&#10;", "&amp;", "\x1b[2J", "\x9b", "\x00", "[/x]"],
]


def noise(rng, pieces):
    return "".join(rng.choices(PIECES, k=pieces))


def streamed(rng, text, width, longest):
    growing, end = MarkdownText(), 0
    while end < len(text):
        end += rng.randint(1, longest)
        growing.update(text[:end])
        for block in growing.blocks[-3:]:
            block.lines(width)
    return growing.lines(width)


@pytest.mark.parametrize("seed", range(8))
def test_any_chunking_gives_the_same_lines(seed):
    rng = random.Random(seed)
    for _ in range(40):
        text, width = noise(rng, rng.randint(1, 80)), rng.randint(8, 60)
        assert streamed(rng, text, width, 9) == MarkdownText(text).lines(width), repr(text)


@pytest.mark.parametrize(
    "text",
    [
        ANSWER * 3,
        "```python\n" + "def f():\n    return 1\n\n" * 120 + "```\nafter",
        "| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 450,
        "1. item\n" * 300,
        "word " * 9000,
        "> quoted\n" * 450,
    ],
    ids=["answer", "fence", "table", "list", "line", "quote"],
)
def test_long_stretches_stream_as_they_would_arrive_whole(text):
    assert streamed(random.Random(0), text, 60, len(text) // 40) == MarkdownText(text).lines(60)


@pytest.mark.parametrize("seed", range(8))
def test_lines_fit_and_hold_no_control_characters(seed):
    rng = random.Random(seed)
    for _ in range(150):
        text, width = noise(rng, rng.randint(1, 60)), rng.randint(40, 100)
        for line in MarkdownText(text).lines(width):
            assert cell_len(line.text) <= width, repr(text)
            assert not any(c < " " or "\x7f" <= c <= "\x9f" for c in line.text), repr(text)


@pytest.mark.parametrize("seed", range(4))
def test_no_word_is_lost_or_doubled(seed):
    rng = random.Random(seed)
    marks = [
        " ",
        " ",
        "\n",
        "\n\n",
        "\n- ",
        "\n1. ",
        "\n> ",
        "\n## ",
        "\n```\n",
        " **",
        "** ",
        "\n    ",
    ]
    for _ in range(30):
        words = [f"w{number}x" for number in range(rng.randint(1, 600))]
        text = "".join(rng.choice(marks) + word for word in words)
        shown = "".join(line.text for line in MarkdownText(text).lines(200))
        assert [shown.count(word) for word in words] == [1] * len(words), repr(text)


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "word ",
        "好",
        "[",
        "[[",
        "*a ",
        "> ",
        "- ",
        "`",
        "|",
        "<!--",
        "a.",
        "==a",
        "%%a\n",
        "\n",
    ],
)
def test_the_end_of_a_huge_text_costs_a_bounded_piece(unit, monkeypatch):
    laid_out = []
    lay_out = text_module.lay_out

    def counted(chunk, *rest):
        laid_out.append(len(chunk.text))
        return lay_out(chunk, *rest)

    monkeypatch.setattr(text_module, "lay_out", counted)
    text = MarkdownText(unit * (300_000 // len(unit)) + "\n\nend")
    assert "end" in "".join(line.text for line in text.blocks[-1].lines(80))
    text.blocks[0].lines(80)
    assert sum(laid_out) < 50_000


def test_finished_blocks_stay_laid_out_while_the_text_grows():
    text = MarkdownText(ANSWER)
    before = list(text.blocks)
    text.update(ANSWER + "\nMore.\n")
    assert text.blocks[: len(before) - 1] == before[:-1]


def test_replaced_text_leaves_nothing_of_the_old():
    text = MarkdownText(ANSWER)
    text.update("New")
    assert [line.text for line in text.lines(40)] == ["", "New"]
