"""The diary through the running app's servers. A marked entry must be found in no file."""

import json
from contextlib import asynccontextmanager
from functools import partial
from http.client import HTTPConnection

import pytest
from anyio.to_thread import run_sync

from echoink_tui.backends import traffic
from echoink_tui.diary.calls import Call
from echoink_tui.diary.client import ROUTE, find_endpoint
from echoink_tui.diary.errors import DiaryError
from echoink_tui.diary.settings import DiarySettings
from echoink_tui.diary.tool import SERVER
from echoink_tui.workspace.wiring.diary import DiaryAccess
from tests.diary.support import PASSPHRASE, file_of, files_with, opened, write
from tests.resources.support import called, mcp_client, offered
from tests.support.cli import ECHOINK, echoink_json
from tests.support.clock import Clock
from tests.support.turns import chatting, run_turn, until

pytestmark = pytest.mark.anyio

MARKED = {"action": "write", "text": "MARK text", "title": "MARK title", "tags": ["MARKtag"]}


@asynccontextmanager
async def unlocked(vault, agent, home):
    """The workspace as the app runs it. Afterwards, and before it closes, no file has the mark."""
    (vault / "Note.md").write_text("A note.")
    async with chatting(vault, agent) as (workspace, chat):
        workspace.start_services()
        service = workspace.part(DiaryAccess).service
        service.dispatcher.clock, service.first_agent = Clock(), "custom"
        await service.create(PASSPHRASE)
        yield workspace, service, chat
        await run_turn(chat, "an ordinary turn, which takes a snapshot")
        assert files_with("MARK", vault, home) == []
    assert files_with("MARK", vault, home) == []


async def let_others_in(workspace):
    def endpoint():
        try:
            return find_endpoint(workspace.home)
        except DiaryError:
            return None

    await workspace.update_settings(DiarySettings, outside_clients=True)
    return await until(endpoint)


async def request(endpoint, body, **headers):
    def send():
        connection = HTTPConnection(endpoint.host, timeout=60)
        data = body if isinstance(body, bytes) else json.dumps(body)
        connection.request(
            "POST", ROUTE, data, {"Authorization": f"Bearer {endpoint.token}"} | headers
        )
        with connection.getresponse() as response:
            return response.status, json.loads(response.read())

    return await run_sync(send)


async def titles(service):
    return [entry.title for entry in (await service.run(Call("list"))).entries]


async def test_an_agent_gets_the_tool_and_the_skill_in_the_diary_only(vault, agent, home):
    agent.on("MARK", {"think": "MARK thought"}, {"stderr": "MARK noise\n"}, {"say": "MARK answer"})
    async with unlocked(vault, agent, home) as (workspace, service, chat):
        await run_turn(chat, "hello")
        assert SERVER not in offered(agent)
        partner = service.partner()
        partner.set_draft("MARK draft")
        turn = await run_turn(partner, "Remember: I prefer MARK. 记住：MARK")
        assert (turn.answer, [*offered(agent)]) == ("MARK answer", [SERVER])
        assert "writing partner" in agent.prompts[-1]
        async with mcp_client(*offered(agent)[SERVER]) as client:
            await called(client, "echo_note", **MARKED)
            assert await titles(service) == ["MARK title"]
            await service.lock()
            refused = await client.call_tool("echo_note", {"action": "list"})
            assert "locked" in refused.content[0].text
        assert partner.id not in workspace.conversations.live
        assert not any(b"MARK" in line.data for line in traffic.recent)
    assert echoink_json("history", "MARK", "--vault", vault) == {"conversations": []}


async def test_a_failed_or_denied_turn_with_the_partner_leaves_nothing_either(vault, agent, home):
    note = {"write": str(vault / "Leak.md"), "text": "MARK"}
    agent.on("one", note, {"shell": "echo MARK"}, {"error": "MARK refused"})
    agent.on("two", {"stdout": "MARK noise\n"}, {"stderr": "MARK dying\n"}, {"exit": 1})
    async with unlocked(vault, agent, home) as (_workspace, service, _chat):
        for text in ("MARK one", "MARK two"):
            assert (await run_turn(service.partner(), text)).end.outcome == "failed"
        for text in ("/remember MARK", "/journal MARK", "/week MARK"):
            assert "Commands do not" in (await run_turn(service.partner(), text)).end.error


async def test_even_a_plain_diary_stays_out_of_the_index_snapshots_and_staging(vault, agent, home):
    entry = write(opened(vault, None), "MARK text")
    agent.on("tidy", {"write": "Note.md", "text": "Tidied.", "asks": False})
    async with chatting(vault, agent) as (_workspace, chat):
        assert len((await run_turn(chat, "tidy")).files) == 1
        (vault / "LLM-WIKI.md").write_text("Rules.")
        await run_turn(chat, "/journal")
        assert "journal entry for" in agent.prompts[1]
    assert echoink_json("search", "text", "--vault", vault)["hits"] == []
    assert files_with("MARK", vault, home) == files_with(entry.id, vault, home)
    assert files_with("MARK", vault, home) == [file_of(vault, entry)]


