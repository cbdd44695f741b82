"""What an agent starts as our MCP server: it joins stdio to the socket of the running EchoInk.

It is run as a script without `site`, so it starts in a few milliseconds.
"""

import _thread
import os
import socket
import sys
from contextlib import suppress


def main(path: str, ticket: str) -> None:
    from echoink_tui.system import connect_to

    try:
        app = connect_to(path)
    except OSError as error:
        sys.exit(f"The EchoInk that started this agent cannot be reached: {error}")
    app.sendall(f"{ticket}\n".encode())

    def forward_requests() -> None:
        with suppress(OSError):
            while data := os.read(0, 65536):
                app.sendall(data)
            app.shutdown(socket.SHUT_WR)

    _thread.start_new_thread(forward_requests, ())
    with suppress(OSError, KeyboardInterrupt):
        while data := app.recv(65536):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    sys.path.append(os.path.normpath(os.path.join(__file__, *[os.pardir] * 3)))
    main(*sys.argv[1:])
