"""What can go wrong with the diary. No message quotes an entry's text."""

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _

MAX_CHARACTERS = 1_000_000


class DiaryError(EchoInkError):
    code = "invalid"
    """For programs: the `error` of a refused call."""


class NotFound(DiaryError):
    code = "not_found"


class Damaged(DiaryError):
    code = "damaged"


class NoDiary(DiaryError):
    code = "no_diary"

    def __init__(self) -> None:
        super().__init__(
            _("This vault has no diary yet."),
            _("Start one with /diary in the app, or with `echoink diary init`."),
        )


class Locked(DiaryError):
    code = "locked"

    def __init__(self) -> None:
        super().__init__(_("The diary is locked."), _("Unlock it on EchoInk's Diary screen."))


class TooLong(DiaryError):
    def __init__(self) -> None:
        super().__init__(
            _("An entry holds at most {limit:,} characters.").format(limit=MAX_CHARACTERS),
            _("Split it into several."),
        )


class WrongPassphrase(DiaryError):
    def __init__(self) -> None:
        super().__init__(
            _("That is not the diary's passphrase."), _("Check Caps Lock, and try again.")
        )
