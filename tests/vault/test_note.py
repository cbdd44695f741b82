import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoink_tui.vault.canvas import canvas_as_markdown
from echoink_tui.vault.note import parse_note
from echoink_tui.vault.passages import passages
from echoink_tui.vault.resolve import Resolver

PIECES = [
    *"[]()|#^!`$%\\<>-: \n\t中é😀\0",
    *[
        "[[",
        "]]",
        "\r\n",
        "---\n",
        "%%",
        "```",
        "a",
        "Note",
        "](a.md)",
        "# ",
        "tags: ",
        '"',
        "\n\n",
    ],
]
markdown = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("[[A]] ![[b.png|200]] [[ C#H#Sub |x]] [[#Here]]", ["A", "b.png", "C#H#Sub", "#Here"]),
        ("| [[A\\|text]] | x |\n|--|--|\n", ["A"]),
        ('[t](My%20Note.md#A%20b "title") [u](<x y>) ', ["My Note.md#A b", "x y"]),
        ("[v](a_(b).md)", ["a_(b).md"]),
        ("[t](https://a.b) [m](mailto:a@b) [o](obsidian://x) [e]() [[]]", []),
        ("`[[A]]` $[[B]]$ \\[[C]] <!-- [[D]] -->\n\n```\n[[E]]\n```\n\n    [[F]]\n", []),
        ("<div>\n[[A]]\n</div>\n\n%%\n[[B]]\n%%\n%% [[C]] %%", ["C"]),
        ("从$5到[[价格]]再到$6，a<中文[[B]]", ["价格", "B"]),
        ("[[|x]] [[A#The `code` part]] [[[B]]]", ["|x", "A#The `code` part", "B"]),
        ("---\nup: \"[[A]]\"\nb: [[B]]\nc: see [[C]]\n---\n", ["A"]),
        ("---\nd: ['[[D''s]]', '[e](E.md)']\n---\n", ["D's", "E.md"]),
        ("---\nbad: a: [[A]]\n---\n[[B]]", ["A", "B"]),
    ],
)  # fmt: skip
def test_where_links_count(text, targets):
    assert [link.target for link in parse_note(text).links] == targets


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#a #b/c #y1984 #1984 x#no #中文，后 #😀", "a b/c y1984 中文 😀"),
        ("**#bold** `#code` [[N #h]]", "bold"),
        ("---\ntags: [a, '#b']\nother: '#c'\n---\n#a", "a b"),
        ("---\ntags: a, b\n---\n", ""),
        ("---\ntags: [a]\ncreated: {{date}}\n---\n", "a"),
        ("# Heading\n%%\n#hidden\n%%\n%% #seen %%", "seen"),
    ],
)  # fmt: skip
def test_tags(text, tags):
    assert parse_note(text).tags == tuple(tags.split())


@pytest.mark.parametrize(
    "block",
    [
        "tags: a, private",
        "title: a: b\ntags:\n  - x\n\n  - private",
        "tags: #private",
        "Tag: private",
    ],
)
def test_a_badly_written_tag_still_counts_for_privacy(block):
    assert "private" in parse_note(f"---\n{block}\n---\n").possible_tags


def test_properties_stay_text_and_errors_have_a_line():
    note = parse_note("---\nat: 21:30\nok: no\nn: 010\naliases: One\nm: {a: [b]}\n---\n")
    values = {"at": "21:30", "ok": "no", "n": "010", "aliases": "One", "m": {"a": ["b"]}}
    assert (note.properties, note.aliases) == (values, ["One"])
    assert parse_note("---\na: 1\nb: c: d\n---\n").frontmatter.error_line == 3
    assert parse_note(f"---\na: {'[' * 100_000}\n---\n").frontmatter.error


def test_a_bom_and_crlf_change_nothing():
    text = "---\ntags: [a]\n---\n# Title #\n\nSee [[B|b]] #c ^id\n\nSub\n---\n"

    def facts(note):
        places = [(link.target, link.line) for link in note.links]
        headings = [(h.text, h.level, h.line) for h in note.headings]
        return note.properties, note.tags, places, headings, note.blocks, note.summary()

    assert facts(parse_note("\ufeff" + text.replace("\n", "\r\n"))) == facts(parse_note(text))
    assert facts(parse_note(text.replace("\n", "\r"))) == facts(parse_note(text))
    assert facts(parse_note(text))[3] == [("Title", 1, 4), ("Sub", 2, 8)]


def test_excerpts():
    note = parse_note("# A\none\ntwo ^p\n## B: c?\n- x\n- y ^i\n\n> q\n> r\n\n^q\n# D\n")
    assert note.excerpt("^p") == "one\ntwo ^p"
    assert note.excerpt("^i") == "- y ^i"
    assert note.excerpt("^q") == "> q\n> r"
    assert note.lines_of("a#b c") == range(4, 12)
    assert note.excerpt("D#A") is None


@given(markdown)
def test_any_text_parses_and_spans_point_at_the_source(text):
    note = parse_note(text)
    for link in note.links:
        written = text[slice(*link.span)]
        assert written.startswith("![" if link.embed else "[") and written.endswith(("]]", ")"))
        assert link.span[0] < link.path_span[0] <= link.path_span[1] < link.span[1]
        assert text.count("\n", 0, link.span[0]) + 1 == link.line
    assert "".join(passage.text for passage in passages(note)) == note.body


def test_long_sections_are_cut_with_true_line_numbers():
    text = "# A\n" + "".join(f"line {number} of many\n" for number in range(2, 900))
    pieces = list(passages(parse_note(text)))
    assert len(pieces) > 3
    assert all(piece.text.startswith(f"line {piece.line} ") for piece in pieces[1:])


@pytest.mark.parametrize(
    ("target", "source", "found"),
    [
        ("note", "a/x.md", "Note.md"),
        ("Twin", "b/c/x.md", "b/c/Twin.md"),
        ("twin.md#H", "x.md", "a/Twin.md"),
        ("c/Twin", "a/x.md", "b/c/Twin.md"),
        ("../Twin", "a/d/x.md", "a/Twin.md"),
        ("./Twin", "x.md", None),
        ("win", "x.md", None),
        ("pic", "x.md", None),
        ("PIC.png", "x.md", "a/pic.png"),
        ("Caf\u00e9\u00a0bar", "x.md", "Cafe\u0301 bar.md"),
        ("#H", "x.md", "x.md"),
    ],
)
def test_resolution(target, source, found):
    files = ["Note.md", "a/Note.md", "a/Twin.md", "b/c/Twin.md", "a/pic.png", "Cafe\u0301 bar.md"]
    assert Resolver(files).resolve(target, source) == found


def test_a_canvas_reads_as_its_cards():
    nodes = '{"type":"file","file":"a/B.md","y":9},{"type":"text","text":"see [[C]] #t","y":1}'
    note = parse_note(canvas_as_markdown(f'{{"nodes":[{nodes}]}}'))
    assert ([link.target for link in note.links], note.tags) == (["C", "a/B.md"], ("t",))
    with pytest.raises(ValueError, match="not a canvas"):
        canvas_as_markdown("[1]")
