"""A downloaded page on its way to a note."""

import hashlib
import sys
from datetime import datetime

import yaml
from lxml.html import HtmlElement

from echoink_tui.capture.article import read_article
from echoink_tui.capture.fetch import Download
from echoink_tui.capture.images import Images, image_address
from echoink_tui.capture.markdown import MarkdownWriter, escape, link_target
from echoink_tui.capture.shelf import Shelf
from echoink_tui.plaintext import plain


class Page:
    """Making one and saving it both block."""

    def __init__(self, download: Download) -> None:
        self._url = download.url
        self._article = article = read_article(download)
        self._addresses = {
            image: image_address(image, article.base_url) for image in article.body.iter("img")
        }
        self.image_addresses = list(filter(None, dict.fromkeys(self._addresses.values())))

    def save(self, shelf: Shelf, images: Images, asked_url: str) -> tuple[str, bool]:
        article, now = self._article, datetime.now().astimezone()
        words = "".join(article.body.text_content().split())
        content = "\n".join([article.title, words, *sorted(images.files)])
        content_hash = f"sha256:{hashlib.sha256(content.encode()).hexdigest()}"
        properties = {
            "title": article.title,
            "author": article.author,
            "date": article.date,
            "source": asked_url,
            "url": self._url if self._url != asked_url else "",
            "created": now.isoformat(timespec="seconds"),
            "content_hash": content_hash,
        }
        return shelf.add_page(
            "wechat" if article.wechat else "web",
            f"{now.date()} {article.title}",
            content_hash,
            lambda assets: _frontmatter(properties) + self._markdown(images, assets),
            images.files,
        )

    def _markdown(self, images: Images, assets: str) -> str:
        def target(image: HtmlElement) -> str:
            address = self._addresses[image]
            if name := images.names.get(address):
                return link_target(f"{assets}/{name}".replace("%", "%25"))
            return link_target(address) if address in images.missed else ""

        body = MarkdownWriter(self._article.base_url, target).write(self._article.body)
        return plain(f"# {escape(self._article.title)}\n\n{body}\n")


def _frontmatter(properties: dict[str, str]) -> str:
    known = {key: value for key, value in properties.items() if value}
    block = yaml.safe_dump(known, allow_unicode=True, sort_keys=False, width=sys.maxsize)
    return f"---\n{block}---\n\n"
