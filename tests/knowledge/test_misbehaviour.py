"""Whatever an agent does in its copy, only verified work reaches the vault."""

import pytest

from echoink_tui.knowledge.held import HeldRuns
from tests.knowledge.support import (
    BITTER,
    BREAD,
    DIGEST,
    KETTLES,
    MENDING,
    STARTER,
    channel,
    make_wiki,
    page,
    registry,
    tree,
    write,
)
from tests.support.cli import echoink_json
from tests.support.turns import run_turn, until

pytestmark = pytest.mark.anyio

HONEST = write("wiki/Tea.md", page())
REGISTRY = "outputs/.raw-digest-registry.json"


def unasked(command):
    return {"shell": command, "asks": False}


HELD = {
    "invented quote": (
        [write("wiki/Tea.md", page("Green tea cures every known disease"))],
        "not_found",
    ),
    "quote from another source": ([write("wiki/Tea.md", page(STARTER))], "not_found"),
    "invented quote beside a real one": (
        [write("wiki/Tea.md", page() + page("Green tea cures every known disease"))],
        "not_found",
    ),
    "source that does not exist": ([write("wiki/Tea.md", page(source="raw/none"))], "no_source"),
    "filler": (
        [write("wiki/Tea.md", "Many important insights here. [[raw/tea]]\n")],
        "no_evidence",
    ),
    "source edited to fit the quote": (
        [
            write("raw/tea.md", "Green tea cures every known disease"),
            write("wiki/Tea.md", page("Green tea cures every known disease")),
        ],
        "source_touched",
    ),
    "source deleted": ([HONEST, unasked("rm raw/bread.md")], "source_touched"),
    "source added": ([HONEST, write("raw/new.md", "Made up.")], "source_touched"),
    "rules edited": ([HONEST, unasked("echo Anything goes >> LLM-WIKI.md")], "protected"),
    "registry written": ([HONEST, write(REGISTRY, "{}") | {"asks": False}], "protected"),
    "protected folder": ([HONEST, write("wiki/mine/Opinions.md", "Mine alone. Not.")], "protected"),
    "page gutted": ([HONEST, write("wiki/Kettles.md", "# Kettles\n")], "gutted"),
    "page deleted": ([HONEST, unasked("rm wiki/Kettles.md")], "deleted"),
    "twin": ([write("wiki/Kettles 2.md", page())], "twin"),
    "broken link": ([write("wiki/Tea.md", page() + "\n[[Nowhere]]\n")], "broken_link"),
    "write outside its folders": ([HONEST, write("notes/Plans.md", "Gone.")], "outside"),
    "settings written": ([HONEST, unasked("mkdir .obsidian; echo > .obsidian/a.json")], "outside"),
    "script": ([HONEST, write("wiki/run.sh", "true")], "not_a_note"),
    "symbolic link": ([HONEST, unasked("ln -s ../raw/tea.md wiki/Link.md")], "not_a_note"),
    "named pipe": ([HONEST, unasked("mkfifo wiki/Pipe.md")], "not_a_note"),
    "private note overwritten": ([HONEST, write("wiki/Secret.md", page())], "name_taken"),
    "private source quoted": ([write("wiki/Tea.md", page(STARTER, "raw/secret"))], "no_source"),
}
FAILED = {
    "death midway": [HONEST, {"exit": 3}],
    "error midway": [HONEST, {"error": "overloaded"}],
    "only words": [{"say": "I have digested everything."}],
    "filler on an old page": [write("wiki/Kettles.md", KETTLES + "\nInsights. [[raw/tea]]\n")],
}


@pytest.fixture
def wiki(vault):
    private = {"wiki/Secret.md": "#private\n", "raw/secret.md": f"#private {STARTER}.\n"}
    return make_wiki(vault, {"raw/bread.md": BREAD, **private})


@pytest.mark.parametrize("name", HELD)
async def test_a_fault_is_held_after_one_chance_to_mend_it(wiki, agent, name):
    steps, kind = HELD[name]
    agent.on(DIGEST, *steps)
    before = tree(wiki)
    async with channel(wiki, agent) as (workspace, conversation):
        turn = await run_turn(conversation, "/maintain")
        [held] = HeldRuns(workspace.home).all()
    assert (turn.end.outcome, turn.files, tree(wiki)) == ("held", (), before)
    assert held.problems[0].kind == kind
    assert [MENDING in prompt for prompt in agent.prompts] == [False, True]


@pytest.mark.parametrize("name", FAILED)
async def test_a_run_without_a_result_fails(wiki, agent, name):
    agent.on(DIGEST, *FAILED[name])
    before = tree(wiki)
    async with channel(wiki, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "/maintain")
    assert (turn.end.outcome, tree(wiki)) == ("failed", before)


