from dataclasses import replace

import pytest

from echoink_tui.protocol import events as ev
from echoink_tui.protocol.steps import FileChange, Thought, ToolCall, Usage
from echoink_tui.tui.transcript.style import TranscriptStyle
from tests.tui.transcript.samples import TranscriptApp, full_turn, turn

pytestmark = pytest.mark.anyio
MARKUP = "a [/x] [[my note]] [b"


def rows(app):
    """As composed for the terminal, without the scrollbar."""
    return [strip.text[:-1].strip() for strip in app.screen._compositor.render_strips()]


def screen(app):
    return "\n".join(rows(app))


def place(app, text):
    lines = [strip.text for strip in app.screen._compositor.render_strips()]
    return next((line.index(text), y) for y, line in enumerate(lines) if text in line)


def numbered(count):
    return "".join(f"line {number}\n\n" for number in range(count))


async def show(pilot, state):
    pilot.app.view.update_turn(state)
    pilot.app.view.redraw()
    await pilot.pause()


async def drag(pilot, start, end):
    await pilot.mouse_down(offset=start)
    await pilot.hover(offset=end)
    await pilot.mouse_up(offset=end)


async def test_steps_fold_into_one_line_and_open_one_by_one():
    app = TranscriptApp(replace(full_turn(), answer="Done.", plan=()))
    async with app.run_test(size=(90, 40)) as pilot:
        assert "▸ Worked for 14 s · 2 commands · 1 edit · 1 denied" in screen(app)
        assert "Edit Kyoto.md" not in screen(app)
        await pilot.click(offset=place(app, "Worked for"))
        assert [row for row in rows(app) if row.startswith("│")] == [
            "│ ▸ ✻ Finding the drafts",
            "│ ▸ ✓ Search",
            "│ ▸ ✓ Edit Kyoto.md",
            "│   ⊘ rm Draft.md · denied",
        ]
        await pilot.click(offset=place(app, "Edit Kyoto.md"))
        assert "- Go in April." in screen(app)
        assert "+ Go in March." in screen(app)
        assert "rg -l Kyoto" not in screen(app)
        await pilot.press("t")
        assert "Go in March." not in screen(app)


async def test_chips_and_usage_stay_visible_and_lead_on():
    app = TranscriptApp(full_turn())
    async with app.run_test() as pilot:
        assert "Kyoto.md +30 −7   Temples.md +11  Review" in screen(app)
        assert "8.1k tokens · 12% of context" in screen(app)
        await pilot.click(offset=place(app, "Temples.md +11"))
        await pilot.click(offset=place(app, "Review"))
        assert app.heard == [("path", "travel/Temples.md", "1"), ("review", "1")]


async def test_many_files_are_counted_not_listed():
    files = tuple(FileChange(f"{number}.md", "added", 1) for number in range(5000))
    app = TranscriptApp(turn(files=files))
    async with app.run_test():
        assert "and 4992 more" in screen(app)


async def test_settings_hide_reasoning_and_usage():
    app = TranscriptApp(turn(steps=(Thought("secret plan"),), usage=Usage(10, 5)))
    async with app.run_test() as pilot:
        await pilot.press("t")
        assert "secret plan" in screen(app)
        assert "15 tokens" in screen(app)
        app.view.configure(TranscriptStyle(show_reasoning=False, show_usage=False))
        await pilot.pause()
        assert "secret plan" not in screen(app)
        assert "tokens" not in screen(app)


async def test_markup_is_shown_literally_in_prompt_tool_and_error():
    end = ev.TurnEnded("failed", 1, error=MARKUP, next_step=MARKUP)
    app = TranscriptApp(
        turn(prompt=MARKUP, steps=(ToolCall("a", "read", MARKUP, "failed"),), end=end)
    )
    async with app.run_test() as pilot:
        await pilot.press("t")
        assert screen(app).count(MARKUP) == 4


async def test_escapes_never_reach_the_screen_even_half_arrived():
    nasty = "a\x1b[2Jb\x1b]0;title\x07c\x9b2Jd"
    app = TranscriptApp()
    async with app.run_test() as pilot:
        for end in range(1, len(nasty) + 1):
            part = nasty[:end]
            call = ToolCall("a", "read", part, "running", command=part, output=part, paths=(part,))
            await show(pilot, turn(prompt=nasty, answer=part, steps=(call,), ended=False))
            app.view._turns["1"].opened |= {"steps", "step 0"}
            assert screen(app).replace("\n", "").isprintable()
        assert "abcd" in rows(app)


