"""Codex's own protocol, as `codex app-server` speaks it."""
