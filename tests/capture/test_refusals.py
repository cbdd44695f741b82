"""Nothing here is sent anywhere but to the tests' own servers: one of them counts as public."""

import gzip
from itertools import repeat

import pytest

from echoink_tui.capture.fetch import Network, is_public
from tests.capture.pages import PROSE, article, page
from tests.capture.site import picture, running_site

LOGIN = "<form><label>Email <input></label><input type='Password'><button>Go</button></form>"


@pytest.fixture
def intranet():
    with running_site() as site:
        yield site


@pytest.fixture
def internet(site):
    return Network(is_public=lambda address, port: port == site.port)


def refusal(vault, job):
    assert (job.state, list(vault.iterdir())) == ("failed", [])
    return job.detail


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (page(LOGIN, "Crumb"), "login page"),
        (page(f"<main><p>{PROSE * 6}</p>{LOGIN}</main>", "Sign in · Crumb"), "login page"),
        (page("<p>Please log in to continue.</p>"), "login page"),
        (page("<h1>Checking your browser</h1>", "Just a moment..."), "verification"),
        (page("<div class='h-captcha'></div>"), "CAPTCHA"),
        (
            page("<h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。</p>", ""),
            "verification",
        ),
        (page("<p>该内容已被发布者删除</p>"), "has been removed"),
        (page("<div id='root'></div><noscript>Enable JavaScript.</noscript>"), "JavaScript"),
        ("", "no article"),
    ],
)
def test_a_wall_gives_its_cause(vault, site, capture, html, cause):
    assert cause in refusal(vault, capture(site.serve("/wall", html)))


def test_an_article_about_walls_is_no_wall(site, capture):
    body = f"<p>Verify you are human, says the CAPTCHA. {PROSE * 4}</p>{LOGIN}"
    assert capture(site.serve("/a", article(body, "How CAPTCHAs work"))).state == "added"


def test_an_error_status_or_a_loop_gives_its_cause(vault, site, capture):
    assert "HTTP 503" in refusal(vault, capture(site.serve("/busy", article(""), status=503)))
    assert "loop" in refusal(vault, capture(site.redirect("/loop", "/loop")))
    assert "cannot be fetched" in refusal(vault, capture(site.serve("/cut", "x", content_length=9)))
    assert "cannot be fetched" in refusal(vault, capture("http://[broken"))


@pytest.mark.parametrize("pause", [0.05, 60])
def test_a_stall_or_a_trickle_ends(vault, site, capture, pause):
    drops = (b"x" for _ in iter(lambda: site.closing.wait(pause), True))
    assert "stalled" in refusal(vault, capture(site.serve("/s", drops), Network(stall_seconds=0.3)))


def test_an_oversized_download_is_refused_however_it_comes(vault, site, capture):
    declared = site.serve("/a.pdf", b"", "application/pdf", content_length=101 << 20)
    assert "limit of 100 MiB" in refusal(vault, capture(declared))
    assert "limit of 20 MiB" in refusal(vault, capture(site.serve("/b", repeat(b"x" * 65536))))
    packed = site.serve("/c", gzip.compress(bytes(21 << 20), 1), content_encoding="gzip")
    assert "limit of 20 MiB" in refusal(vault, capture(packed))


def test_a_public_page_cannot_redirect_inwards(vault, site, intranet, internet, capture, tmp_path):
    (tmp_path / "secret").write_text("secret")
    for target in (intranet.serve("/admin", article("")), (tmp_path / "secret").as_uri()):
        job = capture(site.redirect("/out", target), internet)
        assert "private address or a local file" in refusal(vault, job)
    assert intranet.requests == []


def test_a_public_page_cannot_show_private_images(
    vault, site, intranet, internet, capture, tmp_path
):
    (tmp_path / "a.png").write_bytes(picture("red"))
    inside = intranet.serve("/a.png", picture("red"), "image/png")
    sources = [inside, site.redirect("/via.png", inside), (tmp_path / "a.png").as_uri()]
    images = "".join(f"<img src='{source}'>" for source in sources)
    job = capture(site.serve("/p", article(images)), internet)
    assert (job.detail, intranet.requests) == ("3 images were not saved.", [])
    assert "![" not in (vault / job.path).read_text()


def test_a_name_that_resolves_differently_later_is_caught(vault, site, intranet, capture):
    async def resolve(host, port):
        return ["said to be public"]

    network = Network(lambda address, port: port == site.port or " " in address, resolve)
    job = capture(site.redirect("/out", intranet.serve("/admin", article(""))), network)
    assert "private address" in refusal(vault, job)
    assert intranet.requests == []


def test_the_users_own_private_page_works_until_it_goes_public(site, intranet, internet, capture):
    intranet.serve("/a.png", picture("red"), "image/png")
    inside = intranet.serve("/wiki", article("<img src='/a.png'>"))
    job = capture(intranet.redirect("/start", inside), internet)
    assert (job.state, job.detail) == ("added", "")
    there_and_back = intranet.redirect("/away", site.redirect("/back", inside))
    assert "private address" in capture(there_and_back, internet).detail


def test_addresses_are_classified_without_being_contacted():
    private = "127.0.0.1 0.0.0.0 10.1.2.3 169.254.1.1 100.64.0.1 224.0.0.1 ::1 fd00::1 fe80::1"
    disguised = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert [each for each in f"{private} {disguised}".split() if is_public(each, 80)] == []
    assert all(is_public(each, 80) for each in ("93.184.216.34", "2606:2800::1", "198.18.0.7"))
