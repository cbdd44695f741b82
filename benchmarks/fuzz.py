"""Our own parsers on seeded noise and on long repeats of it, under a cap on time and memory.

Repeats are what makes a pattern backtrack. An input fails if it raises or takes too long.
"""

import argparse
import random
import resource
import signal
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from benchmarks.measuring import row
from echoink_tui.backends.builtin.skills.digest import telling_sentences
from echoink_tui.backends.builtin.skills.notes import wishes
from echoink_tui.backends.framing import Lines, message_in
from echoink_tui.harness.blocklist import blocking_rule
from echoink_tui.harness.commands import split_command
from echoink_tui.harness.settings import ChatSettings
from echoink_tui.plaintext import PlainStream
from echoink_tui.resources.expansion import shell_lines, split_arguments
from echoink_tui.resources.mentions import mentions
from echoink_tui.store.redaction import redacted
from echoink_tui.tui.markdown.text import MarkdownText
from echoink_tui.vault.note import parse_note
from tests.tui.markdown.test_streaming import PIECES as MARKDOWN

MOST_BYTES = 2 << 30
CHUNKS = 10
JSON = [*'{}[]":,\\\n19e-', '"id":', '"method":', '"result":', "null", "\\ud800", "\ufeff", "苍"]
SHELL = [*" \n\t\\\"'`$();|&<>=/:!@", "rm ", "-rf ", "sh -c ", "env ", "$(", "!`", "$1", "a"]
ESCAPES = ["\x1b", "\x1b[", "\x1b]", "\x9d", "\x07", "\x1b\\", "0;", "m", " ", "a", "\n"]
SECRETS = [*" \n\"':=@/.-a1", "token", "password is ", "Bearer ", "sk-", "eyJ", "://", "密码是"]
WISHES = [*' \n:，"a', "create a note ", "append ", " to ", "[[", "]]", "请", "把", "加到", "在"]


def chunks(text):
    size = len(text) // CHUNKS + 1
    return [text[start : start + size] for start in range(0, len(text), size)]


def json_rpc(text):
    lines = Lines()
    for chunk in chunks(f"{text}\n"):
        for line in lines.feed(chunk.encode()):
            message_in(line)


def streaming_markdown(text):
    growing, so_far = MarkdownText(), ""
    for chunk in chunks(text):
        growing.update(so_far := so_far + chunk)
        for block in growing.blocks[-1:]:
            block.lines(80)


def commands(text):
    return split_command(f"/{text}"), split_arguments(text), shell_lines(text), [*mentions(text)]


def escapes(text):
    return [*map(PlainStream().feed, chunks(text))]


PARSERS = {
    "JSON-RPC": (json_rpc, JSON),
    "links and notes": (lambda text: parse_note(text).links, MARKDOWN),
    "streaming Markdown": (streaming_markdown, MARKDOWN),
    "slash commands and mentions": (commands, SHELL),
    "blocked commands": (lambda text: blocking_rule(text, ChatSettings().blocked_commands), SHELL),
    "terminal escapes": (escapes, ESCAPES),
    "redaction": (redacted, SECRETS),
    "built-in agent: requests": (lambda text: [*wishes(text)], WISHES),
    "built-in agent: sentences": (telling_sentences, MARKDOWN),
}


def too_long(*_signal):
    raise TimeoutError


def fuzz(name, options):
    """The CPU seconds of the slowest input, and the inputs that failed."""
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    signal.signal(signal.SIGPROF, too_long)
    (parse, pieces), chance = PARSERS[name], random.Random(options.seed)
    slowest, failures = 0, []
    for number in range(options.inputs):
        head, tail = ("".join(chance.choices(pieces, k=chance.randint(0, 3))) for _end in range(2))
        motif = "".join(chance.choices(pieces, k=chance.randint(1, 3 if number % 4 else 60)))
        times, began = options.characters // len(motif), time.process_time()
        signal.setitimer(signal.ITIMER_PROF, options.seconds)
        try:
            parse(head + motif * times + tail)
        except Exception as error:
            failures.append(f"{name}: {head!r} + {motif!r} * {times} + {tail!r}: {error!r}")
        signal.setitimer(signal.ITIMER_PROF, 0)
        slowest = max(slowest, time.process_time() - began)
    return slowest, failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=int, default=100, help="for each parser")
    parser.add_argument("--characters", type=int, default=50_000, help="of each input")
    parser.add_argument("--seconds", type=float, default=2, help="of CPU time for each input")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=PARSERS, action="append")
    options, failed = parser.parse_args(), []
    print("| Parser | Inputs | Slowest | Failed |\n|---|--:|--:|--:|")
    for name in options.only or PARSERS:
        with ProcessPoolExecutor(1) as own_process:
            slowest, failures = own_process.submit(fuzz, name, options).result()
        row(name, options.inputs, f"{1000 * slowest:.0f} ms", len(failures))
        failed += failures
    if failed:
        sys.exit("\n".join(failed))
