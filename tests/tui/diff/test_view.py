import random

import pytest
from rich.cells import cell_len
from textual.app import App

from echoink_tui.tui.diff.view import DiffView
from tests.support.turns import until

pytestmark = pytest.mark.anyio


class Showing(App):
    def __init__(self, old, new):
        super().__init__()
        self.view = DiffView()
        self.texts = old, new

    def compose(self):
        yield self.view

    def on_mount(self):
        self.view.show(*self.texts, "Note.md")

    def strips(self):
        return [self.view.render_line(y) for y in range(self.view.virtual_size.height)]

    def rows(self):
        return [" ".join(strip.text.split()) for strip in self.strips()]

    def marked(self):
        return [part.text for strip in self.strips() for part in strip if part.style.bold][1::2]


async def test_a_wide_view_puts_a_rewritten_line_beside_its_earlier_self():
    app = Showing("Title\nGo in April.\n", "Title\nA new thought\nGo in late March.\n")
    async with app.run_test(size=(100, 10)):
        assert app.rows() == [
            "1 Title │1 Title",
            "│2 + A new thought",
            "2 - Go in April. │3 + Go in late March.",
        ]


async def test_a_narrow_view_is_unified_and_marks_chinese_by_character():
    app = Showing("今天天气很好\n", "今天天气不好\n")
    async with app.run_test(size=(40, 10)):
        assert app.rows() == ["1 - 今天天气很好", "1 + 今天天气不好"]
        assert app.marked() == ["很", "不"]


async def test_a_click_opens_a_folded_stretch():
    old = "".join(f"line {n}\n" for n in range(9))
    app = Showing(old, old + "end\n")
    async with app.run_test(size=(40, 20)) as pilot:
        assert app.rows() == ["⋯ 7 unchanged lines", "8 line 7", "9 line 8", "10 + end"]
        await pilot.click(DiffView, offset=(5, 0))
        assert len(app.rows()) == 10


async def test_properties_are_named_and_escapes_stay_text():
    app = Showing("---\nat: 21:30\nold: 1\n---\n", "---\nat: 22:00\n---\n\x1b[2J [/x]\n")
    async with app.run_test(size=(60, 20)):
        rows = app.rows()
    assert rows[:2] == ["Property at: 21:30 → 22:00", "Removed property old"]
    assert rows[-1] == "4 + ␛[2J [/x]"


async def test_a_change_of_line_ends_alone_can_be_seen():
    app = Showing("a\r\n", "a\n")
    async with app.run_test(size=(40, 5)):
        assert app.rows() == ["1 - a␍␊", "1 + a␊"]


@pytest.mark.parametrize("width", [24, 61, 100])
async def test_wrapping_shows_every_new_character_within_the_width(width):
    chance = random.Random(width)
    words = ["tea", "茶叶，", "x" * 70, "é", "👍", "\t", " ", " ", "\n"]
    old, new = ("".join(chance.choices(words, k=150)) + "\n" for _ in range(2))
    app = Showing(old if width > 80 else None, new)
    async with app.run_test(size=(width, 20)):
        app.view.toggle_folds()
        rows = [strip.text for strip in app.strips()]
    assert {cell_len(row) for row in rows} == {width - 1}
    right = "".join(row.rpartition("│")[2] for row in rows)
    assert [c for c in right if c not in " +0123456789"] == [c for c in new if not c.isspace()]


async def test_the_last_hunk_of_a_long_diff_can_be_reached_at_once():
    old = [f"line {n}\n" for n in range(6000)]
    new = [f"{line[:-1]} changed\n" if n % 3 == 0 else line for n, line in enumerate(old)]
    app = Showing("", "")
    async with app.run_test(size=(60, 10)):
        app.view.show("".join(old), "".join(new), "Long.md")
        app.view.go_to(1999)
        assert "▌5998 + line 5997 changed" in [
            app.view.render_line(y).text.strip() for y in range(10)
        ]


async def test_a_long_diff_grows_to_its_full_height_by_itself():
    app = Showing(None, "line\n" * 3000)
    async with app.run_test(size=(60, 10)):
        await until(lambda: app.view.virtual_size.height >= 3000)
        app.view.scroll_end(animate=False, immediate=True)
        assert app.view.render_line(9).text.strip() == "3000 + line"
