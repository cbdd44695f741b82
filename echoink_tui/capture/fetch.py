"""Downloads within limits, and never from a private address at a public page's request."""

import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import anyio
import httpx

from echoink_tui import __version__
from echoink_tui.capture.sources import MIB, CaptureError, TooLarge
from echoink_tui.i18n import _
from echoink_tui.vault.fingerprints import MAX_SOURCE_BYTES

MAX_PAGE_BYTES = 20 * MIB
_MAX_REDIRECTS = 10
_SLOWEST_BYTES_A_SECOND = 5_000
_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 EchoInk/{__version__}",
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
}
# Proxy tools answer every name with an address from this range, and relay to the real host.
_PROXY_STAND_INS = ip_network("198.18.0.0/15")
_NAT64 = ip_network("64:ff9b::/96")


class Forbidden(CaptureError):
    """A page pointed at something that it has no business with."""

    def __init__(self, url: str) -> None:
        super().__init__(
            _("The page leads to {url}, which is a private address or a local file.").format(
                url=url
            ),
            _("If you trust it, capture that address itself."),
        )


@dataclass(frozen=True)
class Download:
    url: str
    """After redirects, and without a password."""
    content_type: str
    disposition: str
    data: bytes
    public: bool
    """It came from or through the internet, so what it points to must be public too."""

    @property
    def mime(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()


def is_public(host: str, port: int) -> bool:
    address = ip_address(host)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return (address.is_global and not address.is_multicast) or address in _PROXY_STAND_INS


async def resolve(host: str, port: int) -> list[str]:
    found = await anyio.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_kind, address in found]


@dataclass(frozen=True)
class Network:
    """How names and addresses are judged, and how long silence is borne."""

    is_public: Callable[[str, int], bool] = is_public
    resolve: Callable[[str, int], Awaitable[list[str]]] = resolve
    stall_seconds: float = 15


def new_client() -> httpx.AsyncClient:
    """Blocks while it loads the certificates."""
    try:
        return httpx.AsyncClient(headers=_HEADERS, timeout=None)
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise CaptureError(
            _("The proxy in the environment cannot be used: {error}").format(error=error),
            _("Set HTTPS_PROXY to an http:// proxy, and unset ALL_PROXY."),
        ) from error


class Fetcher:
    def __init__(self, client: httpx.AsyncClient, network: Network) -> None:
        self._client = client
        self._network = network

    async def get(
        self,
        url: str,
        *,
        page: Download | None = None,
        limit: int = MAX_SOURCE_BYTES,
        received: Callable[[int], None] = lambda size: None,
    ) -> Download:
        """`page` is the one that asks for `url`; without it, the user does."""
        try:
            with anyio.fail_after(self._network.stall_seconds) as patience:
                return await self._follow(httpx.URL(url), page, limit, received, patience)
        except TimeoutError as error:
            raise CaptureError(
                _("{url} stalled and timed out.").format(url=url),
                _("Check the connection, then try again."),
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, OverflowError) as error:
            raise CaptureError(
                _("{url} cannot be fetched: {error}.").format(
                    url=url, error=str(error).rstrip(".") or type(error).__name__
                ),
                _("Check the address and the connection, then try again."),
            ) from error

    async def _follow(
        self,
        url: httpx.URL,
        page: Download | None,
        limit: int,
        received: Callable[[int], None],
        patience: anyio.CancelScope,
    ) -> Download:
        route = _Route(self._network, public=bool(page and page.public))
        headers = {"Referer": str(httpx.URL(page.url).join("/"))} if page else {}
        first = url
        for _hop in range(_MAX_REDIRECTS + 1):
            await route.head_for(url)
            async with self._client.stream(
                "GET", url, headers=headers, extensions={"trace": route.watch}
            ) as response:
                patience.deadline = anyio.current_time() + self._network.stall_seconds
                if response.has_redirect_location:
                    url = url.join(response.headers["location"])
                    continue
                shown = str(url.copy_with(username=None, password=None, userinfo=b""))
                _check_status(response, shown)
                kind = response.headers.get("content-type", "")
                limit = min(limit, MAX_PAGE_BYTES) if "html" in kind.lower() else limit
                data = await self._read(response, shown, limit, received, patience)
                disposition = response.headers.get("content-disposition", "")
                return Download(shown, kind, disposition, data, route.public)
        raise CaptureError(
            _("{url} redirects in a loop.").format(url=first),
            _("Open it in a browser, and capture the address where it ends."),
        )

    async def _read(
        self,
        response: httpx.Response,
        url: str,
        limit: int,
        received: Callable[[int], None],
        patience: anyio.CancelScope,
    ) -> bytes:
        if int(response.headers.get("content-length", 0)) > limit:
            raise TooLarge(url, limit)
        chunks, size, started = [], 0, anyio.current_time()
        async for chunk in response.aiter_bytes():
            chunks.append(chunk)
            size += len(chunk)
            if size > limit:
                raise TooLarge(url, limit)
            # Bytes buy time, so that a trickle counts as a stall too.
            earned = min(anyio.current_time(), started + size / _SLOWEST_BYTES_A_SECOND)
            patience.deadline = earned + self._network.stall_seconds
            received(size)
        return b"".join(chunks)


class _Route:
    """One chain of redirects. Once it has touched the internet, it stays there."""

    def __init__(self, network: Network, public: bool) -> None:
        self.public = public
        self._network = network
        self._url = httpx.URL()
        self._guarded = self._direct = False

    async def head_for(self, url: httpx.URL) -> None:
        if url.scheme not in ("http", "https"):
            raise Forbidden(str(url))
        self._url, self._guarded = url, self.public
        port = url.port or (443 if url.scheme == "https" else 80)
        try:
            addresses = await self._network.resolve(url.raw_host.decode(), port)
        except OSError:  # a proxy may know the name; without one, connecting reports it
            self.public = True
            return
        for address in addresses:
            self._judge(address, port)

    async def watch(self, event: str, details: dict[str, Any]) -> None:
        """A name can resolve differently the second time, so judge the socket before using it."""
        if event == "connection.connect_tcp.started":
            self._direct = details["host"] == self._url.raw_host.decode()  # else it is the proxy
        elif event == "connection.connect_tcp.complete" and self._direct:
            stream = details["return_value"]
            try:
                self._judge(*stream.get_extra_info("server_addr")[:2])
            except Forbidden:
                await stream.aclose()
                raise

    def _judge(self, address: str, port: int) -> None:
        if self._network.is_public(address, port):
            self.public = True
        elif self._guarded:
            raise Forbidden(str(self._url))


def _check_status(response: httpx.Response, url: str) -> None:
    if response.is_success:
        return
    if response.status_code in (401, 403, 407):
        next_step = _("It may need a login. Save it from your browser, and capture that file.")
    elif response.status_code == 429 or response.is_server_error:
        next_step = _("Try again later.")
    else:
        next_step = _("Check the address.")
    raise CaptureError(
        _("{url} answered with HTTP {status}.").format(
            url=url, status=f"{response.status_code} {response.reason_phrase}".strip()
        ),
        next_step,
    )
