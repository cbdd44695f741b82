import json

import pytest

from echoink_tui.knowledge.decisions import Overlap, accept, discard
from echoink_tui.knowledge.settings import KnowledgeSettings
from echoink_tui.knowledge.standing import standings
from echoink_tui.workspace.knowledge import knowledge_of
from tests.knowledge.support import (
    BITTER,
    BREAD,
    DIGEST,
    KETTLES,
    STARTER,
    TEA,
    channel,
    docx,
    make_wiki,
    page,
    pdf,
    png,
    registry,
    tree,
    write,
)
from tests.support.agent import ScriptedAgent
from tests.support.cli import echoink_json
from tests.support.notes import write_notes
from tests.support.turns import run_turn, until

pytestmark = pytest.mark.anyio

TEA_PAGE = write("wiki/Tea.md", page())
BREAD_PAGE = write("wiki/kitchen/Bread.md", page(STARTER, "raw/bread", "Bread"))


async def states(workspace):
    knowledge = workspace.part(knowledge_of)
    await knowledge.catch_up()
    found = standings(workspace.home, (await knowledge.notes.health()).sources)
    return {each.path: (each.state, each.reason) for each in found if each.path != "raw/kettles.md"}


async def test_an_honest_digest_is_one_turn_that_can_be_undone(vault, agent):
    before = tree(make_wiki(vault, {"raw/bread.md": BREAD}))
    agent.on(DIGEST, TEA_PAGE)
    agent.on("raw/bread.md", BREAD_PAGE)
    async with channel(vault, agent) as (workspace, conversation):
        await workspace.update_settings(KnowledgeSettings, batch_sources=1)
        turn = await run_turn(conversation, "/维护：keep it brief")
        again = await run_turn(conversation, "/maintain")
    assert turn.end.outcome == "completed"
    assert turn.answer.startswith("Digested 2 sources. Wrote 2 pages. Verified 2 quotes.")
    assert [("keep it brief" in prompt) for prompt in agent.prompts] == [True, True]
    assert (again.end.outcome, again.answer, again.files) == (
        "completed",
        "There is nothing to digest in raw/.",
        (),
    )
    entry = registry(vault)["raw/tea.md"]
    assert (entry["evidencePaths"], entry["confidence"], len(entry)) == (
        ["wiki/Tea.md"],
        "verified",
        9,
    )
    assert "`raw/bread.md` → `wiki/kitchen/Bread.md`" in (vault / entry["reportPath"]).read_text()
    assert "- `raw/tea.md` | size=" in (vault / "outputs/.ingest-tracker.md").read_text()
    assert (vault / "wiki/index.md").read_text() == (
        "# Wiki\n\n- [[Kettles]]\n\n## Kitchen\n\n"
        "- [[wiki/kitchen/Bread|Bread]] — The heat of the water matters.\n\n## Pages\n\n"
        "- [[wiki/Tea|Tea]] — The heat of the water matters.\n"
    )
    echoink_json("undo", "--vault", vault)
    assert tree(vault) == before


async def test_a_source_without_evidence_does_not_hold_back_the_others(vault, agent):
    make_wiki(vault, {"raw/bread.md": BREAD, "raw/scan.pdf": pdf([])})
    agent.on(DIGEST, TEA_PAGE)
    async with channel(vault, agent) as (workspace, conversation):
        assert (await run_turn(conversation, "/maintain")).end.outcome == "completed"
        assert await states(workspace) == {
            "raw/scan.pdf": (
                "failed",
                "It has no text. If it is a scan, run it through text recognition first.",
            ),
            "raw/bread.md": ("pending", "The agent left no quote from it."),
            "raw/tea.md": ("done", ""),
        }


