"""The note editor in the right pane, with its writing actions."""
