"""docs/keys.md and docs/settings.md agree with the app. `--snapshot-update` writes the tables."""

from itertools import groupby
from pathlib import Path

import pytest

from echoink_tui.backends.settings import AgentSettings
from echoink_tui.store.setting_fields import fields_of
from tests.support.app import running_app

pytestmark = pytest.mark.anyio

DOCS = Path(__file__).parents[2] / "docs"
MARK = "<!-- The rest is written by tests/tui/test_reference.py. -->\n"


@pytest.fixture
def assert_documented(request):
    def compare(name, lines):
        page = DOCS / name
        written = page.read_text(encoding="utf-8")
        expected = written.partition(MARK)[0] + MARK + "\n".join(lines) + "\n"
        if request.config.getoption("--snapshot-update"):
            page.write_text(expected, encoding="utf-8")
        else:
            assert written == expected, "Run this test with --snapshot-update."

    return compare


def table(heading, columns, rows):
    cells = ([cell.replace("|", "\\|") for cell in row] for row in [columns, *rows])
    head, *body = (f"| {' | '.join(row)} |" for row in cells)
    return ["", heading, "", head, "|---" * len(columns) + "|", *body]


def code(text):
    return f"`{text}`" if text else ""


async def test_the_keys_are_documented(vault, assert_documented):
    async with running_app(vault) as (app, _pilot):
        actions = sorted(app.registry.actions.values(), key=lambda action: action.group)
    lines = []
    for group, members in groupby(actions, lambda action: action.group):
        rows = [[" ".join(map(code, a.keys.split(","))), a.title, code(a.id)] for a in members]
        lines += table(f"### {group}", ["Keys", "Action", "Id"], rows)
    assert_documented("keys.md", lines)


async def test_no_key_belongs_to_two_actions_that_always_apply(vault):
    async with running_app(vault) as (app, _pilot):
        always = (action for action in app.registry.actions.values() if action.when is None)
        keys = [key for action in always for key in app.keys.of(action)]
    assert sorted(keys) == sorted(set(keys))


async def test_the_settings_are_documented(vault, assert_documented):
    async with running_app(vault) as (app, _pilot):
        sections = sorted(set(app.workspace.sections), key=lambda section: section.key)
    agents = [section for section in sections if issubclass(section, AgentSettings)]
    shared = {field.name for field in fields_of([AgentSettings])}
    parts = [(f"`{s.key}`: {s.title}", fields_of([s])) for s in sections if s not in agents]
    parts.append((", ".join(code(s.key) for s in agents), fields_of([AgentSettings])))
    parts += [
        (f"Only `{s.key}`", [f for f in fields_of([s]) if f.name not in shared]) for s in agents
    ]
    lines = []
    for heading, fields in parts:
        rows = [[code(field.name), code(default_of(field)), meaning_of(field)] for field in fields]
        lines += table(f"### {heading}", ["Setting", "Default", "Meaning"], rows) if rows else []
    assert_documented("settings.md", lines)


def default_of(field):
    return str(field.default).lower() if field.shape == "switch" else field.summary(field.default)


def meaning_of(field):
    choices = f" One of {', '.join(map(code, field.choices))}." if field.choices else ""
    return field.help + choices


async def test_every_default_survives_being_edited_as_text(vault):
    async with running_app(vault) as (app, _pilot):
        fields = fields_of(app.workspace.sections)
        for field in fields:
            value = field.from_text(field.as_text(field.default), field.section())
            await app.workspace.update_settings(field.section, **{field.name: value})
        for section in app.workspace.sections:
            assert app.workspace.settings.get(section) == section()


async def test_the_stored_format_and_the_example_open(vault):
    example = (DOCS / "settings.md").read_text(encoding="utf-8").split("```")[1]
    stored = (DOCS.parent / "tests/formats/settings.yaml").read_text(encoding="utf-8")
    async with running_app(vault) as (app, _pilot):
        settings, catalog = app.workspace.settings, app.workspace.catalog
        settings.path.parent.mkdir(parents=True, exist_ok=True)
        for text in (example.removeprefix("yaml"), stored):
            settings.path.write_text(text.replace("~/work-notes", str(vault)), encoding="utf-8")
            await app.workspace.background.call(settings.reload, app.workspace.sections)
            assert app.workspace.harness.chat_settings.permission == "read-only"
            assert app.look.keys == {"chat.new": "ctrl+b"}
            assert catalog.profile("local").provider.models == ("small", "large")
            assert catalog.environment(catalog.profile("claude"))["ANTHROPIC_MODEL"] == "opus"
