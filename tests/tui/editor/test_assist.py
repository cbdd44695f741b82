import pytest
from textual.widgets.text_area import Selection

from echoink_tui.writing.settings import WritingSettings
from tests.support.app import paste, screen_text, see
from tests.support.turns import until
from tests.tui.editor.driving import NOTE, choose_in_palette, editing, result, save

pytestmark = pytest.mark.anyio
TEXT = "Go in April.\n\nBring 2 coats."
UNDERSTANDING = {"say": "<theme>A spring trip</theme><facts>April [/x]</facts>"}


@pytest.fixture(autouse=True)
def understanding(agent):
    agent.on("Describe the quoted note", UNDERSTANDING)


def use(pilot, **settings):
    return pilot.app.workspace.update_settings(WritingSettings, **settings)


@pytest.mark.parametrize(
    ("tabs", "words", "text"),
    [
        (0, "Rewrite", "New."),
        (1, "Expand", "New."),
        (2, "comes next", "Go in April. New."),
        (3, "into English", "New."),
    ],
)
async def test_each_action_is_accepted_as_one_step_of_undo(vault, agent, tabs, words, text):
    agent.on(words, result("New."))
    async with editing(vault, TEXT, agent) as (pilot, pane):
        await pilot.press("end", "alt+e", *["tab"] * tabs, "enter")
        await see(pilot.app, "⏎ accept")
        assert ("New" in screen_text(pilot.app), pane.area.text) == (True, TEXT)
        await pilot.press("enter")
        await until(lambda: pane.area.text == f"{text}\n\nBring 2 coats.")
        await pilot.press("ctrl+z")
        assert pane.area.text == TEXT
        assert pilot.app.workspace.harness.store.turns_between(0, float("inf")) == []


async def test_an_instruction_on_a_selection_is_refined_by_the_same_warm_agent(vault, agent):
    agent.on("a later month", result("May"))
    agent.on("- later still", result("June"))
    async with editing(vault, TEXT, agent) as (pilot, pane):
        await use(pilot, mode="fast")
        pane.area.selection = Selection((0, 6), (0, 11))
        await pilot.press("alt+e")
        for wish, shown in (("a later month", "Go in April May."), ("later still", "April June.")):
            await paste(pilot, wish)
            await pilot.press("enter")
            await see(pilot.app, shown)
        await pilot.press("enter")
        await until(lambda: pane.is_unsaved)
        await save(pilot, pane)
    assert (vault / NOTE).read_text() == TEXT.replace("April", "June")
    assert len(agent.prompts) == 2 and "candidate]\n> May" in agent.prompts[1]
    assert len({m["pid"] for m in agent.received if m.get("method") == "session/prompt"}) == 1


async def test_esc_drops_the_wait_or_the_candidate(vault, agent):
    agent.on("Rewrite", {"wait": "never"}, result("Late."))
    agent.on("Expand", result("Longer."))
    async with editing(vault, TEXT, agent) as (pilot, pane):
        await pilot.press("alt+e", "enter")
        await until(lambda: len(agent.prompts) == 2)
        await pilot.press("escape")
        await until(lambda: agent.params("session/cancel"))
        await choose_in_palette(pilot, "Expand the selection")
        await see(pilot.app, "Longer")
        await pilot.press("escape")
        assert "Longer" not in screen_text(pilot.app)
        assert (pane.area.text, pane.area.has_focus) == (TEXT, True)


async def test_a_candidate_is_never_applied_to_changed_text(vault, agent):
    agent.on("Rewrite", result("New."))
    async with editing(vault, TEXT, agent) as (pilot, pane):
        await pilot.press("alt+e", "enter")
        await see(pilot.app, "⏎ accept")
        (vault / NOTE).write_text(f"First. {TEXT}")
        await see(pilot.app, "The note changed meanwhile")
        assert (pane.assist.candidate, pane.area.text) == (None, f"First. {TEXT}")


async def test_typing_during_the_wait_stops_it(vault, agent):
    agent.on("Rewrite", {"wait": "never"}, result("New."))
    async with editing(vault, TEXT, agent) as (pilot, pane):
        await pilot.press("alt+e", "enter")
        await until(lambda: len(agent.prompts) == 2)
        await pilot.click(pane.area, (1, 0))
        await pilot.press("x")
        await until(lambda: agent.params("session/cancel"))
        assert (pane.assist.display, pane.area.text) == (False, f"x{TEXT}")


async def test_the_understanding_is_shown_reused_and_refreshed(vault, agent):
    agent.on("Rewrite", result("Go in May."))
    async with editing(vault, TEXT + "\n\nThe temples open early.", agent) as (pilot, pane):
        await pilot.press("alt+u")
        await see(pilot.app, "Not read yet")
        await pilot.press("f5")
        await see(pilot.app, "April [/x]")
        await see(pilot.app, "Up to date")
        pane.take_focus()
        await pilot.press("end", "!")
        await see(pilot.app, "Reused after small edits")
        await pilot.press("alt+e", "enter")
        await see(pilot.app, "⏎ accept")
        assert len(agent.prompts) == 2 and "theme: A spring trip" in agent.prompts[1]
        agent.on("Describe the quoted note", {"say": "<theme>Temples by dawn</theme>"})
        await pilot.press("f5")
        await see(pilot.app, "Temples by dawn")


async def test_strict_shows_only_the_reviewed_text_with_its_flags(vault, agent):
    agent.on("Rewrite", result("Unreviewed."))
    agent.on("Review the quoted", {"wait": "review"}, result("Bring 3 coats to Nara."))
    async with editing(vault, TEXT, agent) as (pilot, _pane):
        await pilot.press("ctrl+end", "alt+e", "ctrl+t")
        await see(pilot.app, "◆ Strict")
        await pilot.press("enter")
        await see(pilot.app, "Reviewing…")
        assert "Unreviewed" not in screen_text(pilot.app)
        agent.open("review")
        await see(pilot.app, "New: 3 · Nara")
        await see(pilot.app, "Gone: 2")


async def test_the_agent_can_write_nothing(vault, agent):
    agent.on("Rewrite", {"write": vault / "Evil.md", "text": "x"}, result("New."))
    async with editing(vault, TEXT, agent) as (pilot, _pane):
        await pilot.press("alt+e", "enter")
        await see(pilot.app, "⏎ accept")
    assert [file.name for file in vault.iterdir()] == [NOTE]


@pytest.mark.parametrize("text", ["Go. #Private/x", "\ufeff---\r\ntags: [sensitive]\r\n---\r\nGo."])
async def test_a_private_note_is_not_sent(vault, agent, text):
    async with editing(vault, text, agent) as (pilot, _pane):
        await pilot.press("alt+e", "enter")
        await see(pilot.app, "keeps it from agents")
    assert agent.prompts == []


async def test_a_failure_gives_its_cause_and_can_be_tried_again(vault, agent):
    agent.on("Rewrite", {"stderr": "unlucky"}, {"exit": 3})
    async with editing(vault, TEXT, agent) as (pilot, _pane):
        await pilot.press("alt+e", "enter")
        await see(pilot.app, "unlucky")
        agent.on("Rewrite", result("New."))
        await pilot.press("enter")
        await see(pilot.app, "⏎ accept")


async def test_the_built_in_agent_says_that_it_cannot_write(vault):
    async with editing(vault, TEXT) as (pilot, _pane):
        await pilot.press("alt+e", "enter")
        await see(pilot.app, "not a model")
