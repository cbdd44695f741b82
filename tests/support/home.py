"""A throwaway home, so that nothing touches the developer's own data."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

_PERSONAL = ("XDG_", "LC_", "LANGUAGE", "NO_COLOR", "COLUMNS", "LINES")


def living_in(folder):
    """A context in which `folder` is the home of this process and its children, in English."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_PERSONAL)}
    return mock.patch.dict(os.environ, kept | {"HOME": str(folder), "LANG": "C.UTF-8"}, clear=True)


@contextmanager
def scratch_home():
    """A temporary folder to work and to live in."""
    with tempfile.TemporaryDirectory() as scratch, living_in(folder := Path(scratch).resolve()):
        yield folder