async def test_follows_only_while_at_the_end():
    app = TranscriptApp()
    async with app.run_test() as pilot:
        await show(pilot, turn(answer=numbered(100), ended=False))
        assert "line 99" in rows(app)
        await pilot.press("pageup")
        before = rows(app)
        assert "line 99" not in before
        await show(pilot, turn(answer=numbered(200), ended=False))
        assert rows(app) == before
        await pilot.press("end")
        await show(pilot, turn(answer=numbered(250), ended=False))
        assert "line 249" in rows(app)
        await pilot.press("pageup", "pagedown")
        await show(pilot, turn(answer=numbered(300)))
        assert "line 299" in rows(app)


async def test_the_end_of_a_turn_is_drawn_without_being_asked():
    app = TranscriptApp(turn(answer="Half", ended=False))
    async with app.run_test() as pilot:
        app.view.update_turn(turn(answer="Half and the rest"))
        while "Half and the rest" not in rows(app):
            await pilot.pause()


async def test_paging_up_shows_every_line_once():
    app = TranscriptApp(*(turn(str(n), answer=f"answer {n} " + "word " * 60) for n in range(12)))
    async with app.run_test() as pilot:
        seen = set()
        for _ in range(8):
            seen |= {row.split()[1] for row in rows(app) if row.startswith("answer")}
            await pilot.press("pageup")
        assert seen == {str(n) for n in range(12)}


async def test_a_resize_keeps_the_place():
    text = "".join(f"para {number} " + "word " * 30 + "\n\n" for number in range(100))
    app = TranscriptApp(turn(answer=text))
    async with app.run_test() as pilot:
        await pilot.press("pageup", "pageup")
        block = app.view.top.block
        await pilot.resize_terminal(50, 24)
        assert app.view.top.block == block
        await pilot.press("end")
        await pilot.resize_terminal(100, 12)
        assert "para 99" in screen(app)


async def test_only_the_turns_in_sight_are_laid_out():
    app = TranscriptApp(*(turn(str(n), answer=numbered(30)) for n in range(1000)))
    async with app.run_test():
        assert "line 29" in rows(app)
        assert sum(section._answer is not None for section in app.view._turns.values()) == 1


async def test_earlier_turns_are_asked_for_once_and_move_nothing():
    app = TranscriptApp(turn("9", "latest", numbered(40)), has_earlier=True)
    async with app.run_test() as pilot:
        assert app.heard == []
        await pilot.press("home", "up")
        assert app.heard == ["earlier"]
        before = place(app, "latest")
        app.view.prepend([turn("8", "older", numbered(40))], has_earlier=False)
        await pilot.pause()
        assert place(app, "latest") == before


async def test_a_selection_copies_text_as_written():
    prose = "start " + "word " * 20 + "今天天气好" * 12 + " finish"
    app = TranscriptApp(turn(answer=f"{prose}\n\n```\nif a:\n    stop\n```"))
    async with app.run_test() as pilot:
        x, y = place(app, "stop")
        await drag(pilot, place(app, "start"), (x + 8, y))
        await pilot.press("y")
        assert app.clipboard == f"{prose}\n\nif a:\n    stop"


async def test_a_selection_stays_on_its_text_while_the_answer_grows():
    app = TranscriptApp(turn(answer=numbered(30), ended=False))
    async with app.run_test() as pilot:
        x, y = place(app, "line 28")
        await drag(pilot, (x, y), (x + 20, y))
        await show(pilot, turn(answer=numbered(90), ended=False))
        assert app.screen.get_selected_text() == "line 28"


async def test_copy_without_a_selection_gives_the_markdown():
    app = TranscriptApp(turn(answer="**bold** [[link]]"))
    async with app.run_test() as pilot:
        await pilot.press("y")
        assert app.clipboard == "**bold** [[link]]"


async def test_links_are_followed_by_keyboard():
    app = TranscriptApp(turn(answer="[[One]] and [[Two]]"))
    async with app.run_test() as pilot:
        await pilot.press("right", "right", "enter", "left", "enter")
        assert app.heard == [("wiki", "Two", "1"), ("wiki", "One", "1")]


async def test_a_long_prompt_is_folded():
    app = TranscriptApp(turn(prompt="\n".join(f"row {n}" for n in range(30))))
    async with app.run_test(size=(80, 50)) as pilot:
        assert "row 29" not in screen(app)
        await pilot.click(offset=place(app, "Show 18 more lines"))
        assert "row 29" in screen(app)


async def test_without_colour_a_selection_and_the_cursor_still_show(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    app = TranscriptApp(turn(answer="plain words [[Link]]"))
    async with app.run_test() as pilot:
        x, y = place(app, "plain")
        await drag(pilot, (x, y), (x + 4, y))
        await pilot.press("right")
        row = app.screen._compositor.render_strips()[y]
        assert [s.text for s in row if s.style.reverse and s.text.strip()] == ["plain", "Link"]
