import psutil
import pytest
from textual.events import Paste

from echoink_tui.store.paths import config_dir, write_private
from tests.support.app import running_app, screen_text, see
from tests.support.keyboard import (
    BACKSPACE,
    DOWN,
    ENTER,
    ESCAPE,
    TAB,
    UP,
    answer_dialog,
    ctrl,
    pasted,
    say,
    see_no,
    told,
    type_in,
)
from tests.support.turns import until

pytestmark = pytest.mark.anyio


async def draft_is(app, text):
    try:
        await until(lambda: app.chats.current.composer.draft == text)
    except TimeoutError:
        assert app.chats.current.composer.draft == text


async def test_every_spelling_of_a_new_line_sends_nothing(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "a", "\x1b[13;2u", "b", "\x1b[27;2;13~", "c", "\n", "d")
        await draft_is(app, "a\nb\nc\nd")
        assert not app.chats.current.conversation.is_busy
    assert agent.prompts == []


async def test_a_burst_of_keys_keeps_its_order(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        type_in(
            app, "onx", BACKSPACE, "e", ENTER, "今天", ENTER, "thr", ctrl("a"), "x", BACKSPACE, ">"
        )
        await see(app, "You said: 今天")
        await draft_is(app, ">thr")
        assert [t.request.text for t in app.chats.current.conversation.turns] == ["one", "今天"]


async def test_a_huge_paste_is_folded_and_arrives_whole(vault, agent):
    text = "".join(f"line {number} 行\n" for number in range(30_000)).strip()
    agent.on("line", {"say": "Got it."})
    async with running_app(vault, agent) as (app, pilot):
        app.post_message(Paste(text.replace("\n", "\r\n")))
        await see(app, f"{len(text):,} pasted characters")
        await pilot.press("enter")
        await see(app, "Got it.")
    assert agent.params("session/prompt")[0]["prompt"][-1]["text"] == text


async def test_up_and_down_recall_prompts_also_after_a_restart(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "first")
        await say(app, "second")
    async with running_app(vault, agent) as (app, _pilot):
        await until(lambda: app.chats.current.composer.earlier_prompts)
        type_in(app, "mine", UP, UP)
        await draft_is(app, "first")
        type_in(app, DOWN)
        await draft_is(app, "second")
        type_in(app, DOWN)
        await draft_is(app, "mine")


async def test_with_another_send_key_enter_starts_a_line(vault, agent):
    write_private(config_dir() / "settings.yaml", b"look:\n  send_key: ctrl+s\n")
    async with running_app(vault, agent) as (app, _pilot):
        await see(app, "^S to send")
        type_in(app, "a", ENTER, "b", ctrl("s"))
        await see(app, "You said")
        assert app.chats.current.conversation.turns[0].request.text == "a\nb"


async def test_markup_stays_text_in_the_prompt_the_tab_the_tool_and_the_error(vault, agent):
    text = "a [/x] [[my note]] [b"
    agent.on("[/x]", {"shell": f"echo '{text}'"}, {"error": text})
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, text, ENTER, text, ENTER)
        await see(app, f"$ echo '{text}'")
        assert text in screen_text(app).splitlines()[0]
        type_in(app, ctrl("g"), "n")
        await see(app, f"1  {text}")
        await see(app, f"reported: {text}")


async def test_typing_in_the_transcript_leads_back_to_the_draft(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, TAB)
        await until(lambda: app.chats.current.transcript.has_focus)
        type_in(app, "Hey, try")
        await draft_is(app, "Hey, try")


async def test_slash_completes_our_commands_and_the_agents(vault, agent):
    commands = [{"name": "deploy", "description": "Ship it"}]
    agent.on("hi", {"update": "available_commands_update", "availableCommands": commands})
    ours = "new history fork rewind compact review skills mcp status export help"
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "hi")
        type_in(app, "/")
        listed = await until(lambda: app.chats.current.completions.suggestions)
        assert {f"/{name}" for name in ours.split()} <= {item.label for item in listed}
        type_in(app, "dep")
        await see(app, "/deploy  Ship it")
        type_in(app, TAB, "now", ENTER)
        await see(app, "You said: /deploy now")
    assert agent.prompts[-1] == "/deploy now"


async def test_a_shell_line_runs_in_the_workspace_and_can_be_attached(vault, agent):
    (vault / "only.md").touch()
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "!ls; exit 3")
        await see(app, "Shell: Enter runs this")
        type_in(app, ENTER)
        await see(app, "exit status 3")
        await answer_dialog(app, "only.md", "a")
        await say(app, "explain")
        assert "[output: $ ls; exit 3]\n> only.md" in agent.prompts[0]
        type_in(app, UP, UP)
        await see(app, "Shell: Enter runs this")


async def test_escape_ends_a_shell_line_with_its_children(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, "!sleep 600 & echo $! > pid; echo begun; wait", ENTER)
        await until(lambda: getattr(app.screen, "output", "") == "begun\n")
        child = psutil.Process(int((vault / "pid").read_text()))
        await answer_dialog(app, "running", ESCAPE)
        await until(lambda: not child.is_running() or child.status() == "zombie")


@pytest.mark.parametrize(
    "keys", ["![[photo]] what is this", "#tag these", pasted("# Heading"), pasted("/tmp/a/b.txt")]
)
async def test_what_only_looks_like_a_command_is_a_message(vault, agent, keys):
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, keys, ENTER)
        await see(app, "You said:")
    sent = agent.params("session/prompt")[0]["prompt"][-1]["text"]
    assert keys in (sent, pasted(sent))


async def test_an_instruction_is_edited_and_reaches_the_next_turn(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        await say(app, "before")
        type_in(app, "# be brief")
        await see(app, "Instruction: Enter refines it")
        type_in(app, ENTER)
        await answer_dialog(app, "Add to the system prompt", ", always", ctrl("s"))
        await told(app, "Added to the system prompt.")
        await see_no(app, "Instruction: Enter")
        await say(app, "after")
    assert ["be brief, always" in prompt for prompt in agent.prompts] == [False, True]


async def test_keys_of_a_long_burst_all_arrive(vault, agent):
    async with running_app(vault, agent) as (app, _pilot):
        type_in(app, *(f"{number}x{BACKSPACE}" for number in range(60)))
        await draft_is(app, "".join(map(str, range(60))))
