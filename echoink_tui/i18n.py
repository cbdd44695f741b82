"""Translation of interface text. Translate when the text is shown, never at import."""

import gettext
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LOCALES = Path(__file__).with_name("locales")
DOMAIN = "echoink"

_chosen = "auto"
_of_a_note: ContextVar[str] = ContextVar("language of a note", default="")


def choose_language(language: str) -> None:
    """Use `en` or `zh` from now on, or the user's locale for `auto`."""
    global _chosen
    _chosen = language
    _catalogue.cache_clear()


def language() -> str:
    """The language of the interface: `en` or `zh`."""
    names = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    locale = next(filter(None, map(os.environ.get, names)), "") if _chosen == "auto" else _chosen
    return "zh" if locale.lower().startswith("zh") else "en"


@contextmanager
def in_language(name: str) -> Iterator[None]:
    """For text that goes into a vault with a language of its own. Empty: the interface's."""
    token = _of_a_note.set(name and ("zh" if name.lower().startswith("zh") else "en"))
    try:
        yield
    finally:
        _of_a_note.reset(token)


@cache
def _catalogue(name: str) -> gettext.NullTranslations:
    return gettext.translation(DOMAIN, LOCALES, [name or language()], fallback=True)


def _(message: str) -> str:
    return _catalogue(_of_a_note.get()).gettext(message) if message else ""


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue(_of_a_note.get()).ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark text in a table for the catalogue; whoever shows it passes it to `_`."""
    return message
