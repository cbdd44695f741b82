"""Routes addresses and files into `raw/`, several at once."""

import mimetypes
import re
import stat
import warnings
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from email.message import Message
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote, urlsplit

import anyio
from anyio.to_thread import run_sync

from echoink_tui.capture.shelf import Shelf
from echoink_tui.capture.sources import MIB, CaptureError, TooLarge, locate
from echoink_tui.errors import EchoInkError, first_error, reason
from echoink_tui.i18n import _, ngettext
from echoink_tui.vault.fingerprints import MAX_SOURCE_BYTES

if TYPE_CHECKING:
    from echoink_tui.capture.fetch import Download, Fetcher, Network

_AT_ONCE = 4
_LOOKS_LIKE_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE)


@dataclass
class Job:
    """One source, and how far it has come."""

    source: str
    state: Literal["waiting", "working", "added", "known", "failed"] = "waiting"
    detail: str = ""
    """The step in hand, why it failed, or what is missing from the note."""
    path: str = ""

    @property
    def finished(self) -> bool:
        return self.state not in ("waiting", "working")


class Capturer:
    def __init__(self, shelf: Shelf, network: "Network | None" = None) -> None:
        self._shelf = shelf
        self._network = network

    async def run(
        self, jobs: Sequence[Job], changed: Callable[[Job], object], *, again: bool = False
    ) -> None:
        """One failure stops no other job. With `again`, a known address is fetched anew."""
        limiter = anyio.CapacityLimiter(_AT_ONCE)

        async def work(job: Job) -> None:
            def report(detail: str) -> None:
                if (job.state, job.detail) != ("working", detail):
                    job.state, job.detail = "working", detail
                    changed(job)

            async with limiter:
                try:
                    job.path, is_new = await self._capture(job.source, report, again)
                    job.state = "added" if is_new else "known"
                except EchoInkError as error:
                    job.state, job.detail = "failed", str(error)
            changed(job)

        async with anyio.create_task_group() as tasks:
            for job in jobs:
                tasks.start_soon(work, job)

    async def _capture(
        self, source: str, report: Callable[[str], None], again: bool
    ) -> tuple[str, bool]:
        report("")
        place = locate(source)
        if isinstance(place, Path):
            return await run_sync(self._shelf.add_file, place.name, await run_sync(_read, place))
        if not again and (known := await run_sync(self._shelf.find_page, place)):
            return known, False
        await run_sync(import_module, "echoink_tui.capture.fetch")
        from echoink_tui.capture.fetch import Fetcher, Network, new_client

        def received(size: int) -> None:
            if size >= MIB:
                report(_("Downloaded {size} MiB").format(size=size // MIB))

        async with await run_sync(new_client) as client:
            fetcher = Fetcher(client, self._network or Network())
            download = await _while_loading_the_reader(fetcher.get(place, received=received))
            report("")
            if _is_page(download):
                return await self._add_page(fetcher, download, place, report)
        if not download.data:
            raise _empty(download.url)
        return await run_sync(self._shelf.add_file, _file_name(download), download.data)

    async def _add_page(
        self, fetcher: "Fetcher", download: "Download", url: str, report: Callable[[str], None]
    ) -> tuple[str, bool]:
        from echoink_tui.capture.images import fetch_images
        from echoink_tui.capture.page import Page

        page = await run_sync(Page, download)
        total = len(page.image_addresses)
        images = await fetch_images(
            fetcher,
            download,
            page.image_addresses,
            lambda done: report(_("Image {done} of {total}").format(done=done, total=total)),
        )
        without_password = re.sub(r"(?<=://)[^/?#]*@", "", url, count=1)
        path, is_new = await run_sync(page.save, self._shelf, images, without_password)
        lost = is_new * (total - len(images.names))
        warning = ngettext("{count} image was not saved.", "{count} images were not saved.", lost)
        report(warning.format(count=lost) if lost else "")
        return path, is_new


async def _while_loading_the_reader(downloading: Awaitable["Download"]) -> "Download":
    """Importing the libraries that read a page takes about as long as a site takes to answer."""
    warnings.filterwarnings("ignore", "SOCKS support")  # of a downloader that we don't use
    try:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(lambda: run_sync(import_module, "echoink_tui.capture.page"))
            return await downloading
    except ExceptionGroup as group:
        error = first_error(group)
    raise error


def _is_page(download: "Download") -> bool:
    if download.data.startswith(b"%PDF-"):
        return False
    return "html" in download.mime or (
        not download.mime and bool(_LOOKS_LIKE_HTML.match(download.data))
    )


def _file_name(download: "Download") -> str:
    headers = Message()
    headers["content-disposition"] = download.disposition
    url = urlsplit(download.url)
    name = (headers.get_filename() or unquote(url.path)).rstrip("/").rpartition("/")[2]
    name = name or url.hostname or ""
    mime = "application/pdf" if download.data.startswith(b"%PDF-") else download.mime
    ending = mimetypes.guess_extension(mime) or ""
    has_ending = re.search(r"\.[a-zA-Z]\w{0,7}$", name) and ending != ".pdf"
    return name if has_ending or name.lower().endswith(ending) else name + ending


def _read(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise CaptureError(
                _("{path} is not a file.").format(path=path), _("Name the files one by one.")
            )
        if status.st_size > MAX_SOURCE_BYTES:
            raise TooLarge(str(path), MAX_SOURCE_BYTES)
        data = path.read_bytes()
    except (OSError, ValueError) as error:
        raise CaptureError(
            _("{path} cannot be read: {error}.").format(path=path, error=reason(error)),
            _("Give an address that starts with http:// or https://, or a file's path."),
        ) from error
    if not data:
        raise _empty(str(path))
    return data


def _empty(source: str) -> CaptureError:
    return CaptureError(
        _("{source} is empty.").format(source=source), _("Check that it is the right one.")
    )
