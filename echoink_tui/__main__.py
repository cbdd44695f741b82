"""`python -m echoink_tui`, the same as `echoink`."""

from echoink_tui.cli.entry import main

main()