async def test_sources_of_one_name_and_of_every_kind_are_cited_by_their_own_paths(vault):
    words = "Sentence number {} has more than enough words in it."
    sources = {
        "raw/a/notes.md": words.format(1),
        "raw/b/notes.md": words.format(2),
        "raw/b/notes.txt": words.format(3),
        "raw/C# [draft].md": words.format(4),
        "raw/[old] 100% (a).md": words.format(5),
        "raw/paper.pdf": pdf([words.format(6)]),
        "raw/letter.docx": docx(f"<w:p><w:r><w:t>{words.format(7)}</w:t></w:r></w:p>"),
        "raw/page.html": f"<p>{words.format(8)}</p>",
    }
    before = tree(make_wiki(vault, sources))
    async with channel(vault) as (workspace, conversation):
        turn = await run_turn(conversation, "/maintain")
        assert (turn.end.outcome, tree(vault)) == ("held", before)
        assert "passed" in turn.answer
        assert "Turn 1 made its pages" in (await run_turn(conversation, "/maintain")).answer
    echoink_json("accept", "--vault", vault)
    for number, path in enumerate(sources, 1):
        [evidence] = registry(vault)[path]["evidencePaths"]
        assert words.format(number) in (vault / evidence).read_text()
    assert {
        path: data for path, data in tree(vault).items() if path in before and path[:4] == "raw/"
    } == {path: data for path, data in before.items() if path[:4] == "raw/"}
    assert echoink_json("status", "--vault", workspace.root)["raw_pending"] == []
    echoink_json("undo", "--vault", vault)
    assert tree(vault) == before


async def test_identical_and_renamed_sources_are_digested_once(vault, agent):
    make_wiki(vault, {"raw/zcopy.md": "---\nsaved: again\n---\n" + TEA.split("---\n")[2]})
    agent.on(DIGEST, TEA_PAGE)
    async with channel(vault, agent) as (_workspace, conversation):
        await run_turn(conversation, "/maintain")
        (vault / "raw/zcopy.md").rename(vault / "raw/moved.md")
        assert (await run_turn(conversation, "/maintain")).end.outcome == "completed"
    assert (len(agent.prompts), "zcopy" in agent.prompts[0]) == (1, False)
    assert [*registry(vault)] == ["raw/kettles.md", "raw/moved.md", "raw/tea.md"]


async def test_a_long_source_goes_in_parts_and_the_next_run_continues(vault, agent):
    facts = [f"Fact number {number} is stated in this very sentence." for number in range(110)]
    make_wiki(vault, {"raw/tea.md": "\n\n".join(facts)})
    agent.on("part 1 of 3", write("wiki/One.md", page(facts[0])))
    agent.on("part 2 of 3", {"error": "overloaded"})
    async with channel(vault, agent) as (workspace, conversation):
        await workspace.update_settings(KnowledgeSettings, batch_characters=2200)
        assert (await run_turn(conversation, "/maintain")).end.outcome == "failed"
        assert ((vault / "wiki/One.md").exists(), "raw/tea.md" in registry(vault)) == (True, False)
        agent.on("part 2 of 3", {"say": "Nothing here."})
        agent.on("part 3 of 3", write("wiki/Three.md", page(facts[-1])))
        turn = await run_turn(conversation, "/maintain")
    assert "Part 2 of 3 of `raw/tea.md` gave no quote." in turn.answer
    assert registry(vault)["raw/tea.md"]["evidencePaths"] == ["wiki/One.md", "wiki/Three.md"]
    assert sum(facts[0] in prompt for prompt in agent.prompts) == 1
    assert all(fact in "".join(agent.prompts) for fact in facts)


async def test_pages_from_an_image_wait_for_the_user(vault, agent):
    make_wiki(vault, {"raw/chart.png": png()})
    agent.on(DIGEST, TEA_PAGE)
    agent.on("chart.png", write("wiki/Chart.md", "The chart is all red. [[raw/chart.png]]\n"))
    async with channel(vault, agent) as (workspace, conversation):
        turn = await run_turn(conversation, "/maintain")
        assert (turn.end.outcome, (vault / "wiki/Chart.md").exists()) == ("held", False)
        assert [*registry(vault)] == ["raw/kettles.md", "raw/tea.md"]
        await accept(workspace.part(knowledge_of))
    assert "image" in [block["type"] for block in agent.params("session/prompt")[1]["prompt"]]
    assert registry(vault)["raw/chart.png"]["evidencePaths"] == ["wiki/Chart.md"]


async def test_an_agent_that_cannot_see_leaves_images_pending(vault):
    make_wiki(vault, {"raw/chart.png": png()})
    async with channel(vault) as (workspace, conversation):
        await run_turn(conversation, "/maintain")
        assert (await states(workspace))["raw/chart.png"] == (
            "pending",
            "This agent cannot see images.",
        )


