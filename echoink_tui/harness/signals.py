"""Two small tools for telling others that something happened."""

from collections.abc import Callable
from typing import Generic, ParamSpec

import anyio

P = ParamSpec("P")


class Signal(Generic[P]):
    """Listeners are called at once, on the event loop, and must not block."""

    def __init__(self) -> None:
        self._listeners: list[Callable[P, object]] = []

    def listen(self, listener: Callable[P, object]) -> Callable[[], None]:
        """Returns the function that ends the listening."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for listener in self._listeners.copy():
            listener(*args, **kwargs)


class Pacer:
    """Runs an action as soon as it is wanted, but at most once in an interval."""

    def __init__(self, interval: float, action: Callable[[], object]) -> None:
        self._interval = interval
        self._action = action
        self._wanted = anyio.Event()

    def want(self) -> None:
        self._wanted.set()

    async def run(self) -> None:
        while True:
            await self._wanted.wait()
            self._wanted = anyio.Event()
            self._action()
            await anyio.sleep(self._interval)
