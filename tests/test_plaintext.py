from hypothesis import given
from hypothesis import strategies as st

from echoink_tui.plaintext import PlainStream, plain

PIECES = ["\x1b[2J", "\x1b]0;title\x07", "\x1b]8;;x\x1b\\", "\x9b31m", "\x1bc", "a", "笔记", "\n"]


def streamed(chunks):
    stream = PlainStream()
    return "".join(map(stream.feed, chunks)) + stream.finish()


def test_escapes_go_and_text_stays():
    assert plain("a\x1b[2Jb\x1b]0;T\x07c\r\n\td\u202e\ud83d 👩‍💻 [/x]") == "abc\n\td 👩‍💻 [/x]"


def test_an_escape_that_is_never_closed_does_not_swallow_the_text():
    assert streamed(["a\x1b]0;", "b\n", "c"]) == "a0;b\nc"


@given(st.lists(st.sampled_from(PIECES)), st.integers(1, 5))
def test_where_chunks_are_cut_makes_no_difference(pieces, size):
    text = "".join(pieces)
    chunks = [text[start : start + size] for start in range(0, len(text), size)]
    assert streamed(chunks) == "".join(piece for piece in pieces if piece in PIECES[-3:])


@given(st.lists(st.text("\x1b[]\\\x07\x9b\x9d\x00a;0\n")))
def test_no_control_character_gets_through(chunks):
    assert streamed(chunks).replace("\n", "").isprintable()
