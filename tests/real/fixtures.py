"""Fixtures for tests marked `real_agents`. No agent sees a real home, account or network."""

import os
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from tests.real.rig.launcher import environment
from tests.real.rig.mock_model import MockModel

AGENTS = ("codex", "opencode", "claude", "gemini", "hermes")
INSTALLED = Path(os.environ.get("ECHOINK_TEST_AGENTS") or Path(__file__).parents[2] / ".agents")
_OWN_ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="session")
def installed_agents():
    """The pinned agents, installed on first use. If that fails, so do the tests."""
    INSTALLED.mkdir(parents=True, exist_ok=True)
    with FileLock(INSTALLED / "install.lock"):
        installer = Path(__file__).with_name("rig") / "install"
        subprocess.run([installer, INSTALLED, *AGENTS], check=True, env=_OWN_ENVIRONMENT)
    return INSTALLED


@pytest.fixture
def model(installed_agents, home, monkeypatch):
    """The mock model. Every agent that this test starts, through any child too, talks to it."""
    with MockModel() as mock:
        for name in [*os.environ]:
            if not name.startswith("PYTEST_"):
                monkeypatch.delenv(name)
        for name, value in environment(installed_agents, home, mock.url).items():
            monkeypatch.setenv(name, value)
        yield mock
