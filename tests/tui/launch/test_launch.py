import select
import signal
import subprocess
import sys
from unittest import mock

import psutil
import pytest

from echoink_tui.store.paths import data_dir
from echoink_tui.tui.launch.early import last_line
from echoink_tui.tui.launch.keys import KeyParser
from tests.support.app import running_app
from tests.support.turns import until
from tests.tui.launch.pty_app import pty_app

LOADED = "commands"


def committed(text):
    return f"\x1b[32;;{':'.join(str(ord(character)) for character in text)}u"


def test_keys_show_while_the_app_loads_and_all_reach_the_composer(vault, agent):
    with pty_app(vault, "--agent-command", agent.command, held=True) as app:
        app.see("│")
        app.type("hellp\x7fo 你好")
        app.until(lambda: app.draft == ["hello 你好"])
        app.finish_loading()
        sent = ""
        while LOADED not in app.text and len(sent) < 90:
            sent += str(len(sent) % 10)
            app.type(sent[-1])
            app.terminal.step()
        app.see(LOADED)
        app.until(lambda: app.draft == [f"hello 你好{sent}"])


def test_a_message_sent_during_launch_is_sent_once_and_a_paste_is_not(vault, agent):
    agent.on("first", {"say": "Got it."})
    with pty_app(vault, "--agent-command", agent.command, held=True) as app:
        app.see("│")
        app.type("first\r\x1b[200~one\rtwo\x1b[201~")
        app.see("two")
        app.finish_loading()
        app.see("Got it.")
        app.until(lambda: app.draft == ["one", "two"])
        assert len(agent.prompts) == 1


def test_enter_typed_before_the_process_runs_still_sends(vault, agent):
    agent.on("first", {"say": "Got it."})
    with pty_app(vault, "--agent-command", agent.command) as app:
        app.type("first\rnext")
        app.see("Got it.")
        app.until(lambda: app.draft == ["next"])


def test_a_shortcut_pressed_during_launch_acts_and_the_terminal_is_restored(vault, agent):
    with pty_app(vault, "--agent-command", agent.command, held=True) as app:
        app.see("│")
        app.type("\x11")
        app.finish_loading()
        assert app.exit_code() == 0
        assert app.modes == app.modes_before


def test_ctrl_c_ends_a_launch_that_hangs(vault):
    with pty_app(vault, held=True) as app:
        app.see("│")
        app.type("\x03")
        assert app.exit_code() == 130
        assert app.modes == app.modes_before


@pytest.mark.parametrize("args", [["no-such-folder"], ["--agent", "nobody"], ["--nonsense"]])
def test_a_usage_error_leaves_the_terminal_as_it_was(vault, monkeypatch, args):
    monkeypatch.chdir(vault)
    with pty_app(*args) as app:
        app.see("Error:")
        assert app.exit_code() == 2
        assert app.modes == app.modes_before


def test_input_methods_newline_keys_and_alt(vault, agent):
    with pty_app(vault, "--agent-command", agent.command) as app:
        app.see(LOADED)
        app.type(committed("今天天气好") + committed("长" * 40))
        app.until(lambda: app.draft == ["今天天气好" + "长" * 40])
        app.type("\x15a\x1b[13;2ub\x1b[27;2;13~c\nd\x1b\re\x1bzf")
        app.until(lambda: app.draft == ["a", "b", "c", "d", "ef"])
        assert agent.prompts == []


def test_bytes_that_are_not_utf8_do_not_end_the_app(vault, agent):
    with pty_app(vault, "--agent-command", agent.command) as app:
        app.see(LOADED)
        with open(app.terminal.fd, "wb", closefd=False) as keys:
            keys.write(b"a\xe9b")
        app.until(lambda: app.draft == ["a\ufffdb"])


