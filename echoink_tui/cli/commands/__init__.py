"""One module a subcommand, named after it, with a click command called `command`."""
