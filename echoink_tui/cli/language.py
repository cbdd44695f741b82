"""The language setting, applied before any help text is made."""

from echoink_tui.i18n import choose_language
from echoink_tui.store.settings import Settings


def use_chosen_language() -> None:
    settings = Settings()
    if settings.path.exists():
        from echoink_tui.tui.look import LookSettings

        choose_language(str(settings.peek(LookSettings, "language") or "auto"))
