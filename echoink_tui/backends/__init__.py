"""Agent processes, and the adapters that turn their messages into our events."""
