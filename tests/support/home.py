"""A throwaway home, so that nothing touches the developer's own data."""

import os
from unittest import mock


def fresh_home(folder):
    """A context in which this process and its children live in `folder`, in English."""
    dropped = ("XDG_", "LC_", "LANGUAGE", "NO_COLOR", "COLUMNS", "LINES")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    return mock.patch.dict(os.environ, kept | {"HOME": str(folder), "LANG": "C.UTF-8"}, clear=True)