@pytest.mark.parametrize("clashes", [False, True])
async def test_the_user_s_edits_meanwhile_survive(vault, agent, clashes):
    def windows(text):
        return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()

    kettles = "---\nat: 21:30 # a comment\n---\n" + KETTLES
    make_wiki(vault, {"wiki/Kettles.md": windows(kettles)})
    agent.on(DIGEST, write("wiki/Kettles.md", kettles + page()), {"say": "Done."}, {"wait": "go"})
    mine = kettles + "My line.\n" if clashes else kettles.replace("# Kettles", "# My kettles")
    async with channel(vault, agent) as (workspace, conversation):
        conversation.submit(conversation.request("/maintain"))
        await until(lambda: conversation.run and conversation.run.turn.answer)
        write_notes(vault, {"wiki/Kettles.md": windows(mine), "raw/late.md": BREAD})
        agent.open("go")
        await conversation.wait_until_idle()
        assert conversation.turns[-1].end.outcome == ("held" if clashes else "completed")
        if clashes:
            with pytest.raises(Overlap):
                await accept(workspace.part(knowledge_of))
            assert (vault / "wiki/Kettles.md").read_bytes() == windows(mine)
            await accept(workspace.part(knowledge_of), prefer="both")
    merged = kettles + page() + "My line.\n" if clashes else mine + page()
    assert (vault / "wiki/Kettles.md").read_bytes() == windows(merged)
    assert "raw/late.md" not in registry(vault)


async def test_a_held_run_is_decided_by_file_and_never_beyond_its_remit(vault, agent):
    make_wiki(vault, {"raw/bread.md": BREAD})
    false = write(
        "wiki/Bread.md",
        page(STARTER, "raw/bread") + page("Bread cures all known ills", "raw/bread"),
    )
    agent.on(DIGEST, TEA_PAGE, false, write("wiki/Junk.md", "Junk."), write("raw/tea.md", "Gone."))
    async with channel(vault, agent) as (workspace, conversation):
        await run_turn(conversation, "/maintain")
        knowledge = workspace.part(knowledge_of)
        assert await accept(knowledge, paths=["wiki/Tea.md"]) == ["wiki/Tea.md"]
        assert await discard(knowledge, paths=["wiki/Junk.md"]) == ["wiki/Junk.md"]
        assert await accept(knowledge) == ["wiki/Bread.md"]
        assert knowledge.held.turns() == []
    assert ((vault / "raw/tea.md").read_text(), (vault / "wiki/Junk.md").exists()) == (TEA, False)
    assert [*registry(vault)] == ["raw/kettles.md", "raw/tea.md"]


async def test_named_sources_are_taken_even_when_digested(vault, agent):
    make_wiki(vault, {"raw/my notes/a b.md": BREAD})
    agent.on(DIGEST, write("wiki/Bread.md", page(STARTER, "raw/my notes/a b")))
    async with channel(vault, agent) as (_workspace, conversation):
        for text in ("raw/my notes/a b.md, briefly", "[[raw/My notes/a b]]", "raw/my notes/"):
            assert (await run_turn(conversation, f"/reingest {text}")).end.outcome == "completed"
        for text in ("raw/../notes/Plans.md", "[[raw/none]]", "raw/tea.pdf"):
            assert (
                "There is no source"
                in (await run_turn(conversation, f"/maintain {text}")).end.error
            )
    assert not any("raw/tea.md" in prompt for prompt in agent.prompts)
    assert sum("The user adds" in prompt for prompt in agent.prompts) == 1


async def test_a_changed_source_makes_its_pages_stale_until_they_are_mended(vault, agent):
    make_wiki(vault)
    agent.on(DIGEST, TEA_PAGE)

    def found():
        findings = echoink_json("check", "--vault", vault)["findings"]
        return {f["kind"] for f in findings if f["path"] == "wiki/Tea.md"}

    async with channel(vault, agent) as (_workspace, conversation):
        await run_turn(conversation, "/maintain")
        (vault / "raw/tea.md").write_text(TEA.replace("80", "70"))
        assert found() == {"stale_page", "bad_quote"}
        agent.on(DIGEST, write("wiki/Tea.md", page(BITTER.replace("80", "70"))))
        assert (await run_turn(conversation, "/maintain")).end.outcome == "completed"
    assert ("Cited by wiki/Tea.md" in agent.prompts[-1], found()) == (True, set())
    (vault / "raw/tea.md").unlink()
    assert found() == {"stale_page", "broken_link"}


