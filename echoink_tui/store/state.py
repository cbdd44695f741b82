"""Small things that the app remembers, which nobody edits and nobody misses when they are lost."""

import json
from pathlib import Path
from typing import Any

from echoink_tui.store.paths import write_private


class StateFile:
    """A JSON object on disk. Each call reads it afresh, since processes share it."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def update(self, /, **values: Any) -> None:
        stored = self.read()
        if (merged := stored | values) != stored:
            write_private(self._path, json.dumps(merged).encode())
