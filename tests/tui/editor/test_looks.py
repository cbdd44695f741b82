import pytest

from echoink_tui.tui.look import LookSettings
from echoink_tui.writing.settings import WritingSettings
from tests.support.app import WIDE, see
from tests.tui.editor.driving import editing, result

pytestmark = pytest.mark.anyio
TEXT = """---
tags: [travel]
---
Go in April, when the **cherry trees** bloom, and give the temples 3 days. See [[Nara]] too.

## Before you go
- [x] Book the inn #todo
- [ ] Learn to say `谢谢` in *Japanese*

> 京都的春天很短，花期只有一周左右。

```sh
echoink search 'tag:travel'
```
"""


def hide_the_frame(app):
    """Its tabs and keys change with every other feature."""
    app.key_bar.display = app.query_one("TabStrip").display = False


async def test_the_editor(vault, assert_screen):
    async with editing(vault, TEXT) as (pilot, _pane):
        await see(pilot.app, "^S save  alt+e write")
        hide_the_frame(pilot.app)
        await pilot.press("ctrl+f", *"the")
        await see(pilot.app, "1 of 3")
        await pilot.press("escape", "right", "alt+e")
        await see(pilot.app, "▸Rewrite")
        await pilot.pause()
        await assert_screen(pilot.app)


@pytest.mark.parametrize("theme", ["echoink-dark", "echoink-light"])
async def test_a_candidate(vault, agent, assert_screen, theme):
    fields = "<theme>A spring trip to Kyoto</theme><audience>The author</audience>"
    agent.on("Describe the quoted", {"say": f"{fields}<never_invent>Prices</never_invent>"})
    better = "Go in early April, when the **cherry trees** flower, and give the temples 4 days."
    agent.on("<result>", result(better))
    async with editing(vault, TEXT, agent, size=WIDE) as (pilot, _pane):
        await pilot.app.workspace.update_settings(LookSettings, theme=theme)
        await pilot.app.workspace.update_settings(WritingSettings, mode="strict")
        await pilot.press("alt+u", "alt+e", "enter")
        await see(pilot.app, "Gone: ")
        await see(pilot.app, "Up to date")
        hide_the_frame(pilot.app)
        await pilot.press("f10")
        await pilot.pause()
        await assert_screen(pilot.app)
