"""The child process that catches the index up for the app, reporting in JSON lines."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from echoink_tui.errors import EchoInkError
from echoink_tui.store.home import VaultHome
from echoink_tui.vault.vault import Vault


def _report(**values: object) -> None:
    print(json.dumps(values), flush=True)


def main() -> None:
    vault = Vault(VaultHome(*map(Path, sys.argv[1:])))
    # A closed pipe means that the app has gone; the next start takes up the work.
    with suppress(BrokenPipeError, KeyboardInterrupt):
        try:
            vault.catch_up(lambda done, total: _report(done=done, total=total))
        except EchoInkError as error:
            _report(cause=error.cause, next_step=error.next_step)


if __name__ == "__main__":
    main()
