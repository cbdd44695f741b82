"""Translation of interface text. Translate when the text is shown, never at import."""

import gettext
import os
from functools import cache
from pathlib import Path

LOCALES = Path(__file__).with_name("locales")
DOMAIN = "echoink"

_chosen = "auto"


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


@cache
def _catalogue() -> gettext.NullTranslations:
    return gettext.translation(DOMAIN, LOCALES, [language()], fallback=True)


def _(message: str) -> str:
    return _catalogue().gettext(message) if message else ""


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue().ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark text in a table for the catalogue; whoever shows it passes it to `_`."""
    return message
