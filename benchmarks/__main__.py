"""Runs the `main()` of every benchmark in this folder, or of those named.

Options after the names go to each of them: `python -m benchmarks terminal --only flood`.
"""

import subprocess
import sys
from itertools import takewhile
from pathlib import Path

FOLDER = Path(__file__).parent


def available() -> list[str]:
    """Modules without a `main` only support the others."""
    modules = sorted(FOLDER.glob("[!_]*.py"))
    return [path.stem for path in modules if "\ndef main(" in path.read_text(encoding="utf-8")]


def run(name: str, options: list[str]) -> bool:
    """In a process of its own, so that no benchmark warms or bloats the next."""
    print(f"\n## {name}\n", flush=True)
    code = f"from benchmarks.{name} import main; main()"
    return subprocess.run([sys.executable, "-c", code, *options], cwd=FOLDER.parent).returncode == 0


def main() -> None:
    known = available()
    words = list(takewhile(lambda word: not word.startswith("-"), sys.argv[1:]))
    options = sys.argv[1 + len(words) :]
    names = " ".join(words).replace(",", " ").split() or known
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"No benchmark named {', '.join(unknown)}. Choose from: {', '.join(known)}.")
    if failed := [name for name in names if not run(name, options)]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
