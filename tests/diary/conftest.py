import pytest

from echoink_tui.diary import keys


@pytest.fixture(autouse=True)
def cheap_scrypt(monkeypatch):
    """The command-line tests run in child processes, and so pay the real cost."""
    monkeypatch.setattr(keys, "COST", 16)
