"""`python -m echoink_tui`, the same as `echoink`."""

from echoink_tui.cli.main import main

main(prog_name="echoink")
