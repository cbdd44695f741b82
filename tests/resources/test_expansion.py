import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoink_tui.errors import EchoInkError
from echoink_tui.resources import expansion
from echoink_tui.resources.expansion import expand, shell_lines, split_arguments
from tests.resources.support import wait_until_gone

SYNTAX = ["$(touch x)", "`touch x`", "; touch x", "!`touch x`", "@a.md", "$1", "$ARGUMENTS"]
SYNTAX += ["'", '"', "\\", " ", "*", "\n", "$HOME", "|", "> x", "&", "#", "字", "-n", "a"]
typed_text = st.lists(st.sampled_from(SYNTAX), max_size=8).map("".join)


def expanded(body, arguments, folder):
    attached = []

    async def attach(name):
        attached.append(name)

    return anyio.run(expand, body, arguments, folder, attach), attached


@pytest.mark.parametrize(
    ("body", "arguments", "text", "attached"),
    [
        ("Sum up $ARGUMENTS.", "the week", "Sum up the week.", []),
        ("$2 then $1, not $3", '"a b" it\'s', "it's then a b, not ", []),
        ("Costs $1.50 or $100", "x", "Costs $1.50 or $100\n\nx", []),
        ("See @a/b.md, and @c.", "", "See @a/b.md, and @c.", ["a/b.md", "c"]),
        ('看@"My note"和 me@example.org', "", "看@My note和 me@example.org", ["My note"]),
        ("Read @$1", "“Trip plan”", "Read @Trip plan", ["Trip plan"]),
        ("Now: !`echo one; echo two >&2`!", "", "Now: one\ntwo!", []),
        ("!`echo no; exit 3`", "", "no\n[exit status 3]", []),
        ("!`echo '@a.md $1'`", "", "@a.md $1", []),
        ("!`printf '%s|' $1 $2`", '"a  b" *', "a  b|*|", []),
        ('!`printf %s "$ARGUMENTS"`', "a\0b", "ab", []),
    ],
)
def test_a_command_is_filled_in(vault, body, arguments, text, attached):
    assert expanded(body, arguments, vault) == (text, attached)


@pytest.mark.parametrize("slot", ["$ARGUMENTS", '"$ARGUMENTS"', "${ARGUMENTS}"])
def test_arguments_never_become_shell_syntax(vault, slot):
    (vault / "a.md").touch()

    @given(typed_text)
    def check(arguments):
        body = f"$ARGUMENTS !`printf '<%s>' {slot}`"
        assert expanded(body, arguments, vault) == (f"{arguments} <{arguments}>", [])
        assert [file.name for file in vault.iterdir()] == ["a.md"]

    check()


@given(st.text(alphabet='$1ARGUMENTS@"!` \n.(字', max_size=60), st.text(max_size=20))
def test_only_the_listed_shell_lines_run(body, arguments):
    ran = []

    async def record(line, *_rest):
        ran.append(line)
        return "!`more`"

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(expansion, "_output", record)
        expanded(body, arguments, None)
    assert ran == shell_lines(body)


@pytest.mark.parametrize("piece", ["@", '@"', "@.", "!`\n", "$", "'", "“", "' '"])
def test_the_largest_command_of_any_shape_expands(vault, piece):
    text = piece * (200_000 // len(piece))
    assert shell_lines(text) == []
    assert len("".join(split_arguments(text))) <= len(text)


def test_endless_output_is_cut_off(vault):
    assert expanded("!`yes`", "", vault)[0] == "y\n" * 30_000 + "\n[cut off]"


def test_a_line_that_hangs_is_ended_with_its_children(vault, monkeypatch):
    monkeypatch.setattr(expansion, "SHELL_SECONDS", 2)
    with pytest.raises(EchoInkError, match="did not finish"):
        expanded("!`sleep 600 & echo $! > pid; wait`", "", vault)
    wait_until_gone(int((vault / "pid").read_text()))
