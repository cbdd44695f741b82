import pytest

from tests.support.notes import write_notes

KYOTO = """---
status: draft
tags: [travel]
---
# Kyoto

Go in April, when the cherry trees along the canal are in bloom and the evenings are still cool.

## Food

Tofu at Nanzen-ji.
Tea in Uji.
Pickles at the market.
Soba by the river.
Sweets in Gion.

## 住宿

我们住在车站附近的旅馆，价格很便宜。
"""
TIDIED = (
    KYOTO.replace("draft", "planned")
    .replace("April", "late March")
    .replace("still cool", "long")
    .replace("车站", "鸭川")
    .replace("很便宜", "不便宜")
)


@pytest.fixture
def trip(vault, agent):
    """A vault, and an agent that edits, adds and moves a note on the word "tidy"."""
    write_notes(vault, {"travel/Kyoto.md": KYOTO, "Packing.md": "- Umbrella\n"})
    agent.on(
        "Tidy",
        {"write": "travel/Kyoto.md", "text": TIDIED},
        {"write": "travel/Temples.md", "text": "# Temples\n\nSee [[Kyoto]].\n"},
        {"shell": "mv Packing.md travel/"},
        {"say": "I tidied [[Kyoto]]."},
    )
    return vault
