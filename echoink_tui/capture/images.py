"""The pictures of an article: where they really are, and their bytes."""

import hashlib
import mimetypes
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import urlopen

import anyio
from lxml.html import HtmlElement

from echoink_tui.capture.fetch import Download, Fetcher, Forbidden
from echoink_tui.capture.sources import MIB, CaptureError, joined
from echoink_tui.vault.fingerprints import MAX_SOURCE_BYTES

_MAX_IMAGES = 300
_MAX_IMAGE_BYTES = 20 * MIB
_SECONDS_FOR_ALL = 90
_AT_ONCE = 8
_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-actualsrc")
_CANDIDATE = re.compile(r"[\s,]*(\S+?)(?:,(?=\s)|\s+([\d.]+)[wx]\s*(?:,|$)|\s*$)")
_ENDINGS = {"image/webp": ".webp", "image/avif": ".avif", "image/jpg": ".jpg"}
_SPACER_LENGTH = 100


@dataclass
class Images:
    files: dict[str, bytes] = field(default_factory=dict)
    """By file name, which comes from the content."""
    names: dict[str, str] = field(default_factory=dict)
    """By address."""
    missed: set[str] = field(default_factory=set)
    """Those that could not be fetched, and may stay as links to the web."""


def image_address(image: HtmlElement, base_url: str) -> str:
    """Empty for a tracking pixel or a placeholder."""
    lazy = next(filter(None, map(image.get, _LAZY_SOURCES)), "")
    choices = image.get("data-srcset") or image.get("srcset") or ""
    if not (choices or image.get("src")):
        choices = image.xpath("string(parent::picture/source/@srcset)")
    widest = max(_CANDIDATE.findall(choices), key=_width, default=("", ""))[0]
    link = lazy or widest or image.get("src", "")
    is_pixel = not lazy and {image.get("width"), image.get("height")} <= {"0", "1"}
    if not link or is_pixel or (link.startswith("data:") and len(link) < _SPACER_LENGTH):
        return ""
    return joined(base_url, link)


async def fetch_images(
    fetcher: Fetcher, page: Download, addresses: list[str], progress: Callable[[int], None]
) -> Images:
    """A picture that fails never fails its article."""
    images, limiter = Images(), anyio.CapacityLimiter(_AT_ONCE)
    room, done = MAX_SOURCE_BYTES, 0

    async def fetch(address: str) -> None:
        nonlocal room, done
        try:
            async with limiter:
                mime, data = await _load(fetcher, page, address, min(room, _MAX_IMAGE_BYTES))
        except Forbidden:
            pass
        except CaptureError:
            images.missed.add(address)
        else:
            if data and (ending := _ending(mime, address)):
                name = images.names[address] = hashlib.sha256(data).hexdigest()[:12] + ending
                images.files[name] = data
                room -= len(data)
        waiting.discard(address)
        done += 1
        progress(done)

    waiting = set(addresses)
    with anyio.move_on_after(_SECONDS_FOR_ALL):
        async with anyio.create_task_group() as tasks:
            for address in addresses[:_MAX_IMAGES]:
                tasks.start_soon(fetch, address)
    images.missed |= {address for address in waiting if address.startswith("http")}
    return images


async def _load(fetcher: Fetcher, page: Download, address: str, limit: int) -> tuple[str, bytes]:
    if address.startswith("data:"):
        return await anyio.to_thread.run_sync(_embedded, address)
    download = await fetcher.get(address, page=page, limit=limit)
    return download.mime, download.data


def _embedded(address: str) -> tuple[str, bytes]:
    try:
        with urlopen(address) as embedded:
            return embedded.headers.get_content_type(), embedded.read()
    except ValueError:
        return "", b""


def _ending(mime: str, address: str) -> str:
    if mime in ("", "application/octet-stream", "binary/octet-stream"):
        mime = mimetypes.guess_type(urlsplit(address).path)[0] or ""
    if not mime.startswith("image/"):
        return ""
    return _ENDINGS.get(mime) or mimetypes.guess_extension(mime) or ""


def _width(candidate: tuple[str, str]) -> int:
    return int(candidate[1].partition(".")[0][:6] or 1)
