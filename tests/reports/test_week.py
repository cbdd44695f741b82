import shutil
from pathlib import Path

import lxml.html
import pytest

from echoink_tui.protocol import events as ev
from echoink_tui.protocol.steps import FileChange, ToolCall, Usage
from echoink_tui.reports.activity import REVIEWS
from echoink_tui.vault.note import parse_note
from tests.reports.support import past_note, past_turn, set_clock
from tests.support.cli import echoink_json
from tests.support.turns import chatting, run_turn

pytestmark = pytest.mark.anyio

CHATS = f"{REVIEWS}/agent-chat-review-2027-03-01-to-2027-03-07"
KNOWLEDGE = f"{REVIEWS}/knowledge-base-review-2027-03-01-to-2027-03-07"
HOSTILE = "<img src=x onerror=alert(1)> & [[x]] #tag"


@pytest.fixture
async def opened(vault, agent):
    async with chatting(vault, agent) as (workspace, _conversation):
        set_clock(workspace, "2027-03-10 12:00")
        yield workspace, await workspace.conversations.channel("knowledge")
    assert agent.prompts == []


def page(vault, name):
    return lxml.html.fromstring((vault / f"{name}.html").read_text())


def figures(html):
    return {
        card.findtext("dt"): " ".join(card.find("dd").text_content().split()[:2])
        for card in html.xpath("//dl/div")
    }


def section(html, title):
    return [
        *html.xpath("//section[h2=$title]", title=title)[0].xpath("*[2]//text()[normalize-space()]")
    ]


async def test_the_chat_review_counts_exactly_its_week(vault, opened):
    workspace, channel = opened
    used = ev.UsageReported(Usage(1000, 200))
    edit = ev.ToolUpdated(ToolCall("1", "edit", "Edit", "completed"))
    files = ev.FilesChanged((FileChange("Kyoto.md", "modified"),))
    past_turn(workspace, "Before", "2027-02-28 23:59", "too early", used)
    past_turn(workspace, "Trip", "2027-03-01 00:00", "Tidy the Kyoto notes", used, edit, files)
    past_turn(workspace, "Trip", "2027-03-01 09:00", "Tidy the Kyoto notes", used, files)
    past_turn(
        workspace,
        "Tax",
        "2027-03-07 23:59",
        "sum",
        outcome="failed",
        error="No quota.",
        agent="claude",
    )
    past_turn(workspace, "After", "2027-03-08 00:00", "too late", used)
    past_turn(workspace, "knowledge", "2027-03-02 10:00", "/check")
    turn = await run_turn(channel, "/week agent")
    assert [file.path for file in turn.files] == [f"{CHATS}.html", f"{CHATS}.md"]
    assert "2 of 3 turns ran to their end. The busiest day was Mon 1." in turn.answer
    html = page(vault, CHATS)
    assert figures(html) == {
        "Conversations": "2 +1",
        "Turns": "3 +2",
        "Tokens": "2,400 +1,200",
        "Tool calls": "1 +1",
        "Files changed": "1 +1",
        "Failed": "1 +1",
        "Stopped": "0 ±0",
        "Compacted by hand": "0 ±0",
    }
    assert section(html, "Turns by day")[::2] == [*"2000001"]
    assert section(html, "Turns by agent") == ["codex", "2", "claude", "1"]
    assert section(html, "Asked more than once")[2:] == ["Tidy the Kyoto notes", "2"]
    assert "| Tokens | 2,400 | +1,200 |" in (vault / f"{CHATS}.md").read_text()


async def test_the_knowledge_review_counts_notes_and_commands_by_their_own_names(vault, opened):
    workspace, channel = opened
    past_note(vault, "wiki/Tides.md", "2027-03-03 10:00")
    past_note(vault, "Old.md", "2027-01-01 10:00", "[[Tides]]")
    for text in ("/week", "/写周报", "What now?"):
        past_turn(workspace, "knowledge", "2027-03-02 10:00", text)
    await run_turn(channel, "/week")
    html = page(vault, KNOWLEDGE)
    counted = figures(html)
    assert [counted[name] for name in ("Notes now", "Notes changed", "Requests")] == [
        "2",
        "1",
        "3 +3",
    ]
    assert section(html, "Requests by command") == ["/week", "2", "Messages", "1"]


async def test_titles_and_prompts_stay_text_and_private_things_stay_out(vault, opened):
    workspace, channel = opened
    past_note(vault, f"{HOSTILE}.md", "2027-03-03 10:00")
    past_note(vault, "MARK.md", "2027-03-03 10:00", "#Private/health")
    secret, files = "sk-ant-" + "MARK1" * 8, ev.FilesChanged((FileChange("MARK.md", "modified"),))
    past_turn(workspace, "Trip", "2027-03-01 09:00", f"{HOSTILE} | {secret}", files)
    for name, command in ((KNOWLEDGE, "/week"), (CHATS, "/week agent")):
        await run_turn(channel, command)
        html, note = page(vault, name), (vault / f"{name}.md").read_text()
        assert HOSTILE in html.text_content()
        assert html.xpath("//img | //script | //link | //*[@src or @href]") == []
        assert "MARK" not in html.text_content() + note
        parsed = parse_note(note)
        assert ([link.target for link in parsed.links], [*parsed.tags]) == (
            [f"{Path(name).name}.html"],
            [],
        )


async def test_a_stored_review_is_made_again_and_keeps_what_the_user_added(vault, opened):
    shutil.copytree(Path(__file__).parents[1] / "formats/review", vault / REVIEWS)
    past_turn(opened[0], "Trip", "2027-03-01 09:00", "Tidy")
    await run_turn(opened[1], "/week agent")
    note = (vault / f"{CHATS}.md").read_text()
    assert ("1 of 1 turn" in note, note.endswith("\nMy own thoughts.\n")) == (True, True)
    assert len([*(vault / REVIEWS).iterdir()]) == 2


async def test_a_file_of_that_name_that_is_not_ours_is_left_alone(vault, opened):
    past_note(vault, f"{CHATS}.md", "2027-03-08 10:00", "The plugin's.")
    turn = await run_turn(opened[1], "/week agent")
    assert [file.path for file in turn.files] == [f"{CHATS}-v2.html", f"{CHATS}-v2.md"]
    assert (vault / f"{CHATS}.md").read_text() == "The plugin's."


async def test_the_week_so_far_and_a_request_that_is_not_understood(vault, opened):
    turn = await run_turn(opened[1], "/week this")
    assert turn.files[0].path == f"{REVIEWS}/knowledge-base-review-2027-03-08-to-2027-03-10.html"
    refused = await run_turn(opened[1], "/week someday")
    assert (refused.end.error, refused.files) == ("/week does not know “someday”.", ())


def test_a_review_from_the_command_line_can_be_undone_and_costs_no_health(vault):
    past_note(vault, "A.md", "2027-03-03 10:00", "[[B]]")
    past_note(vault, "B.md", "2027-03-03 10:00", "[[A]]")
    before = echoink_json("check", "--vault", vault)
    assert echoink_json("run", "/week", "--vault", vault)["outcome"] == "completed"
    assert echoink_json("check", "--vault", vault)["findings"] == before["findings"]
    assert len(echoink_json("undo", "--vault", vault)["files"]) >= 2
    assert sorted(vault.rglob("*.*")) == [vault / "A.md", vault / "B.md"]
