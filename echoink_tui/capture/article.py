"""Finds the article in a web page, and who wrote it when."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from urllib.parse import urlsplit

import lxml.html
import trafilatura
from lxml.etree import ParserError, strip_elements
from lxml.html import HtmlElement
from w3lib.encoding import html_to_unicode

from echoink_tui.capture.fetch import Download
from echoink_tui.capture.sources import WECHAT_HOST, CaptureError, joined
from echoink_tui.capture.walls import check_for_wall
from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line

_NEVER_CONTENT = (
    *("script", "style", "template", "svg", "iframe", "object", "embed", "canvas", "audio"),
    *("video", "nav", "button", "input", "select", "textarea", "dialog", "head"),
)
_BODY_CLASSES = (
    *("markdown-body", "entry-content", "post-content", "article-content", "article-body"),
    *("post-body", "mw-parser-output", "theme-doc-markdown", "vp-doc", "gh-content"),
)
_BODIES = (
    "//*[@itemprop='articleBody']",
    "//*[@class][{}]".format(
        " or ".join(f"contains(concat(' ', @class, ' '), ' {name} ')" for name in _BODY_CLASSES)
    ),
    "//article",
    "//main|//*[@role='main']",
)
_MARKED_HEADLINE = "//meta[@property='og:title']|//article//h1|//script[contains(@type,'ld+json')]"
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "complementary", "dialog"}
_FURNITURE_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|post|article|entry|main|top|js|mw|md)[-_]+)?"
    r"(?:nav|navbar|navigation|menu|sidebar|breadcrumbs?|footer|comments|share|sharing|social"
    r"|related|newsletter|subscribe|cookies?|ads?|advert\w*|promo|toc|pagination|pager|sr-only"
    r"|visually-hidden|headerlink|hash-link|header-anchor|editsection|linenos|lineno|gutter"
    r"|code-snippet__line-index|katex-html|skip-link)"
    r"(?:[-_]+(?:bar|box|area|links?|buttons|posts|banner|list|section|container|wrapper|nav))?"
    r"(?:\s|$)",
    re.IGNORECASE,
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_WECHAT_TIME = re.compile(r"""\b(?:ct|create_time)\s*[=:]\s*["']?(\d{10})\b""")
_DEEPEST = 100
_CHINA = timezone(timedelta(hours=8))


@dataclass(frozen=True)
class Article:
    title: str
    author: str
    date: str
    wechat: bool
    base_url: str
    body: HtmlElement


def read_article(page: Download) -> Article:
    _encoding, html = html_to_unicode(page.content_type, page.data, url=page.url)
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    try:
        tree = lxml.html.document_fromstring(html.encode(), parser)
    except ParserError as error:
        raise _no_article(page) from error
    # Tags that are never closed nest without end.
    for wrapper in reversed(tree.xpath("/*" * _DEEPEST + "//*[*]")):
        wrapper.text = f" {wrapper.text or ''}"
        wrapper.drop_tag()
    host = urlsplit(page.url).hostname or ""
    wechat_body = tree.get_element_by_id("js_content", None)
    title, author, date = _credits(tree, page.url, html if wechat_body is not None else "")
    base_url = joined(page.url, tree.xpath("string(//base/@href)")) or page.url
    asks_for_password = bool(tree.xpath("//input[translate(@type,'PASWORD','pasword')='password']"))
    strip_elements(tree, *_NEVER_CONTENT, with_tail=False)
    _unwrap_noscript(tree)
    body = _find_body(tree) if wechat_body is None else wechat_body
    _drop_furniture(body)
    text = " ".join(" ".join(body.itertext()).split())
    if wechat_body is None:
        check_for_wall(page.url, title, text, html, asks_for_password)
    if not text and body.find(".//img") is None:
        raise _no_article(page)
    title = title or host
    for heading in body.xpath("(.//h1|.//h2)[1]"):
        if one_line(heading.text_content()) == title:
            heading.drop_tree()
    wechat = wechat_body is not None or host == WECHAT_HOST
    return Article(title, author, date, wechat, base_url, body)


def _no_article(page: Download) -> CaptureError:
    return CaptureError(
        _("{url} holds no article; it may need JavaScript.").format(url=page.url),
        _("Save it from your browser, and capture that file."),
    )


