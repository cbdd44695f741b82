import json
import os
import shutil
from datetime import date
from pathlib import Path

import pytest

from echoink_tui.vault import extract
from echoink_tui.vault.fingerprints import fingerprint
from echoink_tui.vault.health import check_health
from echoink_tui.vault.history import Check, heatmap, past_checks, record_check, streak
from echoink_tui.vault.layout import WikiSettings
from echoink_tui.vault.sources import REGISTRY, TRACKER, sources
from tests.support.cli import echoink, echoink_json
from tests.support.notes import indexed, write_notes

WITH_PROPERTIES = "---\r\ntitle: x\r\n---\r\n\r\n# 标题\r\nHello\r\n"


@pytest.mark.parametrize(
    ("path", "text", "start"),
    [
        ("a.md", WITH_PROPERTIES, "sha256:15:10dbadec9f61bf7e"),
        ("b.md", "\r\n# 标题\r\nHello\r\n", "sha256:17:3732fdda7450e31e"),
        ("c.txt", WITH_PROPERTIES, "sha256:39:62bb9ccb87443f19"),
    ],
)
def test_fingerprints_equal_the_plugins(path, text, start):
    assert fingerprint(path, text.encode()).startswith(start)


def stamped(body, status="已提炼", was=None):
    mark = fingerprint("a.md", (was or body).encode())
    return (
        f"---\n已处理: true\n提炼状态: {status}\n提炼指纹: {mark}\n提炼报告: outputs/r.md\n"
        f"提炼证据:\n  - wiki/p.md\n---\n{body}"
    )


def test_source_states(vault):
    registered = {"raw/done.md": "a", "raw/edited.md": "b", "raw/x.PDF": "c", "raw/was.txt": "d"}
    entries = {p: {"fingerprint": fingerprint(p, text.encode())} for p, text in registered.items()}
    files = {
        "raw/done.md": "---\nnew: property\n---\na",
        "raw/edited.md": "other",
        "raw/x.PDF": "c",
        "raw/renamed.txt": "d",
        "raw/stamped.md": stamped("e"),
        "raw/restamp.md": stamped("f", was="g"),
        "raw/failed.md": stamped("h", "提炼失败"),
        "raw/hinted one.md": "i",
        "raw/new.md": "j",
        **dict.fromkeys(["raw/index.md", "raw/index 2.md", "raw/n.assets/p.png", "raw/a.zip"], "k"),
        "wiki/p.md": "\n[[raw/edited]]",
        REGISTRY: json.dumps({"schemaVersion": 1, "entries": entries}),
        TRACKER: "- `raw/hinted one.md` | size=1\n## 待处理\n- raw/new.md\n",
    }
    opened = indexed(vault, files)
    assert {source.path[4:]: source.state for source in sources(opened)} == {
        **dict.fromkeys(["done.md", "x.PDF", "renamed.txt", "stamped.md"], "digested"),
        **dict.fromkeys(["edited.md", "restamp.md"], "changed"),
        "failed.md": "failed",
        "hinted one.md": "calibration",
        "new.md": "pending",
    }
    stale = [f for f in check_health(opened, WikiSettings()).findings if f.kind == "stale_page"]
    assert [(f.path, f.line, f.target) for f in stale] == [("wiki/p.md", 2, "raw/edited.md")]
    assert echoink_json("status", "--vault", vault)["raw_pending"] == [
        f"raw/{name}.md" for name in ("edited", "failed", "new", "restamp")
    ]


def test_only_a_vault_with_a_wiki_loses_points_for_its_folders(vault):
    opened = indexed(
        vault, {"A.md": "[[B]]", "B.md": "[[A]]"} | {f"raw/{n}.md": n for n in "abcdefg"}
    )
    assert check_health(opened, WikiSettings()).score == 100
    write_notes(vault, {"LLM-WIKI.md": "rules", "wiki/index.md": "", TRACKER: "", REGISTRY: "{"})
    opened.catch_up()
    health = check_health(opened, WikiSettings())
    parts = [(part.label, len(part.findings), part.points) for part in health.parts]
    assert parts == [("Unreadable registry", 1, 24), ("Sources to digest", 7, 12)]
    assert (health.score, health.grade) == (64, "bad")


