from echoink_tui.resources.discovery import find
from tests.support.notes import write_notes

LOOSE = "---\nname: brew\ndescription: Use when: making tea\nscopes: [knowledge]\n---\nBoil it.\n"


def test_a_skill_with_loose_yaml_keeps_its_properties_and_a_command_is_broken(vault):
    write_notes(vault, {".agents/skills/x/SKILL.md": LOOSE, ".echoink/commands/brew.md": LOOSE})
    [skill], [command] = find(vault, "skill"), find(vault, "command")
    assert (skill.name, skill.description) == ("brew", "Use when: making tea")
    assert (skill.scopes, skill.problem) == (("knowledge",), "")
    assert command.problem.startswith("Line 3 is not valid YAML")
