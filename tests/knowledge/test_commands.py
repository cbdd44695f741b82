"""The commands that digest nothing."""

import json
import re
import subprocess

import pytest

from echoink_tui.vault.fingerprints import fingerprint
from tests.knowledge.support import (
    BITTER,
    BREAD,
    DIGEST,
    GAIWAN,
    STARTER,
    TEA,
    channel,
    make_wiki,
    page,
    registry,
    tree,
    write,
)
from tests.support.cli import ECHOINK, echoink, echoink_json
from tests.support.notes import write_notes
from tests.support.turns import run_turn, until

pytestmark = pytest.mark.anyio


async def test_init_previews_and_then_creates_only_what_is_missing(vault):
    files = {
        "2026-01-02.md": "Rain.",
        "Clip.md": "https://a.example",
        "Idea.md": "Tea",
        "a.pdf": "",
    }
    write_notes(vault, files | {"wiki/index.md": "Mine."})
    before = tree(vault)
    async with channel(vault) as (_workspace, conversation):
        preview = (await run_turn(conversation, "/init")).answer
        assert tree(vault) == before
        await run_turn(conversation, "/初始化 确认")
        created = tree(vault)
        assert "Nothing was missing" in (await run_turn(conversation, "/init confirm")).answer
        assert (await run_turn(conversation, "/maintain")).end.outcome == "completed"
    for row in ("[[2026-01-02]] → `journal/`", "[[Clip]] → `raw/articles/`", "[[Idea]] → `inbox/`"):
        assert row in preview
    assert created.keys() - before.keys() == {
        "LLM-WIKI.md",
        "raw/index.md",
        "outputs/.ingest-tracker.md",
    }
    assert (before.items() <= created.items(), (vault / "projects").is_dir()) == (True, True)
    kinds = {finding["kind"] for finding in echoink_json("check", "--vault", vault)["findings"]}
    assert kinds == {"orphan"}


async def test_ask_sends_the_wiki_first_and_marks_what_fails(vault, agent):
    notes = {
        "wiki/Tea.md": page(),
        "journal/day.md": "Bitter tea, bitter water, bitter tea again.",
        "wiki/Secret.md": "#private Bitter tea is my password.",
        "notes/Other.md": "Bitter tea elsewhere.",
    }
    before = tree(make_wiki(vault, notes))
    answer = (
        f"Too hot.\n\n> {BITTER}\n> — [[raw/tea]]\n\n> Tea is never bitter at all\n> — [[Tea]]\n\n"
        "See [[Nowhere]] and [[Kettles]]."
    )
    agent.on("bitter", write("wiki/Tea.md", "Gone."), {"say": answer})
    async with channel(vault, agent) as (_workspace, conversation):
        conversation.configure(permission="edit")
        turn = await run_turn(conversation, "/ask Why is my tea bitter?")
    [prompt] = agent.prompts
    assert prompt.index("[[wiki/Tea]]") < prompt.index("[[journal/day]]")
    assert ("password" in prompt, "elsewhere" in prompt, tree(vault)) == (False, False, before)
    assert "> — [[raw/tea]]\n" in turn.answer
    assert "> — [[Tea]] **⚠ this quote is not in that note**\n" in turn.answer
    assert "[[Nowhere]] **⚠ no such note** and [[Kettles]]." in turn.answer
    assert "1 quote verified. 2 quotes or links failed" in turn.answer
    assert f"- [[wiki/Tea]] — {BITTER} *(title has tea; text has bitter, tea)*" in turn.answer


async def test_ask_searches_a_plain_vault_whole_and_says_when_it_finds_nothing(vault, agent):
    write_notes(vault, {"a/茶.md": GAIWAN})
    async with channel(vault, agent) as (_workspace, conversation):
        assert "[[a/茶]] — 白瓷不吸味" in (await run_turn(conversation, "/问：盖碗是什么")).answer
        assert "found nothing" in (await run_turn(conversation, "/ask zebras")).answer
        assert (await run_turn(conversation, "/ask")).end.error == "/ask needs a question."


async def test_check_needs_no_agent_and_names_no_private_note(vault, agent):
    loose = "\n## More\n\nOolong is best when the water has just come off the boil.\n"
    notes = {
        "wiki/Tea.md": page() + loose + "\n[[Gone]]\n",
        "wiki/Secret.md": "#private [[Affair]]",
    }
    before = tree(make_wiki(vault, notes))
    async with channel(vault, agent) as (_workspace, conversation):
        turn = await run_turn(conversation, "/体检")
        assert agent.received == []
        [report] = tree(vault).keys() - before.keys()
        second = await run_turn(conversation, "/check any contradictions?")
    assert "[[wiki/Tea]]:10 This paragraph cites no source." in turn.answer
    assert "断链：2" in (vault / report).read_text()
    assert "You said: any contradictions?" in second.answer
    assert "Links to Gone" in agent.prompts[0]
    assert "Affair" not in agent.prompts[0] + (vault / report).read_text()


