"""Snapshots, diffs, undo, and the one way to write into a vault."""
