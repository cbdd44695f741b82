"""Writing templates: the built-in ones, under the user's own Markdown files of the same name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from echoink_tui import i18n
from echoink_tui.changes.writing import read_file, write_text
from echoink_tui.diary.diary import FOLDER
from echoink_tui.diary.errors import DiaryError, NotFound
from echoink_tui.diary.moods import MOODS, mood_named
from echoink_tui.i18n import _
from echoink_tui.plaintext import folded, one_line, plain
from echoink_tui.store.home import VaultHome
from echoink_tui.vault.properties import body_start

OWN_TEMPLATES = f"{FOLDER}/templates"
_TEXTS = Path(__file__).with_name("texts")


@dataclass(frozen=True)
class Template:
    name: str
    title: str
    mood: str
    text: str
    own: bool = False


def guidance() -> str:
    """The skill that teaches an agent to be a writing partner, without its frontmatter."""
    return skill()[body_start(skill()) :].strip()


@cache
def skill() -> str:
    return (_TEXTS / "SKILL.md").read_text(encoding="utf-8")


def load_templates(home: VaultHome, language: str | None = None) -> list[Template]:
    found = {template.name: template for template in _built_in(language or i18n.language())}
    for path, name in _own_files(home):
        text = (read_file(home, path) or b"").decode("utf-8-sig", "replace")
        found[name] = _parse(name, text, own=True)
    return [*found.values()]


def find_template(templates: Sequence[Template], name: str) -> Template:
    for template in templates:
        if mood_named(name) in (template.name, folded(template.title)):
            return template
    raise NotFound(
        _("There is no template called {name}.").format(name=one_line(name)[:40]),
        _("Choose one of: {names}.").format(names=", ".join(item.name for item in templates)),
    )


def save_template(home: VaultHome, name: str, title: str, text: str) -> None:
    """Templates are the user's tools rather than their diary, and are not encrypted."""
    name = mood_named(name)
    if not name or not all(letter.isalnum() or letter in " -_" for letter in name):
        raise DiaryError(
            _("That is no name for a template."), _("Use letters, digits, spaces and hyphens.")
        )
    existing = (path for path, known in _own_files(home) if known == name)
    path = next(existing, f"{OWN_TEMPLATES}/{name}.md")
    write_text(home, path, f"# {one_line(title) or name}\n\n{text}", seen=read_file(home, path))


def _own_files(home: VaultHome) -> list[tuple[str, str]]:
    return [
        (f"{OWN_TEMPLATES}/{file.name}", mood_named(file.stem))
        for file in sorted((home.root / OWN_TEMPLATES).glob("[!.]*.[mM][dD]"))
        if file.is_file() and not file.is_symlink()
    ]


@cache
def _built_in(language: str) -> list[Template]:
    parts = (_TEXTS / f"templates-{language}.md").read_text(encoding="utf-8").split("<!-- ")[1:]
    return [_parse(*part.split(" -->\n")) for part in parts]


def _parse(name: str, text: str, *, own: bool = False) -> Template:
    """A first line that is a top heading gives the title."""
    title, body = name, plain("\n".join(text.splitlines())).strip()
    if body.startswith("# "):
        title, _gap, body = body[2:].partition("\n")
    body = f"{body.strip()}\n" if body.strip() else ""
    return Template(name, title.strip(), name if name in MOODS else "", body, own)