def test_escapes_from_an_agent_leave_the_screen_intact(vault, agent):
    agent.on(
        "go", {"say": "before\x1b[2J\x1b]0;TITLE\x07\x1b[?1049l after", "chunk": 3, "pause": 0.02}
    )
    with pty_app(vault, "--agent-command", agent.command) as app:
        app.see(LOADED)
        decoder = app.terminal.decoder = mock.Mock(wraps=app.terminal.decoder)
        app.type("go\r")
        app.see("before after")
        written = b"".join(call.args[0] for call in decoder.decode.call_args_list)
        assert (b"before" in written, b"TITLE" in written) == (True, False)
        assert LOADED in app.text


@pytest.mark.parametrize(
    ("sent", "keys"),
    [("\x1bw", ["alt+w"]), ("\x1b\r", ["alt+enter"]), ("\x1bOP", ["f1"]), ("\x1b[A", ["up"])],
)
def test_alt_keys_arrive_at_once_and_type_nothing(sent, keys):
    events = list(KeyParser().feed(sent))
    assert [(event.key, event.is_printable) for event in events] == [(key, False) for key in keys]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("ab\x7f\x7f\x7fc", "c"),
        ("a\x1b[1;5Db\x1bOAc", "abc"),
        ("a\rb", "b"),
        ("a\x07\x9b\x1b", "a"),
    ],
)
def test_the_early_echo_is_plain_text(typed, shown):
    assert last_line(typed) == shown


@pytest.mark.parametrize("size", [1, 2, 5, 7, 11, 1000])
def test_pastes_and_keys_keep_their_order_however_they_are_cut(size):
    sent = "a\x1b[200~one\r二 three\x1b[201~b\x1b[200~x\x1b[201~\x1b[A"
    parser = KeyParser()
    events = [e for at in range(0, len(sent), size) for e in parser.feed(sent[at : at + size])]
    seen = [getattr(event, "key", None) or event.text for event in events]
    assert seen == ["a", "one\r二 three", "b", "x", "up"]


def test_the_app_takes_keys_again_after_being_suspended(vault, agent):
    with pty_app(vault, "--agent-command", agent.command) as app:
        app.see(LOADED)
        app.process.send_signal(signal.SIGTSTP)
        app.until(lambda: psutil.Process(app.process.pid).status() == psutil.STATUS_STOPPED)
        assert app.modes == app.modes_before
        app.process.send_signal(signal.SIGCONT)
        app.until(app.terminal.is_raw)
        app.type("back")
        app.until(lambda: app.draft == ["back"])


def imported_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_nothing_is_imported_before_the_early_screen():
    modules = imported_by("import echoink_tui.cli.entry, echoink_tui.tui.launch.early")
    added = {name for name in modules - imported_by("") if not name.startswith("echoink_tui")}
    assert added <= {"atexit", "gc", "select", "termios"}


def test_no_heavy_library_is_imported_by_launch_or_registration():
    modules = imported_by(
        "import echoink_tui.tui.running\n"
        "from echoink_tui.tui.registry import registration_modules\n"
        "from echoink_tui.workspace.workspace import _wiring_modules\n"
        "registration_modules(), _wiring_modules()"
    )
    heavy = (
        "pydantic mcp httpx tantivy PIL cryptography jinja2 lxml trafilatura pypdfium2 markdown_it"
    )
    assert modules & set(heavy.split()) == set()


def test_the_input_thread_wakes_by_itself_only_for_a_lone_escape():
    parser = KeyParser()
    assert [event.key for event in parser.feed("a")] == ["a"]
    assert parser.patience is None
    assert [*parser.feed("\x1b")] == []
    select.select([], [], [], parser.patience + 0.001)
    assert [event.key for event in parser.tick()] == ["escape"]
    assert parser.patience is None


@pytest.mark.anyio
async def test_a_crash_names_the_log_and_prints_no_variable(vault, capfd):
    def crash():
        passphrase = "correct " + "horse".upper()
        raise ValueError(len(passphrase))

    with pytest.raises(ValueError, match="13"):
        async with running_app(vault) as (app, _pilot):
            app.call_later(crash)
            await until(lambda: app.return_code)
    printed, log = capfd.readouterr().err, (data_dir() / "echoink.log").read_text()
    assert "echoink.log" in printed
    assert "in crash" in log
    assert "HORSE" not in printed + log
