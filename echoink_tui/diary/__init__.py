"""The private diary: its files and keys, the `echo_note` tool, and reminders."""
