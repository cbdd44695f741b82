"""Long runs of one mark, which a parser that backtracks would need minutes for."""

import resource
import subprocess
import sys

MARKS = [*"[]()#^!`$%\\<>*_| \t\n", "[[", "](", "%% ", "[a](", "<!--", "> ", "- ", "[^", "a:"]
PLACES = ["{}", "# a{}x", "[a]({}x)", "---\nsummary: a{}x\n---\n", "---\ntags: [{}]\n---\n"]
PARSE = f"""
from echoink_tui.vault.note import parse_note
from echoink_tui.vault.passages import passages

for place in {PLACES!r}:
    for mark in {MARKS!r}:
        note = parse_note(place.format(mark * (40_000 // len(mark))))
        note.summary(), note.title("a.md")
        assert "".join(passage.text for passage in passages(note)) == note.body
"""


def test_parsing_stays_within_a_cap_on_processor_time():
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    subprocess.run([sys.executable, "-c", PARSE], preexec_fn=cap, check=True)
