import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoink_tui.backends.framing import Lines, message_in
from echoink_tui.backends.session import AgentError

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["id", "method", "result", "error", "params"]), inner)
    ),
    max_leaves=8,
)


@given(st.lists(st.lists(st.sampled_from([b"\n", b"a", b"\xe4", b"\r", b"{"])).map(b"".join)))
def test_any_chunking_gives_the_same_lines(chunks):
    lines = Lines()
    assert [line for c in chunks for line in lines.feed(c)] == b"".join(chunks).split(b"\n")[:-1]


@given(st.binary() | values.map(lambda value: json.dumps(value).encode()))
def test_a_line_is_noise_or_a_message_that_can_be_routed(line):
    if message := message_in(line):
        hash(message.get("id"))
        assert isinstance(message.get("method"), str) or "id" in message


@pytest.mark.parametrize("line", [b'\xef\xbb\xbf{"method": "a"}', b'{"method": "a"}\r'])
def test_a_bom_or_a_carriage_return_is_no_noise(line):
    assert message_in(line) == {"method": "a"}


def test_endless_nesting_is_noise():
    assert message_in(b"[" * 200_000) is None


def test_the_limit_holds_before_the_line_ends():
    lines = Lines(limit=5)
    assert lines.feed(b"12345\n123") == [b"12345"]
    with pytest.raises(AgentError):
        lines.feed(b"456")
