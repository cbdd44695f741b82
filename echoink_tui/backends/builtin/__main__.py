"""`python -m echoink_tui.backends.builtin`"""

import sys
from contextlib import suppress

from echoink_tui.backends.builtin.server import Server
from echoink_tui.backends.builtin.wire import Wire

# Not `sys.stdin` itself: Python aborts at exit if a thread is still reading that.
requests = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
with suppress(BrokenPipeError, KeyboardInterrupt):
    Server(Wire(requests, sys.stdout.buffer)).serve()
