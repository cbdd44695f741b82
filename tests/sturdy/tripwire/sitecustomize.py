"""Loaded into the app under test. It counts the steps of writes, and is killed at a chosen one.

A write takes milliseconds, so a timer seldom hits one. A step of a `vault` write is a call on the
disk while the journal is open; one of a `database` write is a statement inside a transaction.
"""

import os
import signal
import sqlite3
import sys
import threading
import weakref
from contextlib import suppress

FOLDER = os.environ.pop("TRIPWIRE", "")
DISK_CALLS = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.scandir"}
tallies, writing = {}, set()
real_connect = sqlite3.connect


def step(store):
    """Uses no call that the audit hook would hear."""
    os.write(tallies[store], b".")
    with suppress(FileNotFoundError):
        if os.fstat(tallies[store]).st_size >= int(os.readlink(f"{FOLDER}/{store}.last")):
            os.kill(os.getpid(), signal.SIGKILL)


def hear(event, arguments):
    if event in DISK_CALLS:
        thread = threading.get_ident()
        if thread in writing:
            step("vault")
        if "/writes/write." in str(arguments[0]):
            (writing.discard if event == "os.remove" else writing.add)(thread)


class Connection(sqlite3.Connection):
    """Unlike its base, it can be held weakly, so that it still closes when it is dropped."""


def connect(*arguments, **options):
    connection = real_connect(*arguments, factory=Connection, **options)
    held = weakref.proxy(connection)
    connection.set_trace_callback(lambda _sql: held.in_transaction and step("database"))
    return connection


if FOLDER:
    for store in ("vault", "database"):
        tallies[store] = os.open(f"{FOLDER}/{store}.steps", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    sys.addaudithook(hear)
    sqlite3.connect = connect
