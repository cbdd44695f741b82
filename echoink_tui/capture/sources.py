"""What the user hands to capture: addresses and files, as people type, paste and drop them."""

import os
import re
import shlex
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode, urljoin, urlsplit

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _

MIB = 1024 * 1024
WECHAT_HOST = "mp.weixin.qq.com"

_URL = re.compile(r"https?://[^\s<>\"“”，。；！？、（）【】「」《》]+", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_BARE_URL = re.compile(r"www\.\S+|(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?/\S*", re.IGNORECASE)
_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|msclkid|igshid|mc_[ce]id|spm", re.IGNORECASE)
_WECHAT_ARTICLE_KEYS = ("__biz", "mid", "idx", "sn")


class CaptureError(EchoInkError):
    """The source could not be captured. Nothing was written."""


class TooLarge(CaptureError):
    def __init__(self, source: str, limit: int) -> None:
        super().__init__(
            _("{source} is larger than the limit of {limit} MiB.").format(
                source=source, limit=limit // MIB
            ),
            _("Capture a smaller part of it."),
        )


def locate(source: str) -> str | Path:
    """A web address, or a file on this machine."""
    source = source.strip()
    if source.lower().startswith(("http://", "https://")):
        return source
    if source.lower().startswith("file://"):
        return Path(unquote(urlsplit(source).path))
    if _SCHEME.match(source):
        raise CaptureError(
            _("{source} is neither a web address nor a file.").format(source=source),
            _("Give an address that starts with http:// or https://, or a file's path."),
        )
    path = os.path.expanduser(source)
    if _BARE_URL.fullmatch(source) and not os.path.lexists(path):
        return f"https://{source}"
    return Path(path)


def find_sources(text: str) -> list[str]:
    """The addresses and paths in pasted text. Words around an address are left out."""
    found: list[str] = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if urls := _URL.findall(line):
            found += map(_without_punctuation, urls)
        elif os.path.lexists(os.path.expanduser(line)):
            found.append(line)
        else:
            found += _dropped_paths(line)
    return list(dict.fromkeys(found))


def identity(url: str) -> str:
    """Equal for two addresses of one page, whatever tracking a share button added."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    query = [pair for pair in parse_qsl(parts.query, True) if not _TRACKING.fullmatch(pair[0])]
    if parts.hostname == WECHAT_HOST and any(key == "sn" for key, _value in query):
        query = [pair for pair in query if pair[0] in _WECHAT_ARTICLE_KEYS]
    elif parts.hostname == WECHAT_HOST and parts.path.startswith("/s/"):
        query = []
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{host}{unquote(parts.path).rstrip('/')}?{urlencode(sorted(query))}"


def joined(base: str, link: str) -> str:
    """Where `link` leads from `base`; empty if it is malformed."""
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return ""


def _without_punctuation(url: str) -> str:
    url = url.rstrip(".,;:!?'")
    while url.endswith(")") and url.count(")") > url.count("("):
        url = url[:-1].rstrip(".,;:!?'")
    return url


def _dropped_paths(line: str) -> list[str]:
    """A terminal quotes or escapes the files dropped on it, and puts spaces between them."""
    try:
        words = shlex.split(line)
    except ValueError:
        return [line]
    rooted = all(word.startswith(("/", "~", "file://")) for word in words)
    return words if rooted or len(words) == 1 else [line]
