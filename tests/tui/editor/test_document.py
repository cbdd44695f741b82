from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from echoink_tui.tui.editor.document import NoteDocument, NoteLayout, selection_in
from echoink_tui.tui.editor.highlight import highlights
from echoink_tui.tui.editor.wrapping import shown

PIECES = [*"ab  \n\t京。é\u0301\x0c\x1b\u2028\udcff😀`", "\n```\n", "---\n", "\n\n"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def rows(text, width):
    note = NoteDocument(text)
    note.wrap(width)
    return NoteLayout(note).get_sections(0)


def test_lines_break_between_words_and_not_before_chinese_punctuation():
    assert rows("one two three", 9) == ["one two ", "three"]
    assert rows("go 京都很好。再见", 11) == ["go 京都很", "好。再见"]


@given(TEXT, st.lists(st.tuples(st.integers(0, 60), st.integers(0, 9), TEXT)), st.integers(4, 12))
def test_edits_keep_the_text_and_the_rows_true(text, edits, width):
    note = NoteDocument(text)
    note.wrap(width)
    for at, length, new in edits:
        start, end = min(at, len(text)), min(at + length, len(text))
        note.blocks.at(0)
        note.replace_range(*selection_in(text, start, end), new)
        text = text[:start] + new + text[end:]
    fresh, layout = NoteDocument(text), NoteLayout(note)
    fresh.wrap(width)
    assert (note.text, note.tops) == (text, fresh.tops)
    for row, line in enumerate(note.lines):
        sections = layout.get_sections(row)
        assert ("".join(sections), len(sections)) == (line, note.tops[row + 1] - note.tops[row])
        assert all(
            cell_len(shown(part)) <= width and shown(part).isprintable() for part in sections
        )
        assert note.blocks.at(row) == fresh.blocks.at(row)
        assert layout.offset_to_location(layout.location_to_offset((row, len(line)))) == (
            *(row, len(line)),
        )


def test_markdown_is_highlighted_outside_code_only():
    line = "- [ ] **a** `#b` [[c|d]] #e 1#f #12"
    assert [(line[start:end], style) for start, end, style in highlights(line, "prose")] == [
        *(("- [ ] ", "mark"), ("**a**", "strong"), ("`#b`", "code")),
        *(("[[c|d]]", "link"), ("#e", "tag")),
    ]
    blocks = NoteDocument("--- \na: b\n--- \n````\n```\n````\n# c").blocks
    assert [blocks.at(row) for row in range(7)] == ["properties"] * 3 + ["code"] * 3 + ["prose"]
