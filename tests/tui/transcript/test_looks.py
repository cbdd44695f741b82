import pytest

from tests.tui.transcript.samples import TranscriptApp, full_turn


@pytest.mark.parametrize("theme", ["echoink-dark", "echoink-light"])
def test_a_whole_turn(snap_compare, theme):
    assert snap_compare(TranscriptApp(full_turn(), theme=theme), terminal_size=(80, 40))


@pytest.mark.parametrize("no_colour", [False, True])
def test_open_steps(snap_compare, monkeypatch, no_colour):
    if no_colour:
        monkeypatch.setenv("NO_COLOR", "1")

    async def open_all(pilot):
        section = pilot.app.view._turns["1"]
        for key in ("steps", "step 0", "step 1", "step 2"):
            section.toggle(key)
        await pilot.press("home")

    assert snap_compare(TranscriptApp(full_turn()), terminal_size=(120, 36), run_before=open_all)