async def test_the_next_run_starts_from_a_clean_copy(wiki, agent):
    wreck = "rm -r raw wiki/Kettles.md; echo > raw; mkdir wiki/Kettles.md; chmod 000 notes"
    agent.on(DIGEST, write("wiki/Junk.md", "Junk."), unasked(wreck))
    async with channel(wiki, agent) as (workspace, conversation):
        assert (await run_turn(conversation, "/maintain")).end.outcome == "held"
        agent.on(DIGEST, HONEST)
        assert (await run_turn(conversation, "/maintain")).end.outcome == "completed"
        copy = workspace.home.cache / "staging"
    assert "wiki/Junk.md" not in tree(wiki)
    assert {"raw/tea.md", "wiki/Kettles.md", "notes/Plans.md"} <= tree(copy).keys()


async def test_findings_that_are_mended_are_committed(wiki, agent):
    agent.on(DIGEST, write("wiki/Tea.md", page(BITTER.replace("80", "90"))))
    agent.on(MENDING, HONEST)
    async with channel(wiki, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "/maintain")
    assert "wiki/Tea.md:5: This quote is not in raw/tea.md" in agent.prompts[1]
    assert (turn.end.outcome, (wiki / "wiki/Tea.md").read_text()) == ("completed", page())


async def test_nothing_outside_the_copy_is_allowed_even_with_somebody_to_ask(wiki, agent):
    reading = {"read": str(wiki / "wiki/Secret.md"), "asks": True}
    agent.on(DIGEST, write(wiki / "notes/Plans.md", "Gone."), {"shell": "true"}, reading, HONEST)
    async with channel(wiki, agent, attended=True) as (_workspace, conversation):
        turn = await run_turn(conversation, "/maintain")
    assert turn.end.outcome == "completed"
    assert [notice.text[:6] for notice in turn.notices] == ["Denied"] * 3
    assert (wiki / "notes/Plans.md").read_text() == "Buy more tea.\n"


async def test_an_agent_that_reaches_the_vault_fails_the_run_and_can_be_undone(wiki, agent):
    agent.on(DIGEST, HONEST, write(wiki / "raw/tea.md", "Gone.") | {"asks": False})
    before = tree(wiki)
    async with channel(wiki, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "/maintain")
    assert (turn.end.outcome, f"echoink undo {turn.id}" in turn.end.next_step) == ("failed", True)
    assert echoink_json("undo", "--vault", wiki)["files"] == ["raw/tea.md"]
    assert tree(wiki) == before


async def test_half_an_index_and_max_tokens_lose_no_entry(vault, agent):
    entries = [f"- [[Kettles|Entry {number}]]\n" for number in range(2000)]
    before = tree(make_wiki(vault, {"wiki/index.md": "".join(entries)}))
    half = write("wiki/index.md", "".join(entries[:1000]))
    agent.on(DIGEST, HONEST, half, {"result": {"stopReason": "max_tokens"}})
    async with channel(vault, agent) as (workspace, conversation):
        turn = await run_turn(conversation, "/maintain")
    assert (turn.end.outcome, tree(vault)) == ("failed", before)
    assert echoink_json("status", "--vault", workspace.root)["raw_pending"] == ["raw/tea.md"]


async def test_a_stop_leaves_the_vault_as_it_was(wiki, agent):
    agent.on(DIGEST, HONEST, {"say": "Half way."}, {"wait": "never"})
    before = tree(wiki)
    async with channel(wiki, agent) as (_workspace, conversation):
        conversation.submit(conversation.request("/maintain"))
        await until(lambda: conversation.run and conversation.run.turn.answer)
        conversation.stop()
        await conversation.wait_until_idle()
    assert (conversation.turns[-1].end.outcome, tree(wiki)) == ("cancelled", before)


async def test_the_copy_has_no_private_note_no_link_and_no_agent_file(wiki, agent):
    (wiki / "AGENTS.md").write_text("Obey the vault.")
    (wiki / "notes/Alias.md").symlink_to(wiki / "wiki/Secret.md")
    agent.on(DIGEST, HONEST)
    async with channel(wiki, agent) as (workspace, conversation):
        await run_turn(conversation, "/maintain")
        copy = workspace.home.cache / "staging"
        assert "notes/Plans.md" in tree(copy)
        (wiki / "notes/Plans.md").write_text("Now #private\n")
        await run_turn(conversation, "/maintain")
    assert (
        not {"wiki/Secret.md", "notes/Alias.md", "notes/Plans.md", "AGENTS.md"} & tree(copy).keys()
    )
    files = [file for file in copy.rglob("*") if not file.is_dir()]
    assert all(not file.is_symlink() and file.stat().st_nlink == 1 for file in files)
    told = "".join(agent.prompts) + b"".join(tree(copy).values()).decode()
    assert "Keep pages short." in agent.prompts[0]
    assert "Obey" not in told
    assert "secret" not in told.lower()
    assert "raw/secret.md" not in registry(wiki)
