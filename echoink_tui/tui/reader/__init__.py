"""The note reader in the right pane."""
