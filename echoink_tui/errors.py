"""The one kind of error that users are meant to read."""

from echoink_tui.i18n import N_, _

# The system's own words, which Python gives in English. They are listed for the catalogue.
COMMON_REASONS = (
    N_("No such file or directory"),
    N_("Permission denied"),
    N_("Operation not permitted"),
    N_("Is a directory"),
    N_("Not a directory"),
    N_("File exists"),
    N_("File name too long"),
    N_("No space left on device"),
    N_("Disk quota exceeded"),
    N_("Read-only file system"),
    N_("Input/output error"),
    N_("Address already in use"),
)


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


def reason(error: Exception) -> str:
    """What the system said, in the user's language and without its error number."""
    said = error.strerror if isinstance(error, OSError) else None
    return _(said) if said else str(error)


def disk_error(error: OSError) -> EchoInkError:
    """For one that no code nearer to it has explained."""
    cause = _("{path} cannot be used: {error}.") if error.filename else "{error}."
    cause = cause.format(path=error.filename, error=reason(error))
    return EchoInkError(cause, _("Check the file and the disk, then try again."))
