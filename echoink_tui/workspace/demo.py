"""A scratch copy of the example vault, of which nothing is kept."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from echoink_tui.store.home import find_home

_PACKAGE = Path(__file__).parents[1]
_IN_A_WHEEL = _PACKAGE / "example_vault"
_IN_A_CHECKOUT = _PACKAGE.parent / "examples" / "vault"


@contextmanager
def scratch_vault() -> Iterator[Path]:
    source = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _IN_A_CHECKOUT
    with tempfile.TemporaryDirectory(prefix="echoink-") as scratch:
        copy = shutil.copytree(source, Path(scratch, "demo"), copy_function=shutil.copyfile)
        home = find_home(Path(copy))
        try:
            yield home.root
        finally:
            for folder in (home.data, home.cache):
                shutil.rmtree(folder, ignore_errors=True)
