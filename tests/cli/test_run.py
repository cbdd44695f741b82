"""`run`, `history`, `export` and `doctor`, as a script would call them."""

import json
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.support.cli import ECHOINK, echoink, echoink_json
from tests.support.processes import is_alive, wait_until


@pytest.fixture
def run(vault, agent):
    return ["run", "--vault", str(vault), "--agent-command", agent.command]


def test_run_prints_events_and_continues_a_conversation(vault, agent, run):
    done = echoink(*run, "--json", "-", stdin="﻿苍鹭 [/x]\r\n")
    events = [json.loads(line) for line in done.stdout.splitlines()]
    ended = events[-1]
    assert (events[0]["type"], ended["type"]) == ("turn_started", "turn_ended")
    assert (ended["outcome"], ended["error"]) == ("completed", None)
    assert ended["answer"] == "You said: 苍鹭 [/x]"
    again = echoink(*run, "--conversation", ended["conversation"], "crane")
    assert (again.returncode, again.stdout) == (0, "You said: crane\n")

    listed = echoink_json("history", "--vault", vault, "crane")["conversations"]
    assert [(c["id"], c["title"]) for c in listed] == [(ended["conversation"], "苍鹭 [/x]")]
    exported = echoink("export", "--vault", vault, ended["conversation"]).stdout
    assert exported.index("You said: 苍鹭") < exported.index("You said: crane")
    assert [*vault.iterdir()] == []


@pytest.mark.parametrize(
    ("level", "written"),
    [("read-only", []), ("ask", []), ("edit", ["a.md"]), ("full", ["a.md", "b.md"])],
)
def test_with_nobody_to_ask_the_level_answers(vault, agent, run, level, written):
    agent.on("work", {"write": "a.md", "text": "x"}, {"shell": "touch b.md"})
    done = echoink(*run, "--permission", level, "work")
    assert (done.returncode, sorted(path.name for path in vault.iterdir())) == (0, written)
    assert done.stderr.count("Denied: ") == 2 - len(written)


def test_an_attachment_is_quoted_apart_from_the_request(vault, agent, run):
    (vault / "a.md").write_text("Herons wait.\n")
    (vault / "b.md").write_text("A #private matter\n")
    assert echoink(*run, "--attach", "a.md", "sum up").stdout == "You said: sum up\n"
    assert "> Herons wait." in agent.prompts[0]
    refused = echoink(*run, "--attach", "b.md", "sum up")
    assert (refused.returncode, "excluded tag" in refused.stderr) == (1, True)
    assert len(agent.prompts) == 1


def test_escapes_never_reach_the_terminal(agent, run):
    agent.on("talk", {"say": "a\x1b[2Jb\x1b]0;title\x07c", "chunk": 2, "pause": 0.03})
    assert echoink(*run, "talk").stdout == "abc\n"


def test_exit_codes(vault, agent, run):
    agent.on("fail", {"error": "No."})
    failed = echoink(*run, "--json", "fail")
    assert (failed.returncode, json.loads(failed.stdout.splitlines()[-1])["outcome"]) == (
        1,
        "failed",
    )
    assert echoink(*run, " ").returncode == 2
    assert echoink("run", "--vault", vault, "--agent", "nobody", "hi").returncode == 2
    assert echoink(*run, "--conversation", "nothing", "hi").returncode == 1


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_process_outlives_us_and_the_turn_is_kept(vault, agent, ending):
    agent.ignore_the_end_of_input()
    stray = "import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(600)"
    detach = f"{shlex.join([sys.executable, '-c', stray])} >{agent.folder}/stray 2>&1 &"
    agent.on("work", {"shell": detach, "asks": False}, {"say": "Half a"}, {"wait": "never"})
    wrapper = shlex.join(["sh", "-c", f"trap '' TERM HUP; {agent.command}; sleep 600"])
    command = [*ECHOINK, "run", "--vault", vault, "--agent-command", wrapper, "work"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout.read(6) == b"Half a"
        started = psutil.Process(process.pid).children(recursive=True)
        started.append(psutil.Process(int(wait_until((agent.folder / "stray").read_text))))
        time.sleep(1)  # the last second may be lost
        process.send_signal(ending)
        process.communicate()
    assert process.returncode == (-ending if ending == signal.SIGKILL else 130)
    wait_until(lambda: not any(map(is_alive, started)))
    (conversation,) = echoink_json("history", "--vault", vault)["conversations"]
    assert "Half a" in echoink("export", "--vault", vault, conversation["id"]).stdout


def test_doctor_names_what_is_missing_and_sends_no_prompt(vault, agent):
    doctor = ("doctor", "--vault", vault, "--agent-command")
    (ready,) = echoink_json(*doctor, agent.command)["agents"]
    assert (ready["ready"], ready["problem"], ready["models"]) == (True, None, ["small", "large"])
    assert agent.prompts == []
    (missing,) = echoink_json(*doctor, "no-such-agent")["agents"]
    assert (missing["ready"], missing["problem"]) == (False, "no-such-agent was not found.")
    assert missing["fix"] == "Install it, or correct its path."


def test_no_subcommand_imports_textual(run):
    command = [sys.executable, "-X", "importtime", "-m", "echoink_tui", *run, "hello"]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert (done.returncode, "anyio" in done.stderr, "textual" in done.stderr) == (0, True, False)


def test_a_ninth_image_is_refused_before_any_is_read(vault, agent, run):
    for number in range(9):
        (vault / f"{number}.png").write_bytes(b"no picture")
    done = echoink(*run, *(f"--attach={number}.png" for number in range(9)), "look")
    assert (done.returncode, agent.prompts) == (1, [])
    assert "8.png is over the limit of 8 images" in done.stderr
