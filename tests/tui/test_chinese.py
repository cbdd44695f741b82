"""The app in Chinese, where a character takes two cells."""

import os
import time
from dataclasses import replace
from datetime import datetime

import pytest

from echoink_tui.i18n import choose_language
from echoink_tui.protocol.requests import Attachment
from echoink_tui.store.paths import config_dir, write_private
from echoink_tui.tui.chat.looks import welcome
from echoink_tui.tui.home import pane
from echoink_tui.tui.shell.dialog import ShowText
from echoink_tui.tui.shell.segments import width_of
from echoink_tui.workspace.demo import scratch_vault
from tests.support.app import NARROW, WIDE, running_app, see
from tests.support.keyboard import ENTER, alt, ctrl, say, type_in
from tests.support.notes import indexed, write_notes
from tests.support.turns import until
from tests.tui.launch.pty_app import pty_app

pytestmark = pytest.mark.anyio

NOW = datetime(2027, 3, 17, 12).timestamp()
KYOTO = "# 京都\n\n四月去，那时运河边的樱花正开。\n\n住在车站附近，见 [[茶记]]。\n"
NOTES = {
    "旅行/京都.md": KYOTO,
    "厨房/茶记.md": "# 茶记\n\n以前总觉得绿茶苦，原来是水太烫。水凉一点，味道完全不一样。 #茶\n",
    "raw/articles/盖碗.md": "# 盖碗泡茶入门\n\n盖碗由盖、碗、托三部分组成。\n",
}


@pytest.fixture(autouse=True)
def chinese(home, monkeypatch):
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    choose_language("auto")


@pytest.fixture(params=[(NARROW, "light"), (WIDE, "dark")], ids=["narrow-light", "wide-dark"])
def start(request, vault, agent, monkeypatch):
    """A function that opens the app on a few notes."""
    size, theme = request.param
    monkeypatch.setattr(pane, "clock", lambda: NOW)
    monkeypatch.setenv("HOME", str(vault.parent))
    write_notes(vault, NOTES)
    for days, path in enumerate(NOTES):
        os.utime(vault / path, (NOW, NOW - 7200 - days * 86400))
    indexed(vault).close()
    settings = f"look:\n  theme: echoink-{theme}\nagents:\n  custom:\n    书童: {agent.command}\n"
    write_private(config_dir() / "settings.yaml", settings.encode())
    edit = {"write": "旅行/京都.md", "text": KYOTO.replace("四月", "三月底")}
    agent.on("提前", edit, {"say": "已把 [[京都]] 之行改到**三月底**。"})
    return lambda: running_app(vault, "书童", size=size)


async def test_an_approval(start, assert_screen, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    async with start() as (app, pilot):
        type_in(app, "把行程提前", ENTER)
        for text in ("三月底", "允许一次", "等你答复"):
            await see(app, text)
        await pilot.pause()
        await assert_screen(app)


async def test_the_review(start, assert_screen):
    async with start() as (app, pilot):
        chat = app.chats.current.conversation
        chat.configure(permission="edit")
        await say(app, "把行程提前")
        turn = chat.turns.pop()
        chat.turns.append(replace(turn, started_at=turn.end.at - 14))
        chat.turns_replaced()
        await see(app, "±1")
        type_in(app, ctrl("r"))
        for text in ("审阅 · 把行程提前", "第 3 行", "撤销本轮"):
            await see(app, text)
        await pilot.pause()
        await assert_screen(app)


async def test_home(start, assert_screen):
    async with start() as (app, pilot):
        type_in(app, alt("h"))
        for text in ("健康度", "3 张卡片", "2027年3月"):
            await see(app, text)
        await pilot.pause()
        await assert_screen(app)


async def test_the_prompts_that_the_demo_suggests_work():
    with scratch_vault() as vault:
        async with running_app(vault, demo=True) as (app, pilot):
            question, request = welcome(app).split("`")[1:4:2]
            await say(app, question)
            assert "盖碗由盖、碗、托" in app.chats.current.conversation.turns[-1].answer
            type_in(app, request, ENTER)
            await see(app, "允许一次")
            await pilot.press("ctrl+g", "y")
            await see(app, "已新建")
            assert (vault / "想法.md").read_text() == "# 想法\n\n试做酸种面包\n"


async def test_attachments_with_long_names_share_the_line(vault):
    async with running_app(vault) as (app, _pilot):
        chips = app.chats.current.chips
        chips.attachments += [Attachment("note", f"{'很长的名字' * 6}{n}.md", "") for n in "甲乙"]
        pieces = chips.lay_out(78)
        assert width_of(pieces) <= 78
        assert "名字乙.md" in "".join(piece.content.plain for piece in pieces)


def test_a_dialog_that_shrinks_leaves_no_holes_in_the_text_behind_it(vault, agent):
    write_notes(vault, {f"note {number}.md": "" for number in range(30)})
    line = "一二三四五六七八九十" * 5 + "甲乙丙丁戊"
    agent.on("", {"say": f"{line}\n\n.{line}\n\n" * 10})
    with pty_app(vault, "--agent-command", agent.command) as app:
        app.see("命令")
        app.type("hello\r")
        app.until(lambda: app.text.count(line) > 10 and "停止" not in app.text)
        app.type(ctrl("o"))
        app.see("note 12")
        app.type("zzz")

        def below_the_dialog():
            return {row.strip(" ▐") for row in app.text.partition("╯")[2].split("\n")[1:8]}

        app.until(lambda: below_the_dialog() == {"", line, f".{line}"})


async def test_labels_and_drafts_break_between_characters_but_not_before_a_stop(vault):
    text = "写给 Codex 的" + "一" * 29 + "二三。" + "四" * 20
    async with running_app(vault) as (app, _pilot):
        app.chats.current.composer.draft = text
        await see(app, "│ 写给 Codex 的" + "一" * 29 + "二 ")
        await see(app, "│ 三。四四")
        app.chats.current.composer.draft = ""
        app.attempt(app.ask, ShowText("", text))
        await see(app, "│ 写给 Codex 的" + "一" * 29 + " ")
        await see(app, "│ 二三。四四")


async def test_a_toast_is_whole_above_the_edges_of_other_panes(vault):
    async with running_app(vault, notifications=True) as (app, _pilot):
        type_in(app, alt("h"))
        await see(app, "健康度")
        for text in ("一二三四五六七八九十" * 2, "." + "甲乙丙丁戊己庚辛壬癸" * 2):
            app.tell(text)
            await see(app, text, 20)
        app.tell("The diary is now encrypted under the new passphrase.")
        await see(app, "passphrase.", 20)


async def test_the_palette_finds_an_action_by_the_words_of_the_manual(vault):
    async with running_app(vault) as (app, _pilot):
        type_in(app, ctrl("p"), "ｒｅｃｅｎｔ changes")
        await until(lambda: len(getattr(app.screen, "shown", ())) == 1)
        await see(app, "审阅: 更改记录")
