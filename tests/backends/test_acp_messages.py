"""Every message of ours is one that the ACP SDK's models accept, with no field they don't know."""

import pytest
from acp import schema
from PIL import Image

from echoink_tui.workspace.attaching import snapshot_of
from tests.support.turns import chatting, run_turn, until

MODELS = {
    "initialize": schema.InitializeRequest,
    "session/new": schema.NewSessionRequest,
    "session/resume": schema.ResumeSessionRequest,
    "session/load": schema.LoadSessionRequest,
    "session/list": schema.ListSessionsRequest,
    "session/prompt": schema.PromptRequest,
    "session/cancel": schema.CancelNotification,
    "session/set_mode": schema.SetSessionModeRequest,
    "session/set_config_option": schema.SetSessionConfigOptionSelectRequest,
    None: schema.RequestPermissionResponse,
}


@pytest.mark.anyio
async def test_our_messages_fit_the_models(vault, agent):
    Image.new("RGB", (4, 4)).save(vault / "dot.png")
    agent.on("write", {"write": "a.md", "text": "x"})
    agent.on("wait", {"say": "Waiting"}, {"wait": "never"})
    async with chatting(vault, agent, options={"effort": "high"}) as (workspace, conversation):
        await run_turn(conversation, "write", await snapshot_of(workspace, "dot.png"))
        await conversation.agent.link.session.list_sessions()
        await conversation.agent.link.close()
        conversation.submit(conversation.request("wait"))
        await until(lambda: conversation.run and conversation.run.turn.answer)
        conversation.stop()
        await conversation.wait_until_idle()
        await conversation.agent.link.close()

        modes = [{"id": mode, "name": mode} for mode in ("code", "plan")]
        loads = {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}
        agent.before("initialize", {"result": loads})
        agent.before(
            "session/load",
            {"result": {"modes": {"currentModeId": "code", "availableModes": modes}}},
        )
        agent.before("session/set_mode", {"result": {}})
        conversation.configure(mode="plan")
        assert (await run_turn(conversation, "plan it")).end.outcome == "completed"

    assert {message.get("method") for message in agent.received} == set(MODELS)
    for message in agent.received:
        body = message.get("params", message.get("result"))
        parsed = MODELS[message.get("method")].model_validate(body)
        assert parsed.model_dump(by_alias=True, exclude_unset=True, mode="json") == body
