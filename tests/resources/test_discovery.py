import pytest

from echoink_tui.errors import EchoInkError
from echoink_tui.resources import authoring
from echoink_tui.resources.discovery import find, plugins
from echoink_tui.resources.prompt_files import parse_prompt
from echoink_tui.resources.skills import skill_tools, skills_in, writing_guidance
from echoink_tui.resources.survey import survey
from echoink_tui.resources.switches import switch
from echoink_tui.store.home import find_home
from tests.support.notes import write_notes

PLUGIN = ".codex/plugins/cache/market/kit/1.0"
COMMAND = "---\ndescription: Weekly look\nmodel: fast\ntools: Read, Bash(git:*)\n---\nA\nB\n"


def skill(name):
    return f"---\nname: {name}\ndescription: About {name}\n---\nDo {name}.\n"


def test_skills_are_found_in_every_agents_folder_and_the_vaults_wins(vault, home):
    folders = [".codex", ".claude", ".config/opencode", ".hermes", ".agents"]
    write_notes(
        home, {f"{f}/skills/x/s{n}/SKILL.md": skill(f"s{n}") for n, f in enumerate(folders)}
    )
    write_notes(vault, {".echoink/resources/skills/mine/skill.md": skill("S0")})
    assert [(r.name, r.origin) for r in find(vault, "skill")] == [
        ("S0", "vault"),
        ("s1", "claude"),
        ("s2", "opencode"),
        ("s3", "hermes"),
        ("s4", "codex"),
    ]


def test_a_link_out_of_the_vault_is_not_followed(vault, tmp_path):
    write_notes(tmp_path, {"outside/a.md": "Outside"})
    (vault / ".echoink").mkdir()
    (vault / ".echoink/commands").symlink_to(tmp_path / "outside")
    assert find(vault, "command") == []


def test_a_plugin_brings_its_parts_and_its_switch_holds_for_them(vault, home):
    parts = {"skills/a/SKILL.md": skill("a"), "commands/b.md": "B", "agents/c.md": "C"}
    write_notes(home / PLUGIN, parts | {".codex-plugin/plugin.json": '{"name": "kit"}'})
    before = sorted(home.glob(".codex/**/*"))
    names = [r.name for kind in ("skill", "command", "agent") for r in find(vault, kind)]
    assert names == ["kit.a", "kit.b", "kit.c"]
    switch(find_home(vault), plugins()[0], "chat", False)
    assert [len(skills_in(find_home(vault), scope)) for scope in ("chat", "knowledge")] == [0, 1]
    assert sorted(home.glob(".codex/**/*")) == before


def test_a_skill_guides_writing_only_once_switched_on(vault):
    write_notes(vault, {".agents/skills/style/SKILL.md": skill("style")})
    home = find_home(vault)
    assert writing_guidance(home) == ""
    switch(home, find(vault, "skill")[0], "editor-actions", True)
    assert writing_guidance(home).endswith("Do style.")


@pytest.mark.anyio
async def test_an_agent_reads_a_skill_and_only_its_files(vault):
    files = {"SKILL.md": skill("style"), "references/a.md": "More", "b.md": "#private", ".env": "A"}
    files["c.canvas"] = '{"nodes": [{"type": "text", "text": "#private"}]}'
    write_notes(vault / ".agents/skills/style", files)
    write_notes(vault, {"note.md": "A"})
    [tool] = skill_tools(find_home(vault), "chat")
    assert "- style: About style" in tool.description
    assert "references/a.md" in await tool.call({"name": "STYLE"})
    assert await tool.call({"name": "style", "file": "references/a.md"}) == "More"
    for file in ("../../../note.md", "b.md", "c.canvas", ".env"):
        with pytest.raises(EchoInkError, match="not a file of this skill"):
            await tool.call({"name": "style", "file": file})


@pytest.mark.parametrize(
    "text",
    [
        COMMAND,
        "\ufeff" + COMMAND.replace("\n", "\r\n"),
        COMMAND.replace("description", "Description").replace("tools", "allowed-tools"),
        COMMAND.replace("Read, Bash(git:*)", "\n  - read\n  - bash"),
        COMMAND.replace("---\n", "--- \n"),
        "\n\n" + COMMAND,
        COMMAND.replace("\n", "\r"),
    ],
)
def test_a_command_reads_the_same_however_it_was_saved(text):
    prompt = parse_prompt(text)
    found = (prompt.description, prompt.model, prompt.tools, prompt.body)
    assert found == ("Weekly look", "fast", ("read", "bash"), "A\nB")


def test_one_bad_file_does_not_hide_the_others(vault):
    files = {"bad.md": "---\ntools: [a\n---\nA", "big.md": "a" * 200_001, "good.md": "Fine"}
    write_notes(vault / ".echoink/commands", files)
    found = {e.resource.name: e for e in survey(find_home(vault))}
    assert [found[name].obstacle for name in ("bad", "big", "good")] == ["broken", "broken", ""]
    assert "200,000 bytes" in found["big"].resource.problem


def test_shell_lines_that_the_user_wrote_need_no_approval_but_imported_ones_do(vault, tmp_path):
    home = find_home(vault)
    mine = authoring.new_resource(home, "command", "my day")
    authoring.save(home, mine, "!`date`", None)
    exported = authoring.export_file(mine, tmp_path / "theirs.md")
    theirs = authoring.import_file(home, "command", exported)
    authoring.save(home, theirs, "Edited !`date`", b"!`date`")
    found = {e.resource.name: e.obstacle for e in survey(home) if e.resource.kind == "command"}
    assert found == {"my-day": "", "theirs": "not approved"}
    with pytest.raises(EchoInkError, match="already has"):
        authoring.import_file(home, "command", exported)
    with pytest.raises(EchoInkError, match="exists"):
        authoring.export_file(mine, exported)


def test_what_is_shown_for_approval_hides_nothing(vault):
    files = {".echoink/commands/a.md": "!`sh a.sh`", "a.sh": "#\x1b]\necho 字\n#\x07\u202e"}
    write_notes(vault, files)
    assert survey(find_home(vault))[0].supply.shown.endswith("#\\x1b]\necho 字\n#\\x07\\u202e")
