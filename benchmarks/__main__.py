"""Runs the `main()` of every benchmark in this folder, or of those named, and ranks the figures.

Options after the names go to each of them: `python -m benchmarks terminal --only flood`.
`--seed N` changes all generated input, and `features` names all but those in `APART`.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import takewhile
from pathlib import Path

from benchmarks.ranking import FILE_VARIABLE, print_ranking

FOLDER = Path(__file__).parent
APART = ("terminal", "soak", "kills", "fuzz")


def available() -> list[str]:
    """Modules without a `main` only support the others."""
    modules = [*FOLDER.glob("[!_]*.py"), *FOLDER.glob("*/__init__.py")]
    mains = (path for path in modules if "\ndef main(" in path.read_text(encoding="utf-8"))
    return sorted(path.relative_to(FOLDER).parts[0].removesuffix(".py") for path in mains)


def run(name: str, options: list[str]) -> bool:
    """In a process of its own, so that no benchmark warms or bloats the next."""
    print(f"\n## {name}\n", flush=True)
    code = f"from benchmarks.{name} import main; main()"
    start = time.monotonic()
    done = subprocess.run([sys.executable, "-c", code, *options], cwd=FOLDER.parent)
    print(f"\n{name} took {time.monotonic() - start:.0f} s.", flush=True)
    return done.returncode == 0


def main() -> None:
    known = available()
    words = list(takewhile(lambda word: not word.startswith("-"), sys.argv[1:]))
    options = sys.argv[1 + len(words) :]
    names = " ".join(words).replace(",", " ").split() or known
    if names == ["features"]:
        names = [name for name in known if name not in APART]
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"No benchmark named {', '.join(unknown)}. Choose from: {', '.join(known)}.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as figures:
        os.environ[FILE_VARIABLE] = figures.name
        failed = [name for name in names if not run(name, options)]
        print_ranking(figures)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
