import re
from urllib.parse import unquote

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from lxml.html import builder
from markdown_it import MarkdownIt

from echoink_tui.capture.markdown import MarkdownWriter
from echoink_tui.vault.note import parse_note
from tests.capture import pages
from tests.capture.pages import PROSE, article, page
from tests.capture.site import picture
from tests.support.cli import echoink, echoink_json


def read(vault, job):
    """The properties, and the body with each local image replaced by its bytes' name."""
    assert job.state == "added", job.detail
    _empty, properties, body = (vault / job.path).read_text().split("---\n", 2)
    colours = {picture(colour): colour for colour in ("red", "blue")}

    def colour(link):
        return colours[((vault / job.path).parent / unquote(link[0])).read_bytes()]

    return yaml.safe_load(properties), re.sub(r"(?<=\]\()\S+\.assets/\S+(?=\))", colour, body)


def test_a_blog_post_keeps_its_text_and_lazy_images_and_loses_its_furniture(vault, site, capture):
    site.serve("/img/jar.png", picture("red"), "image/png")
    site.serve("/img/loaf.png", picture("blue"), "application/octet-stream")
    job = capture(site.serve("/starter", pages.BLOG))
    properties, body = read(vault, job)
    assert re.fullmatch(r"raw/articles/web/[\d-]{10} Keeping a starter\.md", job.path)
    assert [properties[key] for key in ("title", "author", "date", "source")] == [
        *("Keeping a starter", "Crumb", "2026-03-04", site.url("/starter"))
    ]
    assert body.strip().split("\n\n") == [
        *("# Keeping a starter", PROSE, "## Feeding"),
        f"Use **equal** **weights**, as [the ratios]({site.url('/ratios')}) say.",
        *("![The jar](red)", "Day five", "![Loaf](blue)"),
        "1. Discard half.\n   - Keep it for pancakes.\n2. Add flour.",
        "> Time is an ingredient.",
    ]
    assert "/pixel.gif" not in site.requests
    assert echoink_json("status", "--vault", vault)["raw_pending"] == [job.path]
    findings = echoink_json("check", "--vault", vault)["findings"]
    assert [finding["kind"] for finding in findings] == ["raw_pending"]


def test_a_docs_page_keeps_code_and_tables(vault, site, capture):
    _properties, body = read(vault, capture(site.serve("/timers", pages.DOCS)))
    assert body == (
        f"\n# Timers\n\n{PROSE}\n\n## Navigation\n\nCall `wait(*args)`:\n\n"
        "```python\ndef wait(hours):\n    # [[rest]]\n\n    return hours < 4\n```\n\n"
        "```sh\nmake\n  bake\n```\n\n"
        "| Option | Meaning |\n| --- | --- |\n| `a\\|b` | Either<br>one |\n|  | Or none |\n"
    )


def test_a_wechat_article_is_read_from_its_hidden_body(vault, site, capture):
    site.serve("/mmbiz_png/abc/640", picture("red"), "image/png")
    job = capture(site.serve("/s/abc", pages.WECHAT))
    properties, body = read(vault, job)
    assert job.path.startswith("raw/articles/wechat/")
    assert (properties["author"], properties["date"]) == ("面包小报", "2026-03-05")
    assert body == (
        "\n# 老面的养法\n\n## 第一步\n\n面粉和水**各一半**。\n\n![](red)\n\n"
        "```python\nfor day in days:\n  feed()\n```\n"
    )


def test_a_page_that_marks_nothing_still_loses_its_links(vault, site, capture):
    _properties, body = read(vault, capture(site.serve("/rye", pages.DIV_SOUP)))
    assert (
        body
        == f"\n# Flours\n\n## Rye\n\n{PROSE}\n\nRye is quicker. {PROSE}\n\nSpelt too. {PROSE}\n"
    )


@pytest.mark.parametrize("declared", ["header", "meta", "nowhere"])
@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        (
            "gb2312",
            "gbk",
            "老面是面粉和水在温暖的地方放上几天的结果，每天都要按时喂养，这个镕字很少见。",
        ),
        (
            "Shift_JIS",
            "cp932",
            "天然酵母は小麦粉と水を暖かい場所に置いて育てます。毎日同じ時間に①を繰り返します。",
        ),
    ],
)
def test_old_encodings_come_out_right(vault, site, capture, declared, label, codec, text):
    head = f'<meta charset="{label}">' * (declared == "meta")
    kind = "text/html" + f"; charset={label}" * (declared == "header")
    html = page(f"<article><p>{text}</p></article>", text[:4], head)
    _properties, body = read(vault, capture(site.serve("/old", html.encode(codec), kind)))
    assert body == f"\n# {text[:4]}\n\n{text}\n"


