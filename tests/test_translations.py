"""The Chinese interface is complete. `make translations` brings the catalogue up to date."""

import ast
import gettext
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.pofile import read_po

import echoink_tui
from echoink_tui.i18n import DOMAIN, LOCALES
from echoink_tui.store.paths import config_dir, write_private
from tests.support.cli import echoink


@pytest.fixture(scope="module")
def chinese():
    """Translations by message; for one with a plural, by the pair."""
    with open(LOCALES / f"zh/LC_MESSAGES/{DOMAIN}.po", "rb") as file:
        messages = [message for message in read_po(file) if message.id and not message.fuzzy]
    return {m.id: m.string[0] if m.pluralizable else m.string for m in messages}


def placeholders(text):
    return {name for _text, name, _spec, _conversion in Formatter().parse(text) if name is not None}


def messages_in(path):
    """Read from the syntax tree, since Babel overlooks some calls, such as those in f-strings."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Call(ast.Name("_" | "N_"), [ast.Constant(message)]):
                yield message
            case ast.Call(ast.Name("ngettext"), [ast.Constant(one), ast.Constant(many), _]):
                yield one, many


def test_every_message_is_translated_and_none_is_left_over(chinese):
    sources = Path(echoink_tui.__file__).parent.rglob("*.py")
    used = {message for path in sources for message in messages_in(path)}
    translated = {message for message, text in chinese.items() if text}
    assert (used - translated, translated - used) == (set(), set())


def test_translations_keep_their_placeholders(chinese):
    english = {message: message if isinstance(message, str) else message[1] for message in chinese}
    assert [
        m for m, text in chinese.items() if placeholders(text) != placeholders(english[m])
    ] == []


def test_the_compiled_catalogue_is_current(chinese):
    compiled = gettext.translation(DOMAIN, LOCALES, ["zh"])
    assert {
        message: compiled.gettext(message)
        if isinstance(message, str)
        else compiled.ngettext(*message, 2)
        for message in chinese
    } == chinese


def test_the_locale_chooses_the_language(vault, monkeypatch):
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    assert "对话" in echoink("export", "--vault", vault, "nothing").stderr


@pytest.mark.parametrize(
    ("locale", "setting", "word"),
    [("C.UTF-8", "zh", "对话"), ("zh_CN.UTF-8", "en", "conversation")],
)
def test_the_setting_overrides_the_locale_in_a_subcommand(
    vault, monkeypatch, locale, setting, word
):
    monkeypatch.setenv("LANG", locale)
    write_private(config_dir() / "settings.yaml", f"look:\n  language: {setting}\n".encode())
    assert word in echoink("export", "--vault", vault, "nothing").stderr
    assert word in echoink("export", "--help").stdout


def test_the_systems_own_words_are_translated_too(vault, monkeypatch):
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    failed = echoink("capture", "--vault", vault, vault / "missing.pdf")
    assert "没有这个文件或文件夹" in failed.stderr
