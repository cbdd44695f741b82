import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from echoink_tui.knowledge.extraction import UnreadableSource, extract_text
from echoink_tui.knowledge.library import Document, Edition
from echoink_tui.knowledge.matching import SourceText
from echoink_tui.knowledge.parts import cut
from echoink_tui.knowledge.quotes import read_page
from tests.knowledge.support import TEA, docx, pdf


@pytest.mark.parametrize(
    ("source", "quote", "found"),
    [
        ("one two\n  three", "one  two three", "one two\n  three"),
        ("a **bold** and _slanted_ `word`", "a bold and *slanted* word", None),
        ("He said “it’s fine” twice", 'said "it\'s fine" twice', "said “it’s fine” twice"),
        (unicodedata.normalize("NFD", "un café noir"), "un café noir", None),
        ("the ﬁnal ｆｏｒｍ", "the final form", None),
        ("白瓷不吸味，\n所以好用", "白瓷不吸味,所以好用", None),
        ("see [the manual](https://a.example/x_(y)) now", "see the manual now", None),
        ("see [[Page|the manual]] now", "see the manual now", None),
        ("> first line\n> second line", "first line second line", "first line\n> second line"),
        (
            "- [ ] one thing\n- [x] another",
            "- [ ] one thing\n- [x] another",
            "] one thing\n- [x] another",
        ),
        ("before the middle part after", "…the middle part...", "the middle part"),
        (r"costs \*about\* 5\_000", "costs about 5_000", None),
        ("x" * 5000 + " the end is here", "the end is here", "the end is here"),
        ("unsafe to eat, then safe to eat", "safe to eat", "safe to eat"),
    ],
)
def test_a_quote_is_found_whatever_its_spacing_and_markup(source, quote, found):
    start, end = SourceText(source).find(quote)
    assert source[start:end].strip("`") == (found or source).strip("`")


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("it is unsafe to eat", "safe to eat"),
        ("it is not safe to eat", "it is … safe to eat"),
        ("take 2.5 mg a day", "5 mg a day"),
        ("take 15 mg a day", "5 mg a day"),
        ("the dose is 15", "the dose is 1"),
        ("you can't go", "you can"),
        ("2*3 is six", "23 is six"),
        ("Tea is good", "tea is good"),
        ("tea is good", "tea is good."),
        ("un café", "un cafe"),
        ("tea is good", "tea <really> is good"),
        ("anything", "**"),
    ],
)
def test_other_words_are_not_found(source, quote):
    assert SourceText(source).find(quote) is None


@pytest.mark.parametrize(
    ("source", "quote", "has_substance"),
    [
        (TEA, "Green tea turns bitter in water", True),
        (TEA, "Green tea turns", False),
        (TEA, "Water for tea, and how hot it should be", False),
        ("子曰：学而时习之，不亦说乎？有朋自远方来", "学而时习之，不亦说乎", True),
        ("子曰：学而时习之，不亦说乎？有朋自远方来", "不亦说乎", False),
        ("# Idea\n\nTry cold sencha\n", "Try cold sencha", True),
    ],
)
def test_evidence_needs_substance(source, quote, has_substance):
    text = SourceText(source)
    assert text.has_substance(text.find(quote)) is has_substance


WORDS = st.lists(st.text("abcé茶水1", min_size=1, max_size=6), min_size=1, max_size=600)


@given(WORDS, st.data())
def test_any_run_of_words_is_found_where_it_stands(words, data):
    first = data.draw(st.integers(0, len(words) - 1))
    chosen = words[first : data.draw(st.integers(first + 1, len(words)))]
    source = " \n ".join(words)
    start, end = SourceText(source).find(" ".join(chosen))
    assert "".join(source[start:end].split()) == "".join(chosen)


PIECES = [*'>\n\n -—"“”#*`[]()|:', "[[raw/a]]", "> ", "word ", "```", "%%", "[^1]", "来源："]


@given(st.lists(st.sampled_from(PIECES), max_size=80).map("".join))
def test_any_page_can_be_read_and_its_lines_are_real(text):
    page = read_page(text)
    for item in (*page.quotes, *page.paragraphs):
        assert 1 <= item.line <= item.last_line <= text.count("\n") + 1


@given(st.text("ab 。\n", min_size=1, max_size=900), st.integers(20, 200), st.integers(0, 300))
def test_parts_hold_every_character_once(text, size, done):
    assume(done < len(text))
    parts = cut(Document(Edition("raw/a.md", "", 0, 0), SourceText(text)), size, done)
    assert "".join(words for _part, words in parts) == text[done:]
    assert all(0 < len(words) <= size for _part, words in parts)
    assert [part.is_last for part, _words in parts] == [False] * (len(parts) - 1) + [True]


@pytest.mark.parametrize(
    ("path", "data", "text"),
    [
        ("a.txt", b"\xef\xbb\xbfone\r\ntwo", "one\ntwo"),
        (
            "a.PDF",
            pdf(["First line", "goes on."], ["Page two."]),
            "First line\ngoes on.\n\nPage two.",
        ),
        (
            "a.html",
            '<meta charset="gbk"><script>x</script><p>茶<b>水</b> &amp;\n more</p><p>b'.encode(
                "gbk"
            ),
            "茶水 & more\n\nb",
        ),
        (
            "a.docx",
            docx(
                "<w:p><w:r><w:t>Split</w:t></w:r><w:del><w:r><w:delText>no</w:delText></w:r></w:del>"
                "<w:r><w:t>ted</w:t><w:tab/><w:t>run</w:t></w:r></w:p><w:p><w:r><w:t>茶</w:t></w:r></w:p>"
            ),
            "Splitted\trun\n\n茶",
        ),
    ],
    ids=["text", "pdf", "html", "word"],
)
def test_text_is_extracted(path, data, text):
    assert extract_text(path, data) == text


@pytest.mark.parametrize(
    ("path", "data", "cause"),
    [
        ("a.pdf", b"not a pdf", "cannot be opened as a PDF"),
        ("a.pdf", pdf([]), "has no text"),
        ("a.docx", b"not a zip", "cannot be opened as a Word"),
        ("a.txt", "茶水很热".encode("gbk"), "not UTF-8"),
        ("a.txt", "plain words".encode("utf-16"), "not UTF-8"),
        ("a.md", b" \n", "has no text"),
    ],
    ids=range(6),
)
def test_a_source_without_text_says_why(path, data, cause):
    with pytest.raises(UnreadableSource, match=cause):
        extract_text(path, data)
