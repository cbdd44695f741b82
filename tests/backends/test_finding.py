"""Finding programs, and choosing the utility model."""

import pytest

from echoink_tui.backends.catalog import AgentCatalog
from echoink_tui.backends.profiles.hermes import _interpreter
from echoink_tui.backends.programs import find_program, search_again
from echoink_tui.backends.session import AgentError
from echoink_tui.protocol.offers import AgentOffer, AgentOption, Choice
from echoink_tui.store.settings import Settings


def program(path, text="#!/bin/sh\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return str(path)


def test_the_newest_node_of_nvm_is_searched(home):
    program(home / ".nvm/versions/node/v9.1.0/bin/some-agent")
    newest = program(home / ".nvm/versions/node/v22.3.0/bin/some-agent")
    assert find_program("some-agent") == newest


def test_the_login_shell_is_asked_last(home, monkeypatch):
    hidden = program(home / "odd place/some-agent")
    shell = program(home / "shell", f"#!/bin/sh\necho Welcome\necho 'PATH={home}/odd place'\n")
    monkeypatch.setenv("SHELL", shell)
    search_again()
    assert find_program("some-agent", ask_shell=False) is None
    assert find_program("some-agent") == hidden
    search_again()


@pytest.mark.parametrize(
    "start", ["#!{python}\n", "#!/bin/sh\n'''exec' \"{python}\" \"$0\" \"$@\"\n' '''\n"]
)
def test_hermes_is_followed_through_its_wrappers(tmp_path, start):
    python = program(tmp_path / "venv/bin/python3")
    inner = program(tmp_path / "venv/bin/hermes", start.format(python=python))
    outer = program(tmp_path / "hermes", f'#!/bin/bash\nunset PYTHONPATH\nexec "{inner}" "$@"\n')
    assert _interpreter(outer) == python


def test_a_hermes_that_cannot_be_held_is_refused(tmp_path):
    with pytest.raises(AgentError, match="choose full"):
        _interpreter(program(tmp_path / "hermes", "\x7fELF"))


@pytest.mark.parametrize(
    ("current", "listed", "wanted"),
    [
        ("gpt-6", ["gpt-6", "gpt-6-mini"], {"model": "gpt-6-mini"}),
        ("gemini-3-pro", ["gemini-3-pro"], {}),
        ("local/big", ["local/big", "cloud/haiku", "local/small"], {"model": "local/small"}),
        ("local/big", ["local/big", "cloud/haiku"], {}),
    ],
)
def test_the_utility_model_is_a_fast_one_of_the_same_provider(current, listed, wanted):
    option = AgentOption("model", "Model", current, tuple(Choice(m, m) for m in listed))
    assert AgentCatalog(Settings()).utility_options("opencode", AgentOffer((option,))) == wanted


def test_a_custom_command_has_no_utility_model():
    assert AgentCatalog(Settings(), "some-agent").utility_options("custom", AgentOffer()) is None
