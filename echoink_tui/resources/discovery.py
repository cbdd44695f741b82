"""Finds skills, commands, custom agents and Codex plugins. Everything blocks."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from echoink_tui.errors import EchoInkError
from echoink_tui.plaintext import one_line
from echoink_tui.protocol.json_object import Json
from echoink_tui.resources.agent_homes import agent_home, read_settings, table
from echoink_tui.resources.documents import texts
from echoink_tui.resources.prompt_files import read_prompt
from echoink_tui.resources.resource import SCOPES, TURN_SCOPES, VAULT, Kind, Resource, as_name
from echoink_tui.store.paths import is_inside

FOLDERS: dict[Kind, str] = {
    "skill": ".echoink/resources/skills",
    "command": ".echoink/commands",
    "agent": ".echoink/agents",
}
_PROJECT_SKILLS = (".agents", ".codex", ".claude", ".opencode")
_DEEPEST = 3


def find(root: Path, kind: Kind) -> list[Resource]:
    """Skills, commands or custom agents. Of two with one name, the vault's wins."""
    found = list(_in_folder(kind, root / FOLDERS[kind], VAULT, inside=root))
    if kind == "skill":
        for name in _PROJECT_SKILLS:
            found += _skills_of(root / name, VAULT, inside=root)
        found += _skills_of(Path.home() / ".agents", "codex")
        for agent in ("codex", "claude", "opencode", "hermes"):
            found += _skills_of(agent_home(agent), agent)
    for plugin in plugins():
        for folder in plugin_paths(plugin, f"{kind}s", f"{kind}s"):
            found += (
                replace(resource, name=f"{plugin.name}.{resource.name}", plugin=plugin)
                for resource in _in_folder(kind, folder, plugin.origin)
            )
    return _first_of_each_name(found)


def plugins() -> list[Resource]:
    """Those installed in Codex, each in its newest version. One that is off there starts off."""
    home, found = agent_home("codex"), []
    versions = [path for path in home.glob("plugins/cache/*/*/*") if path.is_dir()]
    states = table(read_settings(home / "config.toml"), "plugins") if versions else {}
    for folder in sorted(versions, key=os.path.getmtime, reverse=True):
        if manifest := _manifest(folder):
            name, market = folder.parent.name, folder.parent.parent.name
            scopes = tuple(SCOPES) if table(states, f"{name}@{market}").get("enabled", True) else ()
            about = one_line(str(manifest.get("description", "")))
            found.append(Resource("plugin", as_name(name), "codex", about, folder, scopes))
    return _first_of_each_name(found)


def plugin_paths(plugin: Resource, key: str, *usual: str) -> list[Path]:
    """The usual places of a plugin's parts, and those that its manifest names."""
    assert plugin.path is not None
    names = [*usual, *texts(_manifest(plugin.path).get(key))]
    paths = dict.fromkeys(plugin.path / name for name in names)
    return [path for path in paths if is_inside(path, plugin.path)]


def _manifest(folder: Path) -> Json:
    return read_settings(folder / ".codex-plugin/plugin.json") | read_settings(
        folder / "plugin.json"
    )


def _skills_of(folder: Path, origin: str, inside: Path | None = None) -> Iterator[Resource]:
    for name in ("skills", "skill"):
        yield from _in_folder("skill", folder / name, origin, inside)


def _in_folder(
    kind: Kind, folder: Path, origin: str, inside: Path | None = None
) -> Iterator[Resource]:
    for path in _files(kind, folder, inside, _DEEPEST):
        below = path.relative_to(folder).with_suffix("")
        name = as_name(path.parent.name if kind == "skill" else ".".join(below.parts))
        try:
            prompt = read_prompt(path)
        except EchoInkError as error:
            yield Resource(kind, name, origin, path=path, problem=str(error))
            continue
        if kind == "skill":  # its body is all that it needs, so bad YAML does not stop it
            scopes = prompt.scopes or TURN_SCOPES
            yield Resource(
                kind, as_name(prompt.name) or name, origin, prompt.description, path, scopes
            )
        else:
            yield Resource(kind, name, origin, prompt.description, path, problem=prompt.problem)


def _files(kind: Kind, folder: Path, inside: Path | None, depth: int) -> Iterator[Path]:
    """Links are followed, but a vault's not out of it."""
    try:
        paths = [folder / name for name in sorted(os.listdir(folder)) if name[0] != "."]
    except OSError:
        return
    paths = [path for path in paths if inside is None or is_inside(path, inside)]
    if kind != "skill":
        yield from (path for path in paths if path.suffix.lower() == ".md")
    elif skill := next((path for path in paths if path.name.lower() == "skill.md"), None):
        yield skill
        return
    for path in paths if depth else ():
        yield from _files(kind, path, inside, depth - 1)


def _first_of_each_name(resources: Iterable[Resource]) -> list[Resource]:
    by_name: dict[str, Resource] = {}
    for resource in resources:
        by_name.setdefault(resource.name.casefold(), resource)
    return [by_name[name] for name in sorted(by_name) if name]
