"""EchoInk: your own CLI agents, at work on a Markdown vault."""

__version__ = "0.1.0"
