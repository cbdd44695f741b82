"""Where the process starts. For the app, something to type into is up before any import."""

import atexit
import gc
import os
import sys

_COMMANDS = os.path.join(os.path.dirname(__file__), "commands")
CANCELLED = 130
_ABOUT = ("-h", "--help", "--version")


def command_names() -> list[str]:
    files = map(os.path.splitext, os.listdir(_COMMANDS))
    return sorted(name for name, ending in files if ending == ".py" and name[0] != "_")


def names_no_command(args: list[str]) -> bool:
    return not args or args[0] not in (*command_names(), *_ABOUT)


def main() -> None:
    args, early = sys.argv[1:], None
    opens_app = names_no_command(args) and not set(args) & set(_ABOUT)
    opens_app = opens_app and "_ECHOINK_COMPLETE" not in os.environ
    if opens_app and os.name == "posix" and os.isatty(0) and os.isatty(1):
        from echoink_tui.tui.launch.early import EarlyScreen

        early = EarlyScreen()
        # Until the app has loaded, nearly every object is there to stay.
        gc.disable()
        # A thread that wants the interpreter waits this long, and so does a key's echo.
        sys.setswitchinterval(0.001)
    else:
        # Most of a subcommand's objects are modules, which last until it ends.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    try:
        if early:
            early.open()
        else:
            from echoink_tui.cli.language import use_chosen_language

            use_chosen_language()
        from echoink_tui.cli.main import main as command_line

        command_line(prog_name="echoink", obj=early)
    except KeyboardInterrupt:
        sys.exit(CANCELLED)
    finally:
        if early:
            early.close()
