"""The text of a source: what the agent is given, and what its quotes are checked against."""

import io
import re
import threading
import zipfile
import zlib
from collections.abc import Callable

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.vault.fingerprints import MAX_SOURCE_BYTES

_IMAGES = ("png", "jpg", "jpeg", "webp", "gif")
_HTML_UNSEEN = ("script", "style", "template", "svg")
_HTML_BLOCKS = (
    *("title", "p", "div", "section", "article", "header", "footer", "nav", "aside", "main"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "tr", "pre", "blockquote", "br"),
    "figcaption",
)
_PARAGRAPH_END = "\u2029"
_WORD = "{*}"
_WORD_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_WORD_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PDFIUM = threading.Lock()
"""The library must not be entered from two threads at once."""


class UnreadableSource(EchoInkError):
    """No text can be had from a source."""


def extension(path: str) -> str:
    return path.rpartition(".")[2].lower()


def is_image(path: str) -> bool:
    return extension(path) in _IMAGES


def is_slow(path: str) -> bool:
    """Whether the text is worth keeping once it has been extracted."""
    return extension(path) in ("pdf", "docx")


def extract_text(path: str, data: bytes) -> str:
    readers: dict[str, Callable[[bytes], str]] = {
        "pdf": _pdf_text,
        "docx": _word_text,
        "html": _html_text,
        "htm": _html_text,
    }
    text = readers.get(extension(path), _plain_text)(data) if data.strip() else ""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if not text.strip():
        raise UnreadableSource(
            _("It has no text."), _("If it is a scan, run it through text recognition first.")
        )
    return text


def _plain_text(data: bytes) -> str:
    text = data.decode("utf-8-sig", "replace")
    if 20 * (text.count("\ufffd") + text.count("\0")) > len(text):
        raise UnreadableSource(_("It is not UTF-8 text."), _("Save it again as UTF-8."))
    return text


def _html_text(data: bytes) -> str:
    import lxml.html
    from lxml.etree import ParserError, strip_elements
    from w3lib.encoding import html_to_unicode

    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    try:
        tree = lxml.html.document_fromstring(html_to_unicode(None, data)[1].encode(), parser)
    except ParserError:
        return ""
    strip_elements(tree, *_HTML_UNSEEN, with_tail=False)
    for element in tree.iter("td", "th", *_HTML_BLOCKS):
        gap = " " if element.tag in ("td", "th") else _PARAGRAPH_END
        element.text, element.tail = gap + (element.text or ""), gap + (element.tail or "")
    paragraphs = (" ".join(text.split()) for text in tree.text_content().split(_PARAGRAPH_END))
    return "\n\n".join(filter(None, paragraphs))


def _pdf_text(data: bytes) -> str:
    import pypdfium2

    try:
        with _PDFIUM, pypdfium2.PdfDocument(data) as document:
            pages = [page.get_textpage().get_text_bounded() for page in document]
    except pypdfium2.PdfiumError as error:
        raise UnreadableSource(
            _("It cannot be opened as a PDF: {error}").format(error=error),
            _("If it has a password, save a copy without one."),
        ) from error
    # The library puts one of these where a word was hyphenated at the end of a line.
    return re.sub(r"[\x02\ufffe](?:\r\n)?", "", "\n\n".join(pages))


def _word_text(data: bytes) -> str:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = [archive.getinfo(_WORD_PARTS[0])]
            parts += [part for part in archive.infolist() if part.filename in _WORD_PARTS[1:]]
            if sum(part.file_size for part in parts) > MAX_SOURCE_BYTES:
                raise UnreadableSource(_("Its text is over the limit of 100 MiB."), _("Split it."))
            trees = [etree.fromstring(archive.read(part), parser) for part in parts]
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, etree.XMLSyntaxError) as error:
        raise UnreadableSource(
            _("It cannot be opened as a Word document: {error}.").format(error=error),
            _("Save it again as .docx, without a password."),
        ) from error
    pieces = []
    for tree in trees:
        # A text box is stored twice, the second time for old readers.
        etree.strip_elements(tree, f"{_WORD}Fallback", f"{_WORD}pPr", with_tail=False)
        for element in tree.iter(*(_WORD + name for name in ("p", "t", *_WORD_MARKS))):
            name = etree.QName(element).localname
            pieces.append("\n\n" if name == "p" else _WORD_MARKS.get(name, element.text or ""))
    return "".join(pieces).strip()
