"""A scripted ACP agent: a real child process on real pipes.

    agent.on("tidy", {"say": "On it."}, {"write": "a.md", "text": "hi\n"}, {"wait": "go"})

A prompt plays the newest script whose words its request holds, or is echoed. The steps:

    {"say" | "think": text, "chunk": characters, "repeat": times, "pause": seconds}
    {"write": path, "text": text}   {"shell": command}    both ask first, unless "asks": False
    {"read": path}
    {"update": kind, ...}           any `session/update`
    {"request": method, ...}        any request; the reply is then said as JSON
    {"wait": gate}                  until `agent.open(gate)` or a cancel
    {"hang": seconds}               deaf to a cancel
    {"stdout" | "stderr": noise, "repeat": times}
    {"exit": code}   {"error": message, "code": code}   {"result": {...}}
"""

import json
import shlex
import sys
from pathlib import Path

PROGRAM = Path(__file__).with_name("agent_program.py")


class ScriptedAgent:
    def __init__(self, folder):
        self.folder = folder
        self.command = shlex.join([sys.executable, "-ISX", "utf8", str(PROGRAM), str(folder)])
        self._plans = {"prompts": [], "methods": {}}
        self._save()

    def on(self, words, *steps):
        self._plans["prompts"].append([words, steps])
        self._save()

    def before(self, method, *steps):
        """Play the steps whenever that request comes."""
        self._plans["methods"][method] = steps
        self._save()

    def ignore_the_end_of_input(self):
        self.before("ignore the end of input", {})

    def open(self, gate):
        (self.folder / f"gate-{gate}").touch()

    @property
    def received(self):
        """Every message that it got, each with the `pid` that got it."""
        log = self.folder / "received.jsonl"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [json.loads(line) for line in lines]

    def params(self, method):
        return [message["params"] for message in self.received if message.get("method") == method]

    @property
    def prompts(self):
        """The text of each prompt, with all that was sent beside the request."""
        blocks = (params["prompt"] for params in self.params("session/prompt"))
        return ["".join(block.get("text", "") for block in prompt) for prompt in blocks]

    def _save(self):
        scratch = self.folder / "scripts.new"
        scratch.write_text(json.dumps(self._plans, default=str))
        scratch.replace(self.folder / "scripts.json")
