"""Gives a skill to an agent: whole when the user picks it, or through a tool when it asks."""

from collections.abc import Sequence
from pathlib import Path

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.tools import Tool, reading_tool
from echoink_tui.resources import discovery
from echoink_tui.resources.prompt_files import read_prompt
from echoink_tui.resources.resource import WRITING, Resource
from echoink_tui.resources.switches import Switches
from echoink_tui.store.home import VaultHome
from echoink_tui.store.paths import is_inside
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.store.settings import Settings
from echoink_tui.vault.names import is_hidden
from echoink_tui.vault.privacy import is_private
from echoink_tui.vault.walk import walk

_CATALOGUE_CHARACTERS = 2_000
"""Claude cuts a tool's description off after 2,048."""
_DESCRIPTION_CHARACTERS = 160
_FILES_LISTED = 50


def skills_in(home: VaultHome, scope: str) -> list[Resource]:
    switches = Switches(home)
    found = discovery.find(home.root, "skill")
    return [skill for skill in found if switches.is_on(skill, scope) and not skill.problem]


def writing_guidance(home: VaultHome) -> str:
    """The skills that are switched on for writing actions, such as a style guide, in full."""
    return "\n\n".join(
        f"Follow the user's skill {skill.name}:\n\n{read_prompt(skill.path).body}"
        for skill in skills_in(home, WRITING)
        if skill.path
    )


def skill_text(skill: Resource) -> str:
    assert skill.path is not None
    folder = skill.path.parent
    files = walk(folder, enter=lambda _path, entry: entry.name[0] != "." and not entry.is_symlink())
    others = sorted(
        path for path, entry in files if entry.name[0] != "." and path != skill.path.name
    )
    text = read_prompt(skill.path).body
    if others:
        listed = ", ".join(others[:_FILES_LISTED])
        text += f"\n\nThis skill's other files are in {folder}; `read_skill` reads them: {listed}"
    return text


def skill_tools(home: VaultHome, scope: str) -> list[Tool]:
    """None where there is no skill. The description lists the skills as they are now."""

    def read_skill(name: str = "", file: str = "") -> str:
        skills = skills_in(home, scope)
        if not name:
            return "\n".join(f"- {skill.name}: {skill.description}" for skill in skills)
        for skill in skills:
            if skill.name.casefold() == name.casefold() and skill.path:
                return _file_text(home, skill.path.parent, file) if file else skill_text(skill)
        raise EchoInkError(f"There is no skill {name}, or it is switched off.")

    if not (skills := skills_in(home, scope)):
        return []
    return [
        reading_tool("read_skill", _catalogue(skills), read_skill, name="string", file="string")
    ]


def _catalogue(skills: Sequence[Resource]) -> str:
    text = (
        "When a task fits one of the user's skills, read the skill by `name` and follow it. "
        "`file` reads one of its other files. With no name, lists every skill in full. Skills:"
    )
    share = min((_CATALOGUE_CHARACTERS - len(text)) // len(skills), _DESCRIPTION_CHARACTERS)
    for skill in sorted(skills, key=lambda skill: skill.origin != "vault"):
        line = f"\n- {skill.name}: {skill.description}"[: max(share, len(skill.name) + 3)]
        if len(text) + len(line) > _CATALOGUE_CHARACTERS:
            return text + "\n- and more"
        text += line
    return text


def _file_text(home: VaultHome, folder: Path, name: str) -> str:
    """A skill's folder may be a link to a folder of notes, so privacy holds here too."""
    if "\0" not in name and is_inside(folder / name, folder):
        below = (folder / name).resolve().relative_to(folder.resolve()).as_posix()
        text = "" if is_hidden(below) else read_prompt(folder / name).text
        privacy = Settings(home.root).get(PrivacySettings)
        if text and not is_private(below, text, privacy):
            return text
    raise EchoInkError(f"{name} is not a file of this skill that you may read.")
