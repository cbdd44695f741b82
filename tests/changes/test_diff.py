import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoink_tui.changes.diff import diff_lines, diff_words
from echoink_tui.changes.merge import merge
from echoink_tui.changes.text import as_bytes, as_text

LINES = st.lists(st.sampled_from("abcdefghij"), max_size=30)
FILES = st.lists(st.sampled_from([b"a", b"b", b"\n", b"\r\n", b"\r", b"\xff", b"\xef\xbb\xbf"]))


def patched(old, new, edits):
    for a, b, c, d in reversed(edits):
        old = old[:a] + new[c:d] + old[b:]
    return old


@given(LINES, LINES)
def test_line_edits_turn_old_into_new(old, new):
    assert patched(old, new, diff_lines(old, new)) == new


@given(st.text("ab 春天，\n"), st.text("ab 春天，\n"))
def test_word_edits_turn_old_into_new(old, new):
    assert patched(old, new, diff_words(old, new)) == new


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("Go in April.", "Go in late March.", [("April", "late March")]),
        ("one two three four", "one 2 3 four", [("two three", "2 3")]),
        ("四月去京都看樱花", "三月去京都看梅花", [("四", "三"), ("樱", "梅")]),
    ],
)
def test_changed_words(old, new, changed):
    assert [(old[a:b], new[c:d]) for a, b, c, d in diff_words(old, new)] == changed


@given(FILES.map(b"".join))
def test_untouched_text_gives_the_same_bytes(data):
    assert as_bytes(as_text(data), like=data) == data


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        (b"a\nb\n", b"A\nb\n", b"a\nB\n", b"A\nB\n"),
        (b"a\nb", b"a", b"a\nb\nc", b"a\nc"),
        (b"a\nb\n", b"A\nb\n", b"a\r\nb\r\nc\r\n", b"A\r\nb\r\nc\r\n"),
        (b"a\r\nb\nc\n", b"A\r\nb\nc\n", b"a\r\nb\nC\n", b"A\r\nb\nC\n"),
        (b"a\nb\nc\n", b"A\nb\nC\n", b"A\nb\nc\n", b"A\nb\nC\n"),
        (b"a\n", b"b\n", b"c\n", None),
        (b"a\n", b"a\nb\n", b"a\nc\n", None),
        (b"a\nb\nc\nd\n", b"a\nd\n", b"a\nb\nmine\nc\nd\n", None),
        (b"\0a\nb\n", b"\0A\nb\n", b"\0a\nB\n", None),
    ],
)
def test_merge(base, ours, theirs, merged):
    assert merge(base, ours, theirs) == merge(base, theirs, ours) == merged


def test_a_preferred_side_wins_only_the_conflicts():
    versions = (b"a\n-\nb\n", b"ours\n-\nb\n", b"theirs\n-\nB\n")
    assert merge(*versions, prefer="ours") == b"ours\n-\nB\n"
    assert merge(*versions, prefer="both") == b"ours\ntheirs\n-\nB\n"
