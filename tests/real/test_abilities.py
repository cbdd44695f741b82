"""What only some agents can do: steer, ask, plan, compact and list their sessions."""

import json
import shutil
import subprocess

import jsonschema
import pytest

from echoink_tui.backends import traffic
from echoink_tui.backends.settings import HermesSettings, OpenCodeSettings
from echoink_tui.protocol.steps import PlanEntry
from tests.real.fixtures import AGENTS
from tests.real.rig.mock_model import script
from tests.real.test_levels import answering, attempt, files, shell, write
from tests.support.turns import chatting, run_turn, until

pytestmark = [pytest.mark.real_agents, pytest.mark.anyio]


@pytest.mark.parametrize("name", ["codex", "claude", "hermes"])
async def test_steering_reaches_the_model_within_the_turn(name, vault, model):
    (vault / "a.md").write_text("A note.")
    steps = script({"say": "Working. "}, {"delay": 4}, {"read": f"{vault}/a.md"}, {"say": "Done."})
    async with chatting(vault, name) as (_workspace, conversation):
        conversation.submit(conversation.request(steps))
        await until(lambda: conversation.run and conversation.run.turn.answer)
        await conversation.steer("Use metric units")
        await conversation.wait_until_idle()
        (turn,) = conversation.turns
        assert (turn.end.outcome, turn.steers) == ("completed", ("Use metric units",))
        assert "Use metric units" in model.turns[-1].text


@pytest.mark.parametrize("name", ["codex", "claude"])
async def test_a_question_is_put_to_the_user(name, vault, model):
    options = [{"label": bird, "description": "A bird"} for bird in ("Heron", "Crane")]
    question = {"header": "Bird", "question": "Which bird?", "options": options}
    step = {
        "codex": {"tool": "request_user_input", "args": {"questions": [question | {"id": "b"}]}},
        "claude": {
            "tool": "AskUserQuestion",
            "args": {"questions": [question | {"multiSelect": False}]},
        },
    }[name]
    async with chatting(vault, name, attended=True, mode="plan") as (_workspace, conversation):
        conversation.submit(conversation.request(script(step, {"say": "Noted."})))
        (asked,) = await until(lambda: conversation.run and conversation.run.turn.questions)
        assert asked.fields[0].choices == ("Heron", "Crane")
        conversation.answer(asked.id, {asked.fields[0].id: ["Crane"]})
        await conversation.wait_until_idle()
    assert "Crane" in model.turns[-1].results[0]


@pytest.mark.parametrize("name", ["codex", "hermes", "opencode"])
async def test_a_to_do_list_becomes_the_plan(name, vault, model):
    todo = {"id": "1", "content": "Read", "status": "in_progress", "priority": "high"}
    step = {
        "codex": {
            "tool": "update_plan",
            "args": {"plan": [{"step": "Read", "status": "in_progress"}]},
        },
        "hermes": {"tool": "todo", "args": {"todos": [todo]}},
        "opencode": {"tool": "todowrite", "args": {"todos": [todo]}},
    }[name]
    async with chatting(vault, name) as (_workspace, conversation):
        assert (await attempt(conversation, step)).plan == (PlanEntry("Read", "in_progress"),)


@pytest.mark.parametrize("name", [name for name in AGENTS if name != "gemini"])
async def test_its_sessions_are_listed_and_can_be_compacted(name, vault, model):
    async with chatting(vault, name) as (_workspace, conversation):
        await run_turn(conversation, script({"say": "A heron."}))
        session = conversation.agent.link.session
        assert session.id in [summary.id for summary in await session.list_sessions()]
        assert (await run_turn(conversation, "/compact")).end.outcome == "completed"
    assert all("/compact" not in request.prompt for request in model.turns)


@pytest.mark.parametrize("name", [name for name in AGENTS if name != "gemini"])
async def test_a_session_that_is_taken_up_brings_its_turns(name, vault, model):
    (vault / "a.md").write_text("A note.")
    async with chatting(vault, name, permission="full") as (workspace, first):
        steps = script({"shell": "echo reeds"}, {"say": "A heron."})
        await run_turn(first, f"Name a bird. {steps}")
        await run_turn(first, f"Another. {script({'say': 'A crane.'})}")
        session = first.agent.link.session
        [native] = [each for each in await session.list_sessions() if each.id == session.id]
        await workspace.conversations.delete(first.id)
        taken = await workspace.conversations.adopt(first.request(""), native)
        assert [turn.answer for turn in taken.turns] == ["A heron.", "A crane."]
        assert taken.turns[1].request.text.startswith("Another.")
        assert "reeds" in taken.turns[0].steps[-1].output
        assert (await run_turn(taken, script({"say": "Both."}))).answer == "Both."
    assert model.turns[-1].text.count("Name a bird.") == 1


async def test_an_opencode_agent_of_the_user_is_held_too(vault, model, home):
    definition = home / ".config/opencode/agents/poet.md"
    definition.parent.mkdir()
    definition.write_text("---\nmode: primary\npermission:\n  edit: allow\n---\nSpeak in haiku.\n")
    async with chatting(vault, "opencode") as (workspace, conversation):
        await workspace.update_settings(OpenCodeSettings, agent="poet")
        await attempt(conversation, write(vault / "a.md"))
    assert ("Speak in haiku." in model.turns[-1].system, files(vault)) == (True, [])


async def test_a_hermes_profile_is_used_and_held(vault, model, home):
    shutil.copytree(home / ".hermes", home / "poet")
    (home / ".hermes/profiles").mkdir()
    ((home / "poet").rename(home / ".hermes/profiles/poet") / "SOUL.md").write_text(
        "Speak in haiku."
    )
    async with chatting(vault, "hermes") as (workspace, conversation):
        await workspace.update_settings(HermesSettings, profile="poet")
        await attempt(conversation, {"shell": "touch a.md"})
    assert ("Speak in haiku." in model.turns[-1].system, files(vault)) == (True, [])


async def test_our_requests_fit_the_schema_that_codex_generates(
    vault, model, tmp_path, monkeypatch
):
    generate = ["codex", "app-server", "generate-json-schema", "--experimental", "--out", tmp_path]
    subprocess.run(generate, check=True, capture_output=True)
    schema = json.loads((tmp_path / "ClientRequest.json").read_text())
    sent = []
    monkeypatch.setattr(
        traffic, "record", lambda _agent, way, data: way == "sent" and sent.append(data)
    )
    async with chatting(vault, "codex", attended=True, mode="plan") as (_workspace, conversation):
        answering(conversation, "once")
        await attempt(conversation)
        conversation.configure(mode="agent", permission="full")
        await attempt(conversation, shell("codex", "true", "full"))
        conversation.submit(conversation.request(script({"say": "On."}, {"delay": 600})))
        await until(lambda: conversation.run and conversation.run.turn.answer)
        conversation.stop()
        await conversation.wait_until_idle()
        session = conversation.agent.link.session
        await session.list_sessions()
        await session.account()
        await session.archive(session.id)
    requests = [m for m in map(json.loads, sent) if "method" in m and "id" in m]
    assert len({request["method"] for request in requests}) == 11
    shapes = {shape["properties"]["method"]["enum"][0]: shape for shape in schema["oneOf"]}
    for request in requests:
        shape = shapes[request["method"]]
        jsonschema.validate(request, shape | {"definitions": schema["definitions"]})
        params = schema["definitions"][shape["properties"]["params"]["$ref"].split("/")[-1]]
        assert set(request["params"]) <= set(params["properties"]), request["method"]