async def test_calibration_follows_the_evidence(vault):
    stamp = (
        "---\n已处理: true\n提炼状态: 已提炼\n提炼指纹: {}\n提炼报告: outputs/r.md\n"
        "提炼证据:\n  - wiki/Kettles.md\n---\n"
    ).format(fingerprint("a.md", GAIWAN.encode()))
    files = {
        "wiki/Tea.md": page() + "\nFiller of twelve characters. [[raw/bread]]\n",
        "raw/bread.md": BREAD,
        "raw/stamped.md": stamp + GAIWAN,
        "raw/kettles.md": "Changed.",
    }
    before = tree(make_wiki(vault, files))
    async with channel(vault) as (_workspace, conversation):
        turn = await run_turn(conversation, "/calibrate raw")
        assert "needed no change" in (await run_turn(conversation, "/校准")).answer
    confidence = {path: entry.get("confidence") for path, entry in registry(vault).items()}
    assert confidence == {
        "raw/kettles.md": None,
        "raw/stamped.md": "repaired",
        "raw/tea.md": "repaired",
    }
    assert "not quoted (1)**\n\n- [[raw/bread]]" in turn.answer
    assert "digested (1)**\n\n- [[raw/kettles]]" in turn.answer
    assert all(tree(vault)[path] == data for path, data in before.items() if path[:4] == "raw/")


async def test_clear_makes_the_agent_forget_and_a_plain_message_only_chats(vault, agent):
    before = tree(make_wiki(vault))
    async with channel(vault, agent) as (_workspace, conversation):
        await run_turn(conversation, "please digest and 整理 my zebra notes")
        await run_turn(conversation, "/clear")
        await run_turn(conversation, "hello")
        assert "zebra" not in "".join(turn.request.text for turn in conversation.turns)
        assert "| `/maintain` |" in (await run_turn(conversation, "/帮助")).answer
    assert ("zebra" in agent.prompts[-1], tree(vault)) == (False, before)


async def test_a_read_only_turn_writes_nothing(vault, agent):
    before = tree(make_wiki(vault))
    async with channel(vault, agent) as (_workspace, conversation):
        conversation.configure(permission="read-only")
        turns = [
            await run_turn(conversation, text) for text in ("/maintain", "/calibrate", "/check")
        ]
    assert [turn.end.outcome for turn in turns] == ["failed", "failed", "completed"]
    assert tree(vault) == before


def test_a_held_run_exits_with_3_and_survives_until_it_is_decided(vault, agent):
    before = tree(make_wiki(vault))
    agent.on(DIGEST, write("wiki/Tea.md", page(STARTER)))
    done = echoink("run", "/maintain", "--vault", vault, "--agent-command", agent.command, "--json")
    ended = json.loads(done.stdout.splitlines()[-1])
    assert (done.returncode, ended["outcome"]) == (3, "held")
    assert "echoink accept" in done.stderr
    assert not re.search("wait|echoink accept", ended["answer"], re.I)  # it outlives the decision
    assert echoink_json("discard", ended["turn"], "--vault", vault) == {"files": ["wiki/Tea.md"]}
    refused = echoink("accept", "--vault", vault)
    assert (refused.returncode, "No run is waiting" in refused.stderr) == (1, True)
    assert tree(vault) == before


async def test_runs_of_two_processes_take_turns_and_a_third_can_cancel(vault, agent):
    make_wiki(vault, {"raw/tea.md": TEA})
    agent.on(DIGEST, {"wait": "never"})
    command = [*ECHOINK, "run", "/maintain", "--vault", vault, "--agent-command", agent.command]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as first:
        await until(lambda: agent.prompts)
        agent.on(DIGEST, write("wiki/Tea.md", page()))
        async with channel(vault, agent) as (_workspace, conversation):
            conversation.submit(conversation.request("/maintain"))
            assert "is stopping" in echoink("run", "/cancel", "--vault", vault).stdout
            await conversation.wait_until_idle()
    assert (first.returncode, conversation.turns[-1].end.outcome) == (130, "completed")
    assert "No Knowledge run" in echoink("run", "/cancel", "--vault", vault).stdout


async def test_calibration_counts_a_source_that_is_named_by_its_bare_path(vault):
    files = {
        "wiki/Tea.md": f"# Tea\n\n> {BITTER}\n> — raw/tea.md\n",
        "wiki/Bread.md": "# Bread\n\n- **Source file**: raw/bread.md\n",
        "raw/bread.md": BREAD,
    }
    async with channel(make_wiki(vault, files)) as (_workspace, conversation):
        turn = await run_turn(conversation, "/calibrate raw")
    assert registry(vault)["raw/tea.md"]["evidencePaths"] == ["wiki/Tea.md"]
    assert "not quoted (1)**\n\n- [[raw/bread]]" in turn.answer
