"""The few things that we read of Obsidian's own settings."""

import json
import re
from collections.abc import Callable
from typing import Any

from echoink_tui.store.home import VaultHome
from echoink_tui.vault.scan import read_bytes


def obsidian_settings(home: VaultHome, name: str) -> dict[str, Any]:
    """A file of `.obsidian/`, such as `app.json`; empty when it is absent or bad."""
    try:
        file = (home.root / ".obsidian" / name).resolve()
        data = read_bytes(file)[0] if file.is_relative_to(home.root) else None
        return dict(json.loads(data or b"{}"))
    except (OSError, ValueError, TypeError, RuntimeError):
        return {}


def ignores_nothing(path: str) -> bool:
    return False


def ignored_files(home: VaultHome) -> Callable[[str], bool]:
    """Obsidian's "Excluded files": hidden from search, tags and checks, yet linkable."""
    filters = obsidian_settings(home, "app.json").get("userIgnoreFilters")
    patterns = []
    for text in filters if isinstance(filters, list) else ():
        if isinstance(text, str) and text:
            is_pattern = len(text) > 2 and text[0] == text[-1] == "/"
            try:
                patterns.append(
                    re.compile(text[1:-1] if is_pattern else "^" + re.escape(text), re.I)
                )
            except re.error:
                continue
    if not patterns:
        return ignores_nothing
    return lambda path: any(pattern.search(path) for pattern in patterns)
