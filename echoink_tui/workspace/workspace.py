"""One open vault. It only composes: features join in through the modules in `wiring/`."""

import logging
import pkgutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import anyio

from echoink_tui.backends import catalog
from echoink_tui.changes.writing import recover
from echoink_tui.errors import first_error
from echoink_tui.harness.background import Background
from echoink_tui.harness.conversations import Conversations
from echoink_tui.harness.harness import Harness
from echoink_tui.harness.settings import ChatSettings
from echoink_tui.harness.signals import Signal
from echoink_tui.store.conversations import FILE_NAME, ConversationStore
from echoink_tui.store.home import VaultHome, find_home
from echoink_tui.store.paths import data_dir
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.store.scratch import remove_abandoned_scratch
from echoink_tui.store.settings import Section, Settings
from echoink_tui.store.trust import Trust
from echoink_tui.workspace import wiring

T = TypeVar("T")


class Workspace:
    def __init__(
        self, home: VaultHome, background: Background, store: ConversationStore, command: str | None
    ) -> None:
        self.home = home
        self.root = home.root
        self.background = background
        self.settings = Settings(home.root)
        self.trust = Trust(home)
        self.catalog = catalog.AgentCatalog(self.settings, command)
        self.harness = Harness(home, self.settings, self.catalog, store, background)
        self.conversations = Conversations(self.harness)
        self.sections: list[type[Section]] = [ChatSettings, PrivacySettings, *catalog.SECTIONS]
        self.settings_changed: Signal[[]] = Signal()
        self.services: list[Callable[[], Awaitable[None]]] = []
        """Long-running work, such as watching. The app starts it; a subcommand does not."""
        self.closing = AsyncExitStack()
        """Callbacks for the end, after the last turn and before the tasks are cancelled."""
        self._parts: dict[Any, Any] = {}

    def part(self, make: Callable[["Workspace"], T]) -> T:
        """The one instance that a class or function makes of this workspace, made on first use."""
        if make not in self._parts:
            self._parts[make] = make(self)
        part: T = self._parts[make]
        return part

    async def load_features(self) -> None:
        for module in await anyio.to_thread.run_sync(_wiring_modules):
            module.register(self)
        self.harness.ready.set()

    def start_services(self) -> None:
        for service in self.services:
            self.background.start(service)

    async def update_settings(
        self, kind: type[Section], *, for_vault: bool = False, **values: Any
    ) -> None:
        await self.background.call(self.settings.update, kind, for_vault=for_vault, **values)
        self.settings_changed()


@asynccontextmanager
async def open_workspace(
    vault: Path, *, agent_command: str | None = None, load_features: bool = True
) -> AsyncIterator[Workspace]:
    """The app passes `load_features=False` and loads them once its first frame is up."""
    home = find_home(vault)
    _log_to(data_dir() / "echoink.log")
    recover(home)
    remove_abandoned_scratch()
    store = ConversationStore(home.data / FILE_NAME)
    try:
        async with anyio.create_task_group() as tasks:
            background = Background(tasks)
            try:
                workspace = Workspace(home, background, store, agent_command)
                try:
                    if load_features:
                        await workspace.load_features()
                    yield workspace
                finally:
                    workspace.harness.ready.set()
                    with anyio.CancelScope(shield=True):
                        await workspace.conversations.close_all()
                        await workspace.closing.aclose()
            finally:
                tasks.cancel_scope.cancel()
                background.close()
    except BaseExceptionGroup as group:
        raise first_error(group) from None
    finally:
        store.close()
        home.remember()


def _wiring_modules() -> list[ModuleType]:
    names = (module.name for module in pkgutil.iter_modules(wiring.__path__))
    return [import_module(f"{wiring.__name__}.{name}") for name in names]


def _log_to(path: Path) -> None:
    """Faults of ours only, never the text of notes or conversations."""
    log = logging.getLogger("echoink_tui")
    for handler in log.handlers:
        handler.close()
    log.handlers = [logging.FileHandler(path, encoding="utf-8", delay=True)]
    log.propagate = False
