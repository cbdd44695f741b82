import os
from datetime import date, datetime

import pytest

from echoink_tui.vault.activity import activity
from echoink_tui.vault.cards import DAY, CardQuery, cards
from echoink_tui.vault.sources import sources
from tests.support.notes import indexed, write_notes

NOW = datetime(2027, 3, 20, 12).timestamp()
FILES = {  # text, and age in days
    "raw/Paper.pdf": ("%PDF", 30),
    "raw/Clip.md": ("#tea/green", 1),
    "wiki/index.md": ("", 0),
    "wiki/food/Tea.md": ("# All about tea\nSteep it. #tea", 0),
    "wiki/Old.md": ("#art", 40),
    "inbox/scan.png": ("", 20),
    "Idea.md": ("#teapot", 2),
    "photo.png": ("", 0),
    "hidden/Away.md": ("", 0),
    ".obsidian/app.json": ('{"userIgnoreFilters": ["hidden/"]}', 0),
}


@pytest.fixture
def opened(vault):
    for path, (text, age) in FILES.items():
        write_notes(vault, {path: text})
        os.utime(vault / path, (NOW, NOW - age * DAY))
    return indexed(vault)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        (CardQuery(), "Clip Tea Paper scan Idea Old"),
        (CardQuery(order="updated"), "Tea Clip Idea scan Paper Old"),
        (CardQuery(order="name"), "Clip Idea Old Paper scan Tea"),
        (CardQuery(order="folder"), "Idea scan Clip Paper Old Tea"),
        (CardQuery(order="status"), "Clip Paper scan Tea Old Idea"),
        (CardQuery(order="tag"), "Old Tea Clip Idea scan Paper"),
        (CardQuery("to_digest"), "Clip Paper"),
        (CardQuery("suggested"), "Clip Paper scan"),
        (CardQuery("wiki_today"), "Tea"),
        (CardQuery("stale", folder="wiki"), "Tea Old"),
        (CardQuery(status="inbox"), "scan"),
        (CardQuery(tag="TEA"), "Clip Tea"),
        (CardQuery(tag="tea", folder="wiki/food"), "Tea"),
        (CardQuery(relevance="medium"), "scan Idea"),
        (CardQuery(days=(date(2027, 3, 18), date(2027, 3, 19))), "Clip Idea"),
    ],
)
def test_filters_and_orders(opened, query, names):
    found, total = cards(opened, query, sources(opened), NOW, 24)
    assert [os.path.basename(card.path).partition(".")[0] for card in found] == names.split()
    assert total == len(found)


def test_a_page_of_cards_counts_the_rest(opened):
    [_clip, tea], total = cards(opened, CardQuery(), sources(opened), NOW, 2)
    assert (tea.title, tea.tags, tea.status, total) == ("All about tea", ("tea",), "wiki", 6)


def test_activity_counts_notes_by_day(opened):
    found = activity(opened, date(2027, 3, 1), date(2027, 3, 20))
    assert {day.day: count for day, count in (+found.by_day).items()} == {18: 1, 19: 1, 20: 3}
    assert found.wiki_today == 1
