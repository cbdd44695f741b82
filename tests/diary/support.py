from pathlib import Path

from echoink_tui.diary.calls import Call
from echoink_tui.diary.diary import ENTRIES, Diary
from echoink_tui.diary.dispatcher import Dispatcher
from echoink_tui.store.home import find_home
from tests.support.clock import Clock

PASSPHRASE = "correct horse 电池"


def opened(vault, passphrase=PASSPHRASE, clock=None):
    """The diary as another process would find it."""
    diary = Diary(find_home(vault))
    diary.create(passphrase) if diary.state() == "absent" else diary.unlock(passphrase or "")
    return Dispatcher(diary, clock or Clock())


def write(dispatcher, text, **more):
    return dispatcher.run(Call("write", text=text, **more)).entry


def texts(dispatcher, **filters):
    return [entry.text for entry in dispatcher.run(Call("list", **filters)).entries]


def file_of(vault, entry):
    return vault / ENTRIES / f"{entry.id}.entry"


def files_with(mark, *folders):
    return [
        path
        for folder in folders
        for path in Path(folder).rglob("*")
        if mark in path.name or (path.is_file() and mark.encode() in path.read_bytes())
    ]
