"""Starts one client in a home, vault and terminal of its own, and drives it as a user would."""

import argparse
import contextlib
import fcntl
import math
import os
import random
import shlex
import subprocess
import sys
import tempfile
import termios
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from time import monotonic as now

import psutil

from benchmarks.ttybench.load_agent import blocks, marker
from benchmarks.ttybench.terminal import COLUMNS, ROWS, Terminal

HERE = Path(__file__).resolve().parent
AGENT, MODEL = str(HERE / "load_agent.py"), str(HERE / "load_model.py")
PROBE = "ж"  # Appears in no interface and is bound to no action.
OVER, LOST, FAILED = ">limit", "lost", "failed"

Value = float | str
Row = dict[str, Value]


class OverLimitError(Exception):
    """The client used up its time for this scenario."""


class ClientError(Exception):
    """The client exited or could not be driven."""


@dataclass
class Job:
    """One client in one scenario."""

    command: list[str]
    options: argparse.Namespace
    proxy: str
    deadline: float

    @property
    def has_own_agent(self) -> bool:
        return any("{model}" in word for word in self.command)

    @property
    def is_ours(self) -> bool:
        return "--agent-command" in self.command

    def size(self, quick: int, full: int) -> int:
        return quick if self.options.quick else full


class Client:
    """A running client, with its own home, vault and terminal."""

    def __init__(self, job: Job, root: Path, terminal: Terminal) -> None:
        self.job, self.terminal = job, terminal
        self.log = root / "turns.log"
        self.log.write_text("")
        home, vault = root / "home", root / "vault"
        vault.mkdir(exist_ok=True)
        for number in range(50):
            text = "".join(blocks(1000, number, 0)[:-1])
            (vault / f"note-{number}.md").write_text(text, encoding="utf-8")
        folders = {
            "HOME": home,
            "XDG_CONFIG_HOME": home / ".config",
            "XDG_DATA_HOME": home / ".local/share",
            "XDG_STATE_HOME": home / ".local/state",
            "XDG_CACHE_HOME": home / ".cache",
            "XDG_RUNTIME_DIR": root / "run",
            "TMPDIR": root / "tmp",
        }
        for folder in folders.values():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        env = {name: str(folder) for name, folder in folders.items()} | {
            "PATH": os.environ.get("PATH", os.defpath),
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "LANG": "C.UTF-8",
            "DO_NOT_TRACK": "1",
            "TTYBENCH_REFUSING_PROXY": job.proxy,
        }
        flags = ["--seed", str(job.options.seed), "--log", str(self.log)]
        fields = {"{dir}": str(vault), "{agent}": shlex.join([sys.executable, AGENT, *flags])}
        if job.has_own_agent:
            model = subprocess.Popen([sys.executable, "-B", MODEL, *flags], stdout=subprocess.PIPE)
            assert model.stdout
            with model.stdout:
                fields["{model}"] = model.stdout.readline().decode().strip()
        argv = job.command
        for name, value in fields.items():
            argv = [word.replace(name, value) for word in argv]
        self.launched_at = now()
        try:
            self.process = subprocess.Popen(
                argv,
                stdin=terminal.child_fd,
                stdout=terminal.child_fd,
                stderr=terminal.child_fd,
                cwd=vault,
                env=env,
                start_new_session=True,
                preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            )
        except OSError as error:
            raise ClientError(str(error)) from error

    def usage(self) -> tuple[float, float]:
        """CPU seconds and resident MB of the client and its children, without the load."""
        cpu = rss = 0.0
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if not {AGENT, MODEL} & set(process.cmdline()[1:3]):
                    cpu += sum(process.cpu_times()[:4])
                    rss += process.memory_info().rss / 1e6
        return cpu, rss

    def cpu(self) -> float:
        return self.usage()[0]

    def wait(self, done: Callable[[], bool], seconds: float = math.inf) -> bool:
        end = now() + seconds
        while not done():
            if self.process.poll() is not None and not self.terminal.backlog:
                raise ClientError(f"exited with status {self.process.returncode}")
            if now() > self.job.deadline:
                raise OverLimitError
            if now() > end:
                return False
            self.terminal.step()
        return True

    def pause(self, seconds: float) -> None:
        self.wait(lambda: False, seconds)

    def see(self, text: str, seconds: float = math.inf) -> bool:
        return self.wait(lambda: text in self.terminal.text, seconds)

    def logged(self, event: str, number: int) -> bool:
        return f"{event} {number}" in self.log.read_text().splitlines()

    def settle(self, window: float = 0.3, most: float = 5.0) -> None:
        """Wait until the text is still and the client uses little CPU."""
        end = now() + most
        while now() < end:
            began, cpu = now(), self.cpu()
            self.pause(window)
            still = self.terminal.changed_at < began and not self.terminal.backlog
            if still and self.cpu() - cpu < window * 0.2:
                return

    def first_echo(self) -> float:
        """Press a key every 20 ms until one shows; return the seconds since launch."""
        self.wait(self.terminal.is_raw)
        sent = 1
        self.terminal.write(PROBE)
        while not self.see(PROBE, 0.02):
            self.terminal.write(PROBE)
            sent += 1
        seconds = self.terminal.changed_at - self.launched_at
        while PROBE in self.terminal.text:
            self.terminal.write("\x7f" * sent)
            self.wait(lambda: PROBE not in self.terminal.text, 1)
        return seconds

    def warm_up(self) -> None:
        """One short turn, so that the agent is connected and late imports are done."""
        self.settle()
        self.send(300, 0, 0, 0)
        self.ending(0)
        self.settle()

    def send(self, size: int, rate: int, tools: int, number: int, pause: bool = False) -> float:
        """Type a prompt and press Enter; return when the accepted Enter was pressed."""
        prompt = f"go {size} {rate} {tools} {number}"
        self.terminal.write(prompt)
        self.see(prompt)
        if pause or self.job.has_own_agent:
            self.pause(0.2)  # These take an Enter right after fast typing as part of a paste.
        while True:
            pressed = now()
            self.terminal.write("\r")
            if self.wait(lambda: self.logged("begin", number) or self.shows_end(number), 3):
                return pressed

    def shows_end(self, number: int) -> bool:
        return marker(number) in self.terminal.text

    def ending(self, number: int) -> float | None:
        """When the end marker showed, or None if the client came to rest without it."""
        while True:
            began, cpu, sent = now(), self.cpu(), self.logged("end", number)
            if self.see(marker(number), 1):
                return self.terminal.changed_at
            still = self.terminal.changed_at < began and not self.terminal.backlog
            if sent and still and self.cpu() - cpu < 0.15:
                return None

    def echo_p95(self, count: int) -> float:
        """Type about 10 keys a second, never waiting for the client; 95th percentile in ms."""
        rng = random.Random(0)
        keys = "qz" + "".join(rng.choices("bcdfghjkmnpqrstvwxz", k=count))
        self.terminal.write(keys[0])
        pressed = [now()]
        delays: list[float] = []

        def all_shown() -> bool:
            while len(delays) < len(pressed):
                if keys[: max(2, len(delays) + 1)] not in self.terminal.text:
                    return False
                delays.append(self.terminal.changed_at - pressed[len(delays)])
            return len(delays) == len(keys)

        for key in keys[1:]:
            self.wait(all_shown, rng.uniform(0.07, 0.13))
            pressed.append(now())
            self.terminal.write(key)
        self.wait(all_shown)
        return 1000 * sorted(delays[2:])[math.ceil(0.95 * count) - 1]

    def resize_ms(self, columns: int) -> Value:
        """Time from a change of width to the last change of text that follows it."""
        began = now()
        self.terminal.resize(columns, ROWS)
        if not self.wait(lambda: self.terminal.changed_at > began, 10):
            return LOST
        self.settle(0.5, most=20)
        return 1000 * (self.terminal.changed_at - began)


def end_children() -> None:
    """End every process below this one. They were all started by the current run."""
    while children := psutil.Process().children(recursive=True):
        for child in children:
            with contextlib.suppress(psutil.Error):
                child.kill()
        psutil.wait_procs(children, timeout=2)


@contextlib.contextmanager
def launch(job: Job, warm: bool = True, root: str | None = None) -> Iterator[Client]:
    terminal = Terminal()
    with tempfile.TemporaryDirectory(prefix="ttybench-") as fresh:
        try:
            client = Client(job, Path(root or fresh), terminal)
            if warm:
                client.first_echo()
                client.warm_up()
            yield client
        except ClientError as error:
            raise ClientError(f"{error}\n{terminal.text.strip()}") from error
        finally:
            if job.options.screens:
                print(terminal.text, "-" * COLUMNS, sep="\n", file=sys.stderr)
            end_children()
            terminal.close()