def _credits(tree: HtmlElement, url: str, wechat_html: str) -> tuple[str, str, str]:
    found = trafilatura.extract_metadata(tree, url, extensive=False)
    # The library takes a name of one word, as every Chinese name is, for a mistake.
    author = tree.xpath("string(//meta[@name='author']/@content)") or found.author or ""
    title, date = found.title or "", found.date or ""
    declared = tree.xpath("normalize-space(/html/head/title)")
    # Where nothing marks a headline, the library takes any heading, even the site's name.
    if not (declared.startswith(title) or tree.xpath(_MARKED_HEADLINE)):
        title = declared or title
    if wechat_html:
        title = tree.xpath("normalize-space(//*[@id='activity-name'])") or title
        author = author or tree.xpath("string(//*[@id='js_name'])")
        shown = tree.xpath("string(//*[@id='publish_time'])")
        if stamp := _WECHAT_TIME.search(wechat_html):
            date = datetime.fromtimestamp(int(stamp[1]), _CHINA).date().isoformat()
        elif day := re.search(r"(\d{4})\D(\d\d?)\D(\d\d?)", shown):
            date = "{}-{:0>2}-{:0>2}".format(*day.groups())
    return one_line(title).rstrip("¶ "), one_line(author), date


def _unwrap_noscript(tree: HtmlElement) -> None:
    """Keeps only the pictures that stand in for lazy ones."""
    for noscript in [*tree.iter("noscript")]:
        if noscript.find(".//img") is None:
            noscript.drop_tree()
        elif (lazy := noscript.getprevious()) is not None and lazy.tag == "img":
            lazy.drop_tree()


def _find_body(tree: HtmlElement) -> HtmlElement:
    """The element that the page marks as its article, if much of the prose is in it."""
    whole = _prose(tree)
    for path in _BODIES:
        marked = sorted(((_prose(each), each) for each in tree.xpath(path)), key=lambda m: -m[0])
        if marked and 3 * marked[0][0] >= whole > 0:
            return marked[0][1]
    return _holder_of(tree, trafilatura.extract(tree, fast=True, include_comments=False) or "")


def _prose(element: HtmlElement) -> int:
    linked = sum(len(link.text_content().strip()) for link in element.iter("a"))
    return int(element.xpath("string-length(normalize-space())")) - linked


def _holder_of(tree: HtmlElement, extracted: str) -> HtmlElement:
    """The smallest element around what the library took for the article. Its own output is
    not used, because it loses pictures, the languages of code and the nesting of lists."""
    kept = set(extracted.split())
    weights: Counter[HtmlElement] = Counter()
    for piece in tree.xpath("//text()[normalize-space()]"):
        if kept.issuperset(piece.split()):
            holder = piece.getparent().getparent() if piece.is_tail else piece.getparent()
            for element in (holder, *holder.iterancestors()):
                weights[element] += len(piece.strip())
    body = tree
    while weights[tree]:
        inner = [child for child in body if weights[child] >= 0.9 * weights[tree]]
        if not inner or inner[0].tag in ("p", "pre", "ul", "ol", "dl", "blockquote", "tbody"):
            break
        if inner[0].tag == "table" and inner[0].find(".//th") is not None:
            break
        body = inner[0]
    return body


def _drop_furniture(body: HtmlElement) -> None:
    half = _prose(body) / 2
    for element in [*body.iterdescendants()]:
        if _is_furniture(element, body) and _prose(element) <= half:
            element.drop_tree()


def _is_furniture(element: HtmlElement, body: HtmlElement) -> bool:
    if element.tag == "a" and element.get("href", "").startswith("#"):
        return element.text_content().strip() in ("#", "¶", "§", "🔗", "↩", "\u200b")
    if element.tag in ("header", "footer", "aside", "form"):
        holds_notes = re.search("note|admonition|callout", element.get("class", ""))
        return element.find(".//h1") is None and not holds_notes and not _is_inset(element, body)
    if not element.attrib or element.tag in ("h1", "h2", "h3", "h4", "img"):
        return False
    if element.get("role") == "tabpanel":
        return False
    if element.get("hidden") is not None or _HIDDEN_STYLE.search(element.get("style", "")):
        return True
    # Docs name a section after its heading, which may well be "Navigation" or "Cookies".
    is_section = element.tag == "section" or "section" in element.classes
    name = "" if is_section and element.get("id") != "comments" else element.get("id", "")
    names = f"{element.get('class', '')} {name}"
    return element.get("role") in _FURNITURE_ROLES or bool(_FURNITURE_NAME.search(names))


def _is_inset(element: HtmlElement, body: HtmlElement) -> bool:
    """The source line of a quotation, or a section's own heading."""
    if element.tag == "header":
        return body.tag not in ("html", "body") and bool(element.xpath(".//h2|.//h3|.//img"))
    return element.getparent().tag in ("blockquote", "figure")
