"""Work that outlives its caller: tasks with one owner, and disk work in the order asked."""

import logging
import math
from collections.abc import Awaitable, Callable
from typing import ParamSpec, TypeVar

import anyio
from anyio.abc import TaskGroup

from echoink_tui.errors import EchoInkError, disk_error, first_error
from echoink_tui.harness.signals import Signal
from echoink_tui.i18n import _

P = ParamSpec("P")
T = TypeVar("T")

_log = logging.getLogger(__name__)


def explained(raised: BaseException) -> EchoInkError:
    """The error as the user should read it. A fault of ours goes to the log with its traceback."""
    error = first_error(raised)
    if isinstance(error, EchoInkError):
        return error
    _log.error("Unexpected error", exc_info=raised)
    if isinstance(error, OSError):
        return disk_error(error)
    return EchoInkError(
        _("EchoInk ran into a fault of its own: {error!r}.").format(error=error),
        _("Try again; the details are in echoink.log in EchoInk's data folder."),
    )


class Background:
    def __init__(self, tasks: TaskGroup) -> None:
        self.tasks = tasks
        self.problems: Signal[EchoInkError] = Signal()
        """Failures of work that nobody waits for."""
        self._jobs, waiting = anyio.create_memory_object_stream[Callable[[], None]](math.inf)
        self._waiting = waiting
        tasks.start_soon(self._do_jobs)

    def start(
        self, work: Callable[P, Awaitable[object]], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Run `work` until it ends or the workspace closes. Its failure ends nothing else."""

        async def guarded() -> None:
            await anyio.lowlevel.checkpoint_if_cancelled()
            try:
                await work(*args, **kwargs)
            except Exception as error:
                self.problems(explained(error))

        self.tasks.start_soon(guarded)

    def later(self, job: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> None:
        """Run a short blocking `job` in a thread, after every job asked for before it."""

        def guarded() -> None:
            try:
                job(*args, **kwargs)
            except Exception as error:
                anyio.from_thread.run_sync(self.problems, explained(error))

        self._jobs.send_nowait(guarded)

    async def call(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`later`, but wait for the result."""
        done = anyio.Event()
        results: list[T] = []
        errors: list[Exception] = []

        def keep() -> None:
            try:
                results.append(job(*args, **kwargs))
            except Exception as error:
                errors.append(error)
            anyio.from_thread.run_sync(done.set)

        self._jobs.send_nowait(keep)
        await done.wait()
        if errors:
            raise errors[0]
        return results[0]

    def close(self) -> None:
        """The jobs asked for so far still run."""
        self._jobs.close()

    async def _do_jobs(self) -> None:
        with anyio.CancelScope(shield=True), self._waiting:
            async for job in self._waiting:
                await anyio.to_thread.run_sync(job)