async def test_identical_twins_are_moved_aside_and_others_reported(vault, agent):
    make_wiki(vault, {"wiki/Kettles 2.md": KETTLES, "wiki/Kettles 3.md": "Another."})
    agent.on(DIGEST, TEA_PAGE)
    async with channel(vault, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "/maintain")
    [moved] = vault.rglob("Kettles 2.md")
    assert moved.parent.parent.name.startswith("conflict-duplicates-")
    assert "`wiki/Kettles 3.md` looks like a copy of `wiki/Kettles.md`, but differs" in turn.answer


@pytest.mark.parametrize(("cap", "word"), [("--sources 1", "sources"), ("--tokens=50", "tokens")])
async def test_a_capped_run_leaves_the_rest_for_the_next(vault, agent, cap, word):
    make_wiki(vault, {"raw/bread.md": BREAD})
    usage = {"inputTokens": 40, "outputTokens": 20, "totalTokens": 60}
    agent.on(DIGEST, TEA_PAGE)
    agent.on("raw/bread.md", BREAD_PAGE, {"result": {"stopReason": "end_turn", "usage": usage}})
    async with channel(vault, agent) as (workspace, conversation):
        await workspace.update_settings(KnowledgeSettings, batch_sources=1)
        turn = await run_turn(conversation, f"/maintain {cap}")
        assert (f"its cap on {word}" in turn.answer, "raw/tea.md" in registry(vault)) == (
            True,
            False,
        )
        await run_turn(conversation, "/maintain")
    assert "raw/tea.md" in registry(vault)
    assert len([*vault.glob("outputs/maintenance/kb-maintenance-*")]) == 2


async def test_an_unattended_run_ends_at_its_cap_on_time(vault, agent):
    before = tree(make_wiki(vault))
    agent.on(DIGEST, TEA_PAGE, {"wait": "never"})
    async with channel(vault, agent) as (workspace, conversation):
        await workspace.update_settings(KnowledgeSettings, max_minutes=0.02)
        turn = await run_turn(conversation, "/maintain")
    assert (turn.end.outcome, "cap on time" in turn.answer, tree(vault)) == ("failed", True, before)


async def test_the_fallback_agent_takes_over_at_a_usage_limit(vault, agent, tmp_path_factory):
    from echoink_tui.backends.settings import AgentsSettings

    make_wiki(vault)
    spare = ScriptedAgent(tmp_path_factory.mktemp("spare"))
    agent.on(DIGEST, write("wiki/Half.md", "Half"), {"error": "You've hit your usage limit."})
    spare.on(DIGEST, TEA_PAGE)
    async with channel(vault, agent) as (workspace, conversation):
        await workspace.update_settings(AgentsSettings, custom={"spare": spare.command})
        await workspace.update_settings(KnowledgeSettings, fallback_agent="spare")
        turn = await run_turn(conversation, "/maintain")
    assert (turn.end.outcome, (vault / "wiki/Half.md").exists()) == ("completed", False)
    assert "spare takes over" in turn.notices[0].text


async def test_the_inbox_is_sorted_and_each_note_offered_once(vault, agent):
    make_wiki(vault, {"inbox/bread.md": BREAD, "inbox/call.md": "Call Ana.\n"})
    moving = {"shell": "mkdir inbox/food; mv inbox/bread.md inbox/food/", "asks": False}
    agent.on(DIGEST, moving, write("wiki/Bread.md", page(STARTER, "inbox/food/bread")))
    async with channel(vault, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "/inbox")
        assert turn.end.outcome == "completed"
        assert turn.answer.startswith("Digested 1 source.")
        assert "nothing to digest" in (await run_turn(conversation, "/inbox")).answer
    assert (vault / "inbox/food/bread.md").read_text() == BREAD
    assert [*registry(vault)] == ["raw/kettles.md"]