@pytest.mark.parametrize(
    "title", ['../../x: "y" #z [[w]] | 100%20', "no", "题" * 300, "a&#10;tags: [private]", "x.base"]
)
def test_any_title_makes_a_safe_name_and_safe_yaml(vault, site, capture, title):
    site.serve("/a.png", picture("red"), "image/png")
    head = f"<meta property='og:title' content='{title}'>"
    job = capture(site.serve("/t", page(f"<p>{PROSE}<img src='/a.png'></p>", head=head)))
    properties, body = read(vault, job)
    assert properties["title"] == title.replace("&#10;", " ")
    assert re.fullmatch(r"raw/articles/web/[^/:\"#|\[\]]+(?<!\.base)\.md", job.path)
    assert "![](red)" in body


def test_a_page_cannot_write_tags_wikilinks_html_or_escapes(vault, site, capture):
    words = "#private [[Diary]] %%x%% &lt;script&gt; \x1b[2J <a href='javascript:x()'>go</a>"
    job = capture(site.serve("/p", article(f"<p>{words}</p>")))
    text = (vault / job.path).read_text()
    note = parse_note(text)
    assert (list(note.tags), list(note.links)) == ([], [])
    assert text.endswith(r"\#private \[\[Diary\]\] \%\%x\%\% \<script> go" + "\n")


@given(st.text("ab1 #*_`[]()<>!&;\\-+=.~|$%", min_size=1).filter(str.strip))
@example("#")
@example("##")
def test_any_text_renders_as_itself(text):
    markdown = MarkdownWriter("", lambda image: "").write(builder.P(text))
    _open, inline, _close = MarkdownIt().enable("strikethrough").parse(markdown)
    assert [(t.type, t.content) for t in inline.children] == [("text", " ".join(text.split()))]


def test_tags_that_are_never_closed_lose_no_text(vault, site, capture):
    lines = "".join(f"<div>line{number}" for number in range(900))
    _properties, body = read(vault, capture(site.serve("/p", article(lines))))
    assert body.split()[-900:] == [f"line{number}" for number in range(900)]


def test_a_missing_image_stays_a_link_and_is_reported(vault, site, capture):
    job = capture(site.serve("/p", article("<img src='/gone.png' alt='Gone'>")))
    assert job.detail == "1 image was not saved."
    assert read(vault, job)[1].endswith(f"![Gone]({site.url('/gone.png')})\n")


def test_the_same_address_or_content_is_recognised(vault, site, capture):
    first = capture(site.serve("/p", article("")))
    site.requests.clear()
    again = capture(site.url("/p/?utm_source=feed#top"))
    assert (again.state, again.path, site.requests) == ("known", first.path, [])
    mirror = capture(site.serve("/mirror", article("")))
    assert (mirror.state, mirror.path) == ("known", first.path)


def test_a_changed_page_is_kept_beside_the_old_one(vault, site, capture):
    first = capture(site.serve("/p", article("")))
    before = (vault / first.path).read_bytes()
    second = capture(site.serve("/p", article("<p>More.</p>")), again=True)
    assert second.path == first.path.replace(".md", " (2).md")
    assert (vault / first.path).read_bytes() == before


def test_the_plugins_folders_and_notes_are_used(vault, site, capture):
    folder = vault / "raw/articles/网页收藏"
    folder.mkdir(parents=True)
    (folder / "old.md").write_text(
        f"\ufeff---\r\nsource: web\r\nurl: {site.url('/old')}\r\n---\r\n"
    )
    assert capture(site.url("/old")).path == "raw/articles/网页收藏/old.md"
    assert capture(site.serve("/new", article(""))).path.startswith("raw/articles/网页收藏/")


def test_the_command_captures_several_and_fails_for_the_one_that_did(vault, site, tmp_path):
    (tmp_path / "a.txt").write_text("a")
    sources = [site.serve("/p", article("")), site.url("/gone"), tmp_path / "a.txt"]
    done = echoink("capture", "--vault", vault, *sources)
    assert done.returncode == 1
    assert [(vault / path).is_file() for path in done.stdout.splitlines()] == [True, True]
    assert all(words in done.stderr for words in ("[3/3]", "HTTP 404", "/maintain"))
    assert echoink_json("capture", "--vault", vault, sources[2]) == {
        "path": "raw/articles/files/a.txt",
        "source": str(sources[2]),
        "duplicate": True,
    }
