"""The diary's actions. Its code is imported only once one of them is used."""

from functools import partial

from echoink_tui.i18n import N_
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.registry import Action, Done, Registry, ScreenCommand
from echoink_tui.workspace.wiring.diary import DiaryAccess

_GROUP = N_("Diary")
_ON_THE_SCREEN = {
    "new": N_("Write an entry"),
    "partner": N_("Write with an agent"),
    "insights": N_("Mood calendar and statistics"),
    "reminders": N_("Reminders"),
    "templates": N_("Edit or add a template"),
    "export": N_("Export to Markdown"),
    "passphrase": N_("Set or change the passphrase"),
    "outside": N_("Access for other programs"),
}


def register(registry: Registry) -> None:
    registry.add(
        Action("diary.open", _GROUP, N_("Open the diary"), _open, "alt+j"),
        Action("diary.lock", _GROUP, N_("Lock the diary"), _lock, "alt+l", N_("lock"), _can_lock),
        *(
            Action(f"diary.{name}", _GROUP, title, partial(_open, then=name))
            for name, title in _ON_THE_SCREEN.items()
        ),
        ScreenCommand(
            "diary",
            N_("Open the private diary"),
            lambda pane, _text: _open(pane.echoink),
            ("日记",),
        ),
    )
    registry.on_start.append(_announce_reminders)


def _open(app: EchoInkApp, then: str = "") -> Done:
    from echoink_tui.tui.diary.tab import open_diary

    return open_diary(app, then)


def _can_lock(app: EchoInkApp) -> bool:
    access = app.workspace.part(DiaryAccess)
    return access.is_started and access.service.can_lock


def _lock(app: EchoInkApp) -> Done:
    return app.workspace.part(DiaryAccess).service.lock()


def _announce_reminders(app: EchoInkApp) -> None:
    def announce(prompt: str) -> Done:
        from echoink_tui.tui.diary.tab import announce_reminder

        return announce_reminder(app, prompt)

    app.workspace.part(DiaryAccess).reminded.listen(lambda prompt: app.attempt(announce, prompt))
