"""The manual's commands and links work."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from echoink_tui.cli.entry import names_no_command
from echoink_tui.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CALL = re.compile(r"(?:^|`|\| |\$ )echoink( [^`|#\n>]*)", re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_examples_run(home):
    shutil.copytree(ROOT / "examples/vault", home / "notes")
    (examples,) = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/cli.md").read_text(), re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-e", "-c", examples],
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert (home / "notes/Ideas.md").read_text().strip().endswith("Try sourdough")


@each_page
def test_every_command_and_option_exists(page):
    for call in CALL.findall(page.read_text()):
        words = shlex.split(re.sub(r"[\[\]\\]", " ", call))
        command = main
        if names_no_command(words):
            assert not re.fullmatch("[a-z]+", "".join(words[:1])), f"no such command: {call}"
            words.insert(0, "open")
        while isinstance(command, click.Group) and words and words[0].isalpha():
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, f"no such command: {call}"
        known = {"--help", "--version", *(name for param in command.params for name in param.opts)}
        assert {word for word in words if word.startswith("--")} <= known, call


@each_page
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