async def test_outputs_give_pages_only_with_their_own_words(vault, agent):
    make_wiki(vault, {"outputs/draft.md": BREAD})
    async with channel(vault, agent) as (_workspace, conversation):
        agent.on(DIGEST, write("wiki/Bread.md", page(BITTER, "outputs/draft")))
        assert (await run_turn(conversation, "/outputs")).end.outcome == "held"
        agent.on(DIGEST, write("wiki/Bread.md", page(STARTER, "outputs/draft")))
        assert (await run_turn(conversation, "/outputs")).end.outcome == "completed"
    assert STARTER in (vault / "wiki/Bread.md").read_text()


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("LLM-WIKI.md", None, "is missing"),
        ("LLM-WIKI.md", " \n", "it is empty"),
        ("LLM-WIKI.md", "规则".encode("gbk"), "not UTF-8"),
        ("LLM-WIKI.md", "a\0b", "a NUL"),
        ("LLM-WIKI.md", "x" * 200_001, "200,000 bytes"),
        ("LLM-WIKI.md", "---\nautomation:\n  delete: True\n---\n", "automation.delete"),
        ("LLM-WIKI.md", "---\nprotected_paths: [a\n---\n", "not valid YAML"),
        ("outputs/.raw-digest-registry.json", json.dumps({"entries": {}})[:-3], "cannot be read"),
    ],
    ids=range(8),
)
async def test_bad_rules_or_a_broken_registry_start_no_agent(vault, agent, path, content, cause):
    make_wiki(vault, {path: content or ""})
    if content is None:
        (vault / path).unlink()
    before = tree(vault)
    async with channel(vault, agent) as (_workspace, conversation):
        end = (await run_turn(conversation, "/maintain")).end
    assert (end.outcome, cause in end.error, agent.received, tree(vault)) == (
        "failed",
        True,
        [],
        before,
    )
    assert ("/init" if path == "LLM-WIKI.md" else "/calibrate") in end.next_step


async def test_a_source_that_the_plugin_stamped_as_failed_is_digested_once(vault, agent):
    make_wiki(vault, {"raw/tea.md": TEA.replace("title:", "提炼状态: 提炼失败\ntitle:")})
    agent.on(DIGEST, TEA_PAGE)
    async with channel(vault, agent) as (workspace, conversation):
        assert (await states(workspace))["raw/tea.md"][0] == "failed"
        await run_turn(conversation, "/maintain")
        assert (await states(workspace))["raw/tea.md"][0] == "done"


async def test_a_source_past_the_limit_is_named_and_stops_no_other(vault, agent):
    make_wiki(vault)
    with open(vault / "raw/huge.txt", "wb") as huge:
        huge.truncate((100 << 20) + 1)
    agent.on(DIGEST, TEA_PAGE)
    async with channel(vault, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "/maintain")
    assert (turn.end.outcome, [*registry(vault)]) == ("completed", ["raw/kettles.md", "raw/tea.md"])
    assert all(words in turn.answer for words in ("raw/huge.txt", "limit of 100 MiB"))


@pytest.mark.parametrize("batches", [0, 1])
async def test_a_stopped_run_says_what_it_wrote(vault, agent, batches):
    make_wiki(vault, {"raw/a-bread.md": BREAD} if batches else {})
    agent.on("raw/tea", {"say": "Half way."}, {"wait": "never"})
    agent.on("raw/a-bread.md", write("wiki/Bread.md", page(STARTER, "raw/a-bread", "Bread")))
    async with channel(vault, agent) as (workspace, conversation):
        await workspace.update_settings(KnowledgeSettings, batch_sources=1)
        conversation.submit(conversation.request("/maintain"))
        await until(lambda: conversation.run and "Half way." in conversation.run.turn.answer)
        conversation.stop()
        await conversation.wait_until_idle()
    answer = conversation.turns[-1].answer
    if batches:
        assert "[[wiki/Bread|Bread]]" in answer
        assert "What is listed above is in the vault" in answer
    else:
        assert answer == "No page was written."


async def test_one_long_source_fills_a_review_and_the_next_run_goes_on(vault, monkeypatch):
    monkeypatch.setattr("echoink_tui.knowledge.digesting._MOST_IN_ONE_REVIEW", 2)
    lines = (f"Observation {n} was made on a cold and windy morning.\n" for n in range(130))
    make_wiki(vault, {"raw/long.txt": "".join(lines)})
    async with channel(vault) as (workspace, conversation):
        await workspace.update_settings(KnowledgeSettings, batch_characters=2000)
        first = await run_turn(conversation, "/maintain raw/long.txt")
        assert "That is enough for one review" in first.answer
        await accept(workspace.part(knowledge_of))
        assert "raw/long.txt" not in registry(vault)
        await run_turn(conversation, "/maintain raw/long.txt")
        await accept(workspace.part(knowledge_of))
    assert "raw/long.txt" in registry(vault)
