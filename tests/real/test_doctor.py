"""`echoink doctor` on the real agents, with and without a login."""

import shutil

import pytest

from tests.real.fixtures import AGENTS
from tests.support.cli import echoink_json

pytestmark = pytest.mark.real_agents


def checkups(vault):
    return {agent["name"]: agent for agent in echoink_json("doctor", "--vault", vault)["agents"]}


def test_agents_that_are_set_up_are_ready_and_get_no_prompt(vault, model):
    found = checkups(vault)
    assert {name: found[name]["problem"] for name in AGENTS} == dict.fromkeys(AGENTS)
    assert {name: found[name]["provider"] for name in AGENTS} == {
        "codex": f"{model.url}/v1",
        "opencode": "its provider “mock”",
        "claude": model.url,
        "gemini": model.url,
        "hermes": "its provider “custom”",
    }
    assert all(found[name]["models"] for name in AGENTS)
    assert found["copilot"]["command"] == "npm install -g @github/copilot"
    assert model.requests == []


def test_a_missing_login_is_named_with_its_command(vault, model, home, monkeypatch):
    for folder in (".codex", ".gemini"):
        shutil.rmtree(home / folder)
    (home / ".hermes/config.yaml").write_text("model_catalog: {enabled: false}")
    for key in (
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "GEMINI_API_KEY",
        "GOOGLE_GEMINI_BASE_URL",
    ):
        monkeypatch.delenv(key)
    found = checkups(vault)
    commands = {
        "codex": "codex login",
        "claude": "claude-agent-acp --cli auth login",
        "gemini": "gemini",
        "hermes": "hermes setup",
    }
    assert {name: (found[name]["ready"], found[name]["command"]) for name in commands} == {
        name: (False, command) for name, command in commands.items()
    }, found
