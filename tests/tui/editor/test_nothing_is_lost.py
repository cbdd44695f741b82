import os
import random
import resource
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from echoink_tui.changes.writing import recover
from echoink_tui.store.home import find_home
from echoink_tui.writing.drafts import Drafts
from echoink_tui.writing.understanding import Understandings
from tests.support.app import paste, running_app, screen_text, see
from tests.support.keyboard import BACKSPACE, ENTER, answer_dialog, ctrl, run_command, told, type_in
from tests.support.notes import write_notes
from tests.support.turns import until
from tests.tui.editor.driving import NOTE, editing, editor_of, save
from tests.tui.launch.pty_app import pty_app

pytestmark = pytest.mark.anyio
FORMATS = Path(__file__).parents[2] / "formats" / "writing"
BODY = "\n" + "A line that nobody touches.\n" * 20_000
KILLS = int(os.environ.get("ECHOINK_TEST_KILLS", 3))


@contextmanager
def terminal_editing(vault):
    with pty_app(vault, "--agent", "builtin") as app:
        app.see("F1 help")
        app.type(ctrl("n"))
        app.see("New note")
        app.type(NOTE + ENTER)
        app.see("nobody touches")
        yield app


def kill(app):
    app.process.kill()
    app.exit_code()


def draft_of(vault):
    drafts = Drafts(find_home(vault))
    try:
        return drafts.get(NOTE)
    finally:
        drafts.close()


async def test_unsaved_text_survives_a_kill_and_meets_later_changes(vault):
    write_notes(vault, {NOTE: BODY})
    with terminal_editing(vault) as app:
        app.type("typed")
        app.until(lambda: (draft := draft_of(vault)) and draft.text.startswith("typed"))
        kill(app)
    (vault / NOTE).write_text(f"{BODY}synced")
    async with running_app(vault) as (app, pilot):
        await told(app, "Unsaved text was kept for Kyoto.md")
        await run_command(app, "Resume unsaved")
        await answer_dialog(app, "Unsaved notes", ENTER)
        await save(pilot, await editor_of(app, NOTE))
    assert ((vault / NOTE).read_text(), draft_of(vault)) == (f"typed{BODY}synced", None)


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_during_saves_leaves_a_whole_note(vault, seed):
    write_notes(vault, {NOTE: BODY})
    with terminal_editing(vault) as app:
        app.type(f"Q{ctrl('s')}")
        app.until(lambda: (vault / NOTE).read_text().startswith("Q"))
        end = time.monotonic() + random.Random(seed).uniform(0.02, 0.4)
        while time.monotonic() < end:
            app.type(f"Q{ctrl('s')}")
            app.terminal.step()
        saved = (vault / NOTE).read_text().count("Q")
        kill(app)
    recover(find_home(vault))
    text, draft = (vault / NOTE).read_text(), draft_of(vault)
    assert (text.lstrip("Q"), os.listdir(vault)) == (BODY, [NOTE])
    assert text.count("Q") >= saved
    assert draft is None or draft.text.lstrip("Q") == BODY


async def test_on_a_full_disk_the_note_and_the_text_stay(vault):
    async with editing(vault, BODY) as (pilot, pane):
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(BODY) // 2, limits[1]))
        try:
            await pilot.press("x", "ctrl+s")
            await told(pilot.app, "would not survive a crash")
            await told(pilot.app, "File too large")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert ((vault / NOTE).read_text(), os.listdir(vault)) == (BODY, [NOTE])
        await save(pilot, pane)
    assert (vault / NOTE).read_text() == f"x{BODY}"


async def test_a_read_only_note_is_not_replaced_and_the_text_is_kept(vault):
    async with editing(vault, "one") as (pilot, _pane):
        (vault / NOTE).chmod(0o444)
        await pilot.press("x", "ctrl+s")
        await told(pilot.app, "marked read-only")
    assert ((vault / NOTE).read_text(), draft_of(vault).text) == ("one", "xone")


async def test_a_second_window_leaves_the_first_ones_draft_alone(vault):
    async with editing(vault, "one") as (_pilot, _pane), editing(vault) as (pilot, _other):
        await pilot.press("x")
    assert draft_of(vault).text == "xone"


async def test_a_burst_of_keys_is_saved_in_order(vault):
    async with editing(vault, "") as (pilot, _pane):
        type_in(pilot.app, "abx", BACKSPACE, ENTER, "今天", ctrl("s"))
        await until(lambda: (vault / NOTE).read_text() == "ab\n今天")


async def test_the_stored_formats_open(vault):
    home = find_home(vault)
    shutil.copy(FORMATS / "drafts.sqlite", home.data)
    shutil.copytree(FORMATS / "understanding-1", home.cache / "understanding-1")
    known = Understandings(home).get(NOTE, "codex//")
    assert (known.fields["theme"], known.freshness("Go in April.")) == ("A trip", "fresh")
    async with editing(vault, b"\xef\xbb\xbfone\r\ntwo\r\n") as (pilot, pane):
        await see(pilot.app, "Your unsaved text is back.")
        await save(pilot, pane)
    assert (vault / NOTE).read_bytes() == "\ufeffone\r\ntwo 京都\r\n".encode()


async def test_a_long_conflict_is_scrolled_by_keyboard(vault):
    async with editing(vault, "Go.\n") as (pilot, pane):
        await paste(pilot, "".join(f"Mine {number}\n" for number in range(20)) + "Last ")
        await until(lambda: pane.is_unsaved)
        write_notes(vault, {NOTE: "Stay.\n"})
        await pilot.press("ctrl+s")
        await see(pilot.app, "+ Mine 0")
        assert "+ Last Go." not in screen_text(pilot.app)
        await pilot.press("pagedown", "pagedown")
        await see(pilot.app, "+ Last Go.")
