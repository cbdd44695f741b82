"""The one kind of error that users are meant to read."""

from echoink_tui.i18n import _


class EchoInkError(Exception):
    """Names what went wrong and what to do about it, both already translated."""

    def __init__(self, cause: str, next_step: str = "") -> None:
        gap = "" if cause.endswith("。") else " "
        super().__init__(f"{cause}{gap}{next_step}".strip())
        self.cause = cause
        self.next_step = next_step


def first_error(error: BaseException) -> BaseException:
    """The error itself, without the groups that task groups wrap around it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def disk_error(error: OSError) -> EchoInkError:
    """For one that no code nearer to it has explained."""
    return EchoInkError(f"{error}.", _("Check the file and the disk, then try again."))
