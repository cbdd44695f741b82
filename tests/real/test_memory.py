import json

import pytest

from tests.support.cli import echoink_json

pytestmark = pytest.mark.real_agents


def test_a_fact_kept_under_codex_reaches_opencode_until_it_is_deleted(vault, model):
    def run(agent, prompt):
        assert echoink_json("run", prompt, "--agent", agent, "--vault", vault)["error"] is None
        return model.turns[-1].text

    proposal = {"records": [{"kind": "current-state", "statement": "The user's cat is Miso"}]}
    model.responder = lambda text: [{"say": json.dumps(proposal)}] if "Propose" in text else None
    echoink_json("run", "/remember I drink tea", "--agent", "codex", "--vault", vault)
    run("codex", "Please remember what I call my cat. Remember: Miso")
    [record] = echoink_json("memory", "search", "cat", "--vault", vault)["records"]
    assert "The user's cat is Miso" in run("opencode", "What should my cat eat?")
    echoink_json("memory", "delete", record["id"], "--vault", vault)
    assert "Miso" not in run("opencode", "What should my cat eat?")
