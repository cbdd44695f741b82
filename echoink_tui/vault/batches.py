"""Extracts many files, a batch at a time. Child processes share a long list between them."""

import os
import pickle
import subprocess
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import chain
from typing import IO

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.vault.extract import Extract, extract

_BATCH = 100
_BATCH_BYTES = 4 * 2**20
_WORTH_SHARING = 1000
# Storing what they send takes a third of the work, so more would only wait.
_CHILDREN = 2


def batches(root: str, paths: Sequence[str]) -> Generator[list[Extract], None, None]:
    """In no set order. Close it to end the children."""
    if len(paths) < _WORTH_SHARING or os.cpu_count() == 1:
        yield from _extracted(root, paths)
        return
    # Not `multiprocessing`, whose children import from the working folder, which may be the vault.
    command = [sys.executable, "-P", "-m", __name__]
    with ExitStack() as stack:
        outputs = []
        for first in range(_CHILDREN):
            child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            stack.enter_context(child)
            stack.callback(child.kill)
            assert child.stdin and child.stdout
            with suppress(BrokenPipeError), child.stdin:  # a child that died is noticed below
                pickle.dump((root, paths[first::_CHILDREN]), child.stdin)
            outputs.append(child.stdout)
        while outputs:
            output = outputs.pop(0)
            if batch := _receive(output):
                outputs.append(output)
                yield batch


def _extracted(root: str, paths: Sequence[str]) -> Iterator[list[Extract]]:
    batch: list[Extract] = []
    size = 0
    for path in paths:
        batch.append(extract(root, path))
        size += batch[-1].size if batch[-1].details else 0
        if len(batch) >= _BATCH or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _receive(output: IO[bytes]) -> list[Extract]:
    """Empty at the end."""
    try:
        return list(pickle.load(output))
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        raise EchoInkError(
            _("A process that was reading the vault stopped early."),
            _("Check that there is memory to spare, and try again."),
        ) from error


def _serve() -> None:
    root, paths = pickle.load(sys.stdin.buffer)
    for batch in chain(_extracted(root, paths), [[]]):
        sys.stdout.buffer.write(pickle.dumps(batch))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    with suppress(BrokenPipeError, EOFError, KeyboardInterrupt):
        _serve()
    os._exit(0)  # Python would flush once more into a pipe that may be closed
