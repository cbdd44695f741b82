"""Stored files that every later version must still open."""

import json
import shutil
from pathlib import Path

import pytest

from echoink_tui.knowledge.attempts import Attempt, Attempts
from echoink_tui.knowledge.held import HeldRuns
from echoink_tui.knowledge.library import Library
from echoink_tui.knowledge.registry import Registry
from echoink_tui.knowledge.rules import read_rules
from echoink_tui.store.home import find_home
from tests.knowledge.support import make_wiki, page, registry
from tests.support.cli import echoink, echoink_json
from tests.support.notes import indexed

STORED = Path(__file__).parents[1] / "formats/knowledge"
REGISTRY, TRACKER = "outputs/.raw-digest-registry.json", "outputs/.ingest-tracker.md"


def test_a_stored_held_run_and_its_attempts_open(vault):
    home = find_home(make_wiki(vault))
    shutil.copytree(STORED, home.data, dirs_exist_ok=True)
    assert [problem.kind for problem in HeldRuns(home).get("7").problems] == ["outside"]
    assert Attempts(home).read() == {
        "raw/book.pdf": Attempt(
            "sha256:3:abc", 48000, ("wiki/Book.md",), "1 of 2 parts are done.", at=1.5
        )
    }
    assert echoink_json("accept", "--vault", vault) == {"files": ["wiki/Tea.md"]}
    assert ((vault / "wiki/Tea.md").read_text(), "raw/tea.md" in registry(vault)) == (page(), True)


def test_a_damaged_held_run_says_so_and_can_be_discarded(vault):
    home = find_home(make_wiki(vault))
    (home.data / "held").mkdir()
    (home.data / "held/7.json").write_text('{"format": 1')
    assert "cannot be read" in echoink("accept", "--vault", vault).stderr
    echoink_json("discard", "--vault", vault)
    assert HeldRuns(home).turns() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_plugin_s_registry_and_tracker_keep_what_is_not_ours(vault, encoding):
    theirs = (STORED / "registry.json").read_text()
    marks = "<!-- codex-echoink-kb:start -->\r\n- old\r\n<!-- codex-echoink-kb:end -->"
    files = {REGISTRY: theirs.encode(encoding), TRACKER: f"Mine.\r\n{marks}\r\nMine too.\r\n"}
    opened = indexed(make_wiki(vault, files))
    books = Registry(opened)
    books.register(Library(opened).open("raw/tea.md").edition, ["wiki/Tea.md"], "7", "outputs/r.md")
    stored, tracker = (write.new.decode() for write in books.writes())
    document, old = json.loads(stored), json.loads(theirs)
    assert stored == json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    assert [*document["entries"]] == ["raw/articles/甲.md", "raw/tea.md"]
    assert document["entries"]["raw/articles/甲.md"] == old["entries"]["raw/articles/甲.md"]
    assert (tracker[:7], tracker[-11:], "- old" in tracker) == ("Mine.\r\n", "Mine too.\r\n", False)
    assert "| digested=2026-07-20T09:00:00.000Z\r\n" in tracker


@pytest.mark.parametrize(
    "text",
    [
        "---\nlanguage: zh-CN\nprotected_paths: [templates, wiki/mine]\n---\n规则",
        "\ufeff---\r\nLanguage: zh-CN\r\nProtected_Paths:\r\n"
        "  - templates/\r\n  - ./wiki\\mine/*\r\n---\r\n",
        "\r\r---\rlanguage: zh-CN\rprotected_paths: templates, wiki/mine\r---\r",
        "Prose.\n<!-- codex-echoink-vault-profile:start -->\n```yaml\nlanguage: zh-CN\n"
        "protected_paths: [templates, wiki/mine]\n```\n<!-- codex-echoink-vault-profile:end -->\n",
    ],
    ids=["plain", "windows", "blank lines first", "older"],
)
def test_rules_are_read_however_they_were_saved(vault, text):
    rules = read_rules(indexed(vault, {"rules.md": text}), "rules.md")
    assert (rules.language, rules.protected) == ("zh-CN", ("templates", "wiki/mine"))