def test_check_names_each_bad_file_and_writes_nothing(vault):
    write_notes(
        vault,
        {
            "index.md": "[[Gone#H]] [[Other name]]\n[[A#No]] [[A#^no]] %% [[A#Quiet]] %%\n"
            "[[a.pdf#page=3]] [[A 2]] [[Latin]] [[Yaml]] [[Huge]] [[Caf\u00e9]]",
            "A.md": "---\naliases: [Other name]\n---\n![[A]]",
            "A 2.md": "",
            "a.pdf": "",
            "Cafe\u0301.md": "",
            "Alone.md": "",
            "Latin.md": b"ok\ncaf\xe9 kiwi",
            "Yaml.md": "---\na: b: c\n---\nkiwi",
            "Bad.canvas": "{",
            "Huge.md": "",
        },
    )
    os.truncate(vault / "Huge.md", 21 * 2**20)
    os.mkfifo(vault / "Pipe.md")
    before = {path: path.stat().st_mtime_ns for path in [vault, *vault.rglob("*")]}
    findings = echoink_json("check", "--vault", vault)["findings"]
    assert sorted((f["kind"], f["path"], f["line"]) for f in findings) == [
        ("bad_canvas", "Bad.canvas", 1),
        ("bad_encoding", "Latin.md", 2),
        ("bad_frontmatter", "Yaml.md", 2),
        ("broken_block", "index.md", 2),
        ("broken_heading", "index.md", 2),
        ("broken_link", "index.md", 1),
        ("broken_link", "index.md", 1),
        ("numbered_twin", "A 2.md", None),
        ("orphan", "Alone.md", None),
        ("too_large", "Huge.md", None),
    ]
    strict = echoink("check", "--strict", "--vault", vault)
    assert strict.returncode == 1 and "It is an alias of A.md" in strict.stdout
    assert len(echoink_json("search", "kiwi", "--vault", vault)["hits"]) == 2
    assert before == {path: path.stat().st_mtime_ns for path in [vault, *vault.rglob("*")]}


def test_an_unreadable_note_is_named(vault, monkeypatch):
    def forbidden(file):  # file modes would not stop root, who runs some CI jobs
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(extract, "read_bytes", forbidden)
    [finding] = check_health(indexed(vault, {"A.md": ""}), WikiSettings()).findings
    assert (finding.path, finding.message()) == ("A.md", "Cannot be read: Permission denied.")


def test_history_joins_our_checks_and_the_reports_in_the_vault(vault):
    reports = {
        "2020-03-01": "---\nstatus: failed\n---\n",
        "2020-03-02": "",
        "2020-03-03": "",
        "2020-13-45": "",
    }
    opened = indexed(vault, {f"outputs/maintenance/kb-check-{d}.md": t for d, t in reports.items()})
    assert streak(past_checks(opened)) == 2
    record_check(opened, "check", succeeded=True, score=90)
    days = heatmap(past_checks(opened))
    assert (len(days), days[date(2020, 3, 1)], past_checks(opened)[-1].score) == (4, False, 90)


def test_search_answers_each_line_of_a_file(vault, tmp_path):
    write_notes(vault, {"A.md": "# Title\n\nkiwi \x1b[2J"})
    (tmp_path / "queries").write_bytes(b'\xef\xbb\xbfkiwi\r\n\r\n"(\r\n')
    done = echoink("search", "--queries", tmp_path / "queries", "--vault", vault, "--json")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(a["query"], len(a["hits"])) for a in answers] == [("kiwi", 1), ("", 0), ('"(', 0)]
    assert echoink("search", "kiwi", "--vault", vault).stdout == "A.md:3: Title\n    kiwi\n"
    assert echoink("search", "--vault", vault).returncode == 2


def test_the_stored_history_of_checks_opens(vault):
    opened = indexed(vault)
    shutil.copy(Path(__file__).parents[1] / "formats/checks/checks.db", opened.home.data)
    assert past_checks(opened) == [
        Check(1798977600.0, "check", True, 86),
        Check(1799064000.0, "maintain", False, None),
    ]


def test_a_damaged_history_is_named_and_the_findings_still_come(vault):
    opened = indexed(vault, {"A.md": "[[Gone]]"})
    (opened.home.data / "checks.db").write_bytes(b"not a database" * 100)
    done = echoink("check", "--vault", vault)
    assert done.returncode == 1 and "Links to Gone" in done.stdout
    assert "checks.db cannot be used" in done.stderr
    assert echoink_json("status", "--vault", vault)["last_check"] is None


def test_status_says_why_a_broken_registry_leaves_every_source_pending(vault):
    write_notes(vault, {REGISTRY: '{"entries": {},}'})
    assert f"{REGISTRY} cannot be read" in echoink("status", "--vault", vault).stderr