async def test_the_api_is_off_until_it_is_switched_on_and_closes_again(vault, agent, home):
    async with unlocked(vault, agent, home) as (workspace, service, _chat):
        await service.tick()
        with pytest.raises(DiaryError, match="No running EchoInk"):
            find_endpoint(workspace.home)
        endpoint = await let_others_in(workspace)
        assert endpoint.host.startswith("127.0.0.1:")
        status, reply = await request(endpoint, MARKED)
        assert (status, reply["entries"][0]["text"]) == (200, "MARK text")
        await workspace.update_settings(DiarySettings, outside_clients=False)
        await service.tick()
        with pytest.raises(ConnectionError):
            await request(endpoint, {"action": "list"})


async def test_the_api_refuses_strangers_bad_bodies_and_a_locked_diary(vault, agent, home):
    async with unlocked(vault, agent, home) as (workspace, service, _chat):
        send = partial(request, await let_others_in(workspace))
        refusals = [
            await send(MARKED, Authorization=""),
            await send(MARKED, Authorization="Bearer wrong"),
            await send(MARKED, Host="pages.test"),
            await send(MARKED, Origin="http://pages.test"),
            await send(MARKED, Origin="null"),
            await send(b"MARK"),
            await send(b"", **{"Content-Length": str(9 << 20)}),
            await send({"action": "read", "id": "none"}),
        ]
        assert [status for status, _reply in refusals] == [401, 401, 403, 403, 403, 400, 413, 404]
        assert await titles(service) == []
        await service.lock()
        assert (await send({"action": "unlock", "passphrase": PASSPHRASE}))[0] == 400
        assert (await send(MARKED))[1]["error"] == "locked"


async def test_the_mcp_adapter_forwards_to_the_running_app(vault, agent, home):
    async with (
        unlocked(vault, agent, home) as (workspace, service, _chat),
        mcp_client(*ECHOINK, "diary", "mcp", "--vault", str(vault)) as client,
    ):
        assert [tool.name for tool in (await client.list_tools()).tools] == ["echo_note"]
        refused = await client.call_tool("echo_note", MARKED)
        assert "outside_clients" in refused.content[0].text
        await let_others_in(workspace)
        await called(client, "echo_note", **MARKED)
        assert await titles(service) == ["MARK title"]


@pytest.mark.parametrize("minutes", [10, -60])
async def test_it_locks_when_idle_whatever_programs_do(vault, agent, home, minutes):
    async with unlocked(vault, agent, home) as (workspace, service, _chat):
        endpoint, clock = await let_others_in(workspace), service.dispatcher.clock
        clock.advance(minutes=9)
        service.touch()
        clock.advance(minutes=9)
        assert (await request(endpoint, MARKED))[0] == 200
        clock.advance(minutes=minutes - 9)
        assert (await request(endpoint, MARKED))[0] == 423
        await until(lambda: service.diary.state() == "locked")


async def test_a_reminder_wakes_only_an_agent_that_the_user_has_agreed_to(vault, agent, home):
    async with unlocked(vault, agent, home) as (workspace, service, _chat):
        workspace.part(DiaryAccess).reminded.listen((prompts := []).append)
        await service.run(Call("set_reminder", minutes=2, prompt="MARK?", wake_agent=True))
        for _round in range(2):
            service.dispatcher.clock.advance(minutes=2)
            await service.tick()
            await service.partner().wait_until_idle()
            service.remember_warning("custom")
        assert prompts == ["MARK?", "MARK?"]
        assert [prompt.endswith("started. MARK?") for prompt in agent.prompts] == [True]


async def test_an_agent_that_always_keeps_a_record_is_refused(vault, agent, home):
    async with unlocked(vault, agent, home) as (_workspace, service, _chat):
        service.first_agent = "copilot"
        turn = await run_turn(service.partner(), "MARK")
    assert turn.end.error == "Copilot would keep the diary conversation on disk, unencrypted."


async def test_a_long_reply_comes_in_pages_and_a_long_write_only_once(vault, agent, home):
    text = "MARK 很长的一天。" * 3000
    async with unlocked(vault, agent, home) as (_workspace, service, _chat):
        await run_turn(service.partner(), "hello")
        async with mcp_client(*offered(agent)[SERVER]) as client:
            written = await called(client, "echo_note", action="write", text=text)
            [entry] = json.loads(written)["entries"]
            pages = [
                await called(client, "echo_note", action="read", id=entry["id"], page=page)
                for page in (1, 2, 3)
            ]
    assert max(len(page.encode()) for page in pages) < 25_000
    whole = json.loads("".join(page.partition("\n[Page")[0] for page in pages))
    assert whole["entries"][0]["text"] == text
