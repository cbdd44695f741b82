"""All that differs on Windows: process groups, launchers and paths."""
