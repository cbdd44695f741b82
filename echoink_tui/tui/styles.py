"""Stylesheets live beside their widgets, and are read only when a widget's module is imported."""

from pathlib import Path


def stylesheet(module_file: str) -> str:
    """For `DEFAULT_CSS = stylesheet(__file__)`: the `.tcss` file with the module's name."""
    return Path(module_file).with_suffix(".tcss").read_text(encoding="utf-8")
