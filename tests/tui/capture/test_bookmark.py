import pytest

from tests.capture.pages import article
from tests.capture.site import running_site
from tests.support.app import paste, running_app, see, send
from tests.support.keyboard import run_command
from tests.support.turns import until

pytestmark = pytest.mark.anyio


@pytest.fixture
def site():
    with running_site() as site:
        yield site


async def open_dialog(pilot):
    await pilot.press("alt+c")
    await see(pilot.app, "Paste web addresses")


async def test_several_sources_show_how_each_did_and_offer_maintain(vault, site, tmp_path):
    (tmp_path / "a paper.pdf").write_bytes(b"%PDF-1")
    sources = [site.serve("/a", article("", "Bread")), site.url("/gone"), tmp_path / "a paper.pdf"]
    async with running_app(vault) as (app, pilot):
        await open_dialog(pilot)
        await paste(pilot, "\n".join(map(str, sources)))
        for text in ("3 of 3 done", "Bread.md", "HTTP 404", "✓ raw/attachments/a paper.pdf"):
            await see(app, text)
        await see(app, "queue /maintain")
        await pilot.press("enter")

        def requests():
            conversations = app.workspace.conversations.live.values()
            return [turn.request.text for each in conversations for turn in each.turns]

        assert await until(requests) == ["/maintain"]


async def test_looks(vault, tmp_path, monkeypatch, assert_screen):
    monkeypatch.chdir(tmp_path)
    for name in ("A paper.pdf", "Its copy.pdf"):
        (tmp_path / name).write_bytes(b"%PDF-1")
    async with running_app(vault) as (app, pilot):
        await open_dialog(pilot)
        for source, shown in (("A paper.pdf", "✓"), ("Its copy.pdf", "Already"), ("Gone.md", "✗")):
            await send(pilot, source)
            await see(app, shown)
        app.screen.styles.background = "black"  # what lies behind is other features'
        app.focused.cursor_blink = False
        await pilot.pause()
        await assert_screen(app)


async def test_the_slash_command_knows_a_page_again_and_opens_it(vault, site):
    url = site.serve("/a", article("", "Bread"))
    async with running_app(vault) as (app, pilot):
        await send(pilot, f"/bookmark see {url}")
        await see(app, "✓ raw/articles/web/")
        await send(pilot, f"{url}?utm_source=feed")
        await see(app, "Already captured.")
        await pilot.press("down")
        await see(app, "⏎ open")
        await pilot.press("enter")
        await until(lambda: app.side.content)
    assert (site.requests, len(list(vault.rglob("*.md")))) == (["/a"], 1)


async def test_a_capture_outlives_its_dialog_and_can_be_stopped(vault, site):
    slow = site.serve("/slow", (b"x" for _ in iter(lambda: site.closing.wait(60), True)))
    async with running_app(vault) as (app, pilot):
        await open_dialog(pilot)
        await send(pilot, slow)
        await until(lambda: site.requests)
        await pilot.press("escape")
        await open_dialog(pilot)
        await see(app, f"↓ {slow}")
        await pilot.press("ctrl+x")
        await see(app, "Stopped.")
    assert list(vault.iterdir()) == []


async def test_the_palette_finds_it_by_the_name_that_the_manual_uses(vault):
    async with running_app(vault) as (app, _pilot):
        await run_command(app, "capture")
        await see(app, "Paste web addresses")
