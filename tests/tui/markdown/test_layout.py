import pytest

from echoink_tui.tui.markdown.lines import Link
from echoink_tui.tui.markdown.text import MarkdownText


def rows(text, width=40):
    return [line.text.rstrip() for line in MarkdownText(text).lines(width)][1:]


def spans(text):
    return [span for line in MarkdownText(text).lines(200) for span in line.spans]


def links(text):
    return [(span.text, span.link) for span in spans(text) if span.link]


def test_a_table_aligns_by_cells():
    assert rows("| Note | 数量 |\n|---|--:|\n| 京都 | 7 |\n| b | 12 |") == [
        "╭──────┬──────╮",
        "│ Note │ 数量 │",
        "├──────┼──────┤",
        "│ 京都 │    7 │",
        "│ b    │   12 │",
        "╰──────┴──────╯",
    ]


def test_a_wide_cell_wraps_inside_its_column():
    assert rows("| a | b |\n|-|-|\n| x | one two three four |", 20)[3:5] == [
        "│ x  │ one two     │",
        "│    │ three four  │",
    ]


def test_too_many_columns_become_records():
    table = "| first | second | third |\n|-|-|-|\n| 1 | 2 | 3 |"
    assert rows(table, 16) == ["─" * 16, "first: 1", "second: 2", "third: 3"]


def test_code_is_highlighted_and_keeps_its_spaces():
    code = "```python\ndef f():\n\treturn  '**a**'\n```"
    assert rows(code) == [" python", " def f():", "     return  '**a**'"]
    roles = {span.text.strip(): span.roles for span in spans(code)}
    assert (roles["def"], roles["'**a**'"]) == ("keyword", "success")


def test_code_in_an_unknown_language_is_plain():
    assert rows("```nosuch\n[[a]] # b\n```") == [" nosuch", " [[a]] # b"]
    assert links("```nosuch\n[[a]]\n```") == []


def test_blank_lines_and_shorter_fences_do_not_end_a_fence():
    assert rows("````\na\n\n```\n# b\n````\nc") == [" a", "", " ```", " # b", "", "c"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[my note]]", [("my note", Link("my note", "wiki"))]),
        ("[[京都#寺|temples]]", [("temples", Link("京都#寺", "wiki"))]),
        ("| a |\n|-|\n| [[b\\|c]] |", [("c", Link("b", "wiki"))]),
        ("[x](a%20b.md)", [("x", Link("a b.md", "path"))]),
        (
            "see https://example.org/a.",
            [("https://example.org/a", Link("https://example.org/a", "url"))],
        ),
        ("in `a/b c.md:3`", [("a/b c.md:3", Link("a/b c.md:3", "path"))]),
        ("#trip/kyoto but #12", [("#trip/kyoto", Link("trip/kyoto", "tag"))]),
        ("`[[code]]`", []),
        ("[r]\n\nlater\n\n[r]: b.md\n", [("r", Link("b.md", "path"))]),
    ],
)
def test_links(text, expected):
    assert links(text) == expected


def test_chinese_wraps_by_cells_and_keeps_punctuation_off_the_start():
    assert rows("今天天气好，我们去（京都）看寺。", 10) == [
        "今天天气",
        "好，我们去",
        "（京都）看",
        "寺。",
    ]


def test_chinese_bold_works_beside_punctuation():
    shown = spans("这是**“重点”**内容，**注意：**后面")
    assert "".join(span.text for span in shown) == "这是“重点”内容，注意：后面"
    assert [span.text for span in shown if "strong" in span.roles] == ["“重点”", "注意："]


def test_prices_are_not_mathematics():
    assert [(s.text, s.roles) for s in spans("from $5 to $10")] == [("from $5 to $10", "")]


def test_lists_number_nest_and_hang():
    assert rows("1. one two three\n   - in\n1. b\n\n- [x] done", 12) == [
        "1. one two",
        "   three",
        "   ◦ in",
        "2. b",
        "",
        "☑ done",
    ]


def test_a_callout_has_its_title_and_bar():
    assert rows("> [!warning] Mind\n> the gap") == ["▎ ! Mind", "▎ the gap"]


def test_markup_and_html_stay_text():
    assert rows("a [/x] [bold]b[/] <b>c</b> [b") == ["a [/x] [bold]b[/] <b>c</b> [b"]


def test_escapes_are_dropped_also_when_written_as_entities():
    assert rows("a\x1b[2Jb &#27;[2Jc \x1b]0;title\x07d") == ["ab [2Jc d"]


def test_crlf_gives_the_same_lines():
    text = "# T\n\n- a\n- b\n\n```py\nx = 1\n```\n\n| a |\n|---|\n| 1 |\n"
    assert rows(text.replace("\n", "\r\n")) == rows(text)
