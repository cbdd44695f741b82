"""Lets go of old records, and of every version that nothing needs any more."""

import json
import time
from collections.abc import Iterable
from os import fsdecode
from typing import TYPE_CHECKING

from echoink_tui.changes.settings import UndoSettings
from echoink_tui.changes.writing import write_lock
from echoink_tui.store.state import StateFile

if TYPE_CHECKING:
    from echoink_tui.changes.history import History

_DAY = 86_400
_PRUNE_EVERY_SECONDS = 3600


def prune_if_due(history: "History", settings: UndoSettings) -> None:
    state = StateFile(history.home.data / "pruning.json")
    limits = [settings.keep_days, settings.keep_megabytes]
    last = state.read()
    if last.get("limits") != limits or abs(time.time() - last["at"]) > _PRUNE_EVERY_SECONDS:
        prune(history, settings)
        state.update(at=time.time(), limits=limits)


def prune(history: "History", settings: UndoSettings) -> None:
    """Whole records go, oldest first. For its size alone, the newest turn never does."""
    from echoink_tui.changes.mirror import below

    database = history.database
    with write_lock(history.home):
        history.settle_writes()
        if settings.keep_days > 0:
            oldest = time.time() - settings.keep_days * _DAY
            database.rows("DELETE FROM records WHERE at < ?", oldest)
            for (root,) in database.rows("SELECT path FROM roots WHERE used < ?", oldest):
                with history.snapshots.lock, database.transaction() as connection:
                    for table, column in (
                        ("files", "folder"),
                        ("folders", "path"),
                        ("roots", "path"),
                    ):
                        where = f"{column} = ? OR {column} > ? AND {column} < ?"
                        connection.execute(
                            f"DELETE FROM {table} WHERE {where}", below(fsdecode(root))
                        )
        if settings.keep_megabytes > 0:
            _fit(history, settings.keep_megabytes * 2**20)
        _sweep(history)


def forget(history: "History", conversation: str, turns: Iterable[str] = ()) -> None:
    """Remove a conversation's records, its undos, and the versions that only they held."""
    history.settle()
    with write_lock(history.home):
        history.database.rows(
            """WITH gone AS (SELECT id FROM records WHERE conversation = ? AND conversation != ''
                OR turn IN (SELECT value FROM json_each(?)))
            DELETE FROM records WHERE id IN gone OR id IN (
                SELECT m.record FROM marks m JOIN changes c ON c.id = m.change
                WHERE c.record IN gone)""",
            conversation,
            json.dumps([*turns]),
        )
    # The mirror may still hold a version that has left the disk since.
    if history.database.rows("SELECT 1 FROM folders WHERE path = x''"):
        history.snapshots.take("")
    with write_lock(history.home):
        _sweep(history)
    history.database.rows("PRAGMA wal_checkpoint(TRUNCATE)")


def _fit(history: "History", room: int) -> None:
    database = history.database
    if database.path.stat().st_size + 64 * 2**20 < room:
        return
    # A version takes room for as long as the newest record that names it is kept.
    costs = database.rows(
        """SELECT at, sum(length(data)) FROM (
            SELECT key, max(at) AS at FROM (
                SELECT old_key AS key, record FROM changes UNION SELECT new_key, record FROM changes
            ) JOIN records ON id = record WHERE key NOT IN (SELECT key FROM files) GROUP BY key
        ) JOIN contents USING (key) GROUP BY at ORDER BY at DESC"""
    )
    for at, size in costs:
        room -= size
        if room < 0:
            database.rows(
                """DELETE FROM records WHERE at <= ?
                AND at < (SELECT ifnull(max(at), ?) FROM records WHERE kind = 'turn')""",
                at,
                costs[0][0],
            )
            return


def _sweep(history: "History") -> None:
    history.database.rows(
        """DELETE FROM contents WHERE key IN (
            SELECT key FROM contents EXCEPT SELECT key FROM files
            EXCEPT SELECT old_key FROM changes EXCEPT SELECT new_key FROM changes
            EXCEPT SELECT old_key FROM sightings EXCEPT SELECT new_key FROM sightings)"""
    )
