"""The requests that wait for their turn in one conversation. Every change is stored."""

import os
from collections.abc import Callable
from dataclasses import replace

from echoink_tui.harness.backlog import Backlog
from echoink_tui.protocol.requests import TurnRequest
from echoink_tui.store.conversations import ConversationStore, Queued


class TurnQueue:
    def __init__(
        self,
        conversation_id: str,
        items: list[Queued],
        store: ConversationStore,
        backlog: Backlog,
        changed: Callable[[], None],
    ) -> None:
        self.items = items
        self.restored = {item.id for item in items}
        """What a restart found, which another process may have found as well."""
        self._paused = True
        self._conversation_id = conversation_id
        self._store = store
        self._backlog = backlog
        self._changed = changed

    @property
    def is_paused(self) -> bool:
        return self._paused and bool(self.items)

    def set_paused(self, paused: bool) -> None:
        self._paused = paused
        self._changed()

    def stored(self, request: TurnRequest) -> Queued:
        """Keep a request safe on disk until its turn begins, without listing it."""
        item = Queued(os.urandom(8).hex(), request)
        self._backlog.add(self._store.enqueue, self._conversation_id, item)
        return item

    def add(self, item: Queued, *, first: bool = False) -> None:
        self._paused = self.is_paused
        self.items.append(item)
        self.move(item.id, 0 if first else len(self.items))

    def edit(self, item_id: str, text: str) -> bool:
        """False if the item has been sent meanwhile."""
        for index, item in enumerate(self.items):
            if item.id == item_id:
                self.items[index] = edited = Queued(item_id, replace(item.request, text=text))
                self._backlog.add(self._store.enqueue, self._conversation_id, edited)
                self._changed()
                return True
        return False

    def remove(self, item_id: str) -> None:
        if self.take(item_id):
            self._backlog.add(self._store.dequeue, item_id)
            self._changed()

    def move(self, item_id: str, index: int) -> None:
        if item := self.take(item_id):
            self.items.insert(max(index, 0), item)
            self._backlog.add(self._store.order_queue, [item.id for item in self.items])
            self._changed()

    def take(self, item_id: str) -> Queued | None:
        """Unlist an item. It stays stored until its turn begins."""
        item = next((item for item in self.items if item.id == item_id), None)
        if item:
            self.items.remove(item)
        return item
