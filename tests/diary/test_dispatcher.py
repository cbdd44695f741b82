import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoink_tui.diary.calls import Call, parse_call, tool_definition
from echoink_tui.diary.entry import Entry, dump_entry, parse_entry
from echoink_tui.diary.errors import DiaryError
from echoink_tui.diary.export import as_markdown
from echoink_tui.diary.moods import MOODS
from echoink_tui.diary.templates import OWN_TEMPLATES, save_template
from tests.diary.support import opened, texts, write
from tests.support.clock import Clock


@pytest.fixture
def diary(vault):
    return opened(vault)


def test_an_entry_is_tidied_as_it_is_written(diary):
    entry = write(
        diary, "a\r\nb\x1b[2J", title=" Two\nlines ", mood="开心", tags=("#Work，家 work",)
    )
    assert (entry.text, entry.title, entry.mood) == ("a\nb", "Two lines", "happy")
    assert entry.tags == ("Work", "家")


def test_browsing(diary):
    write(
        diary, "Café by the river", mood="calm", tags=("walk",), day=date(2027, 3, 1), pinned=True
    )
    write(diary, "今天面试很紧张", template="anxious", tags=("work",), day=date(2027, 3, 5))
    write(diary, "River again, after work", mood="Calm", tags=("walking", "Work"))
    first, second, third = "Café by the river", "今天面试很紧张", "River again, after work"
    assert texts(diary) == [first, third, second]
    assert texts(diary, query="RIVER cafe\u0301") == [first]
    assert texts(diary, query="面试") == texts(diary, mood="焦虑") == [second]
    assert texts(diary, template="Anxious") == [second]
    assert texts(diary, tags=("walk",)) == texts(diary, pinned=True) == [first]
    assert texts(diary, tags=("#WORK",), mood="calm") == [third]
    assert texts(diary, since=date(2027, 3, 2), until=date(2027, 3, 5)) == [second]
    assert texts(diary, offset=1, limit=1) == [third]


def test_changes_keep_revisions_and_deleting_can_be_undone(diary):
    entry = write(diary, "one", mood="sad")
    diary.run(Call("update", id=entry.id, append="two", mood="calm"))
    diary.run(Call("update", id=entry.id, pinned=True))
    restored = diary.run(Call("update", id=entry.id, revision=1)).entry
    assert (restored.text, restored.mood, restored.pinned) == ("one", "sad", True)
    assert [old.text for old in restored.revisions] == ["one", "one\n\ntwo"]
    diary.run(Call("delete", id=entry.id))
    assert (texts(diary), texts(diary, trashed=True)) == ([], ["one"])
    assert diary.run(Call("update", id=entry.id, trashed=False)).entry == restored


def test_a_sitting_makes_one_revision_but_never_swallows_another_writers_text(diary):
    def save(text, continues=None):
        diary.clock.advance(seconds=1)
        return diary.run(Call("update", id=entry.id, text=text), continues=continues).entry

    entry = write(diary, "old")
    mine = save("new", save("ne").updated)
    save("the agent's")
    assert [old.text for old in save("newer", mine.updated).revisions] == [
        "old",
        "new",
        "the agent's",
    ]


def test_statistics(diary):
    for day, mood in [(1, "sad"), (2, "sad"), (3, ""), (8, "calm"), (9, "tired"), (9, "happy")]:
        diary.clock.set(f"2027-03-{day:02} {8 + len(texts(diary)):02}:00")
        write(diary, "text", mood=mood, tags=("Home" if day == 1 else "home",))
    diary.clock.set("2027-03-10 07:00")
    counts = diary.run(Call("statistics")).statistics
    assert (counts.entries, counts.streak, counts.longest_streak) == (6, 2, 3)
    assert counts.by_mood == {"sad": 2, "happy": 1, "tired": 1, "calm": 1}
    assert (counts.by_tag, counts.by_day["2027-03-09"]) == ({"home": 6}, 2)
    assert counts.calendar["2027-03-09"] == "happy"
    diary.clock.advance(days=1)
    assert diary.run(Call("statistics")).statistics.streak == 0


def test_both_languages_have_every_template_and_the_users_own_shadow_them(diary, vault):
    english, chinese = (diary.run(Call("templates", language=x)).templates for x in ("en", "zh"))
    names = [template.name for template in english]
    assert names == [t.name for t in chinese] == ["free", *MOODS, "introvert", "extrovert"]
    assert all(template.title.isascii() is False for template in chinese)
    (vault / OWN_TEMPLATES).mkdir()
    (vault / OWN_TEMPLATES / "Happy.MD").write_bytes("\ufeff# Mine\r\r## Why?\r\n".encode())
    save_template(diary.diary.home, "Dreams", "", "## Last night")
    found = {template.name: template for template in diary.run(Call("templates")).templates}
    assert [*found] == [*names, "dreams"]
    assert (found["happy"].title, found["happy"].text, found["happy"].own) == (
        "Mine",
        "## Why?\n",
        True,
    )


def test_export_is_oldest_first(diary):
    write(diary, "Later.", mood="calm", tags=("sea",))
    write(diary, "Earlier.", title="First", day=date(2027, 3, 1))
    assert as_markdown(diary.run(Call("list")).entries) == (
        "# First\n\n2027-03-01 21:00\n\nEarlier.\n\n---\n\n"
        "# 2027-03-10\n\n2027-03-10 21:00 · Calm · #sea\n\nLater.\n"
    )


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"action": "unlock", "passphrase": "SECRET"}, "action is wrong"),
        ({"action": "status", "passphrase": "SECRET"}, "passphrase is wrong"),
        ({"action": "write", "text": ["SECRET"]}, "text is wrong"),
        ({"action": "write", "text": " \n"}, "empty"),
        ({"action": "write", "text": "x" * 1_000_001}, "at most 1,000,000"),
        ({"action": "write", "text": "x", "day": "2031-01-01"}, "cannot be dated"),
        ({"action": "write", "text": "x", "template": "none"}, "no template"),
        ({"action": "read"}, "needs an id"),
        ([], "echo_note is wrong"),
    ],
)
def test_bad_calls_name_the_cause_and_quote_no_text(diary, arguments, complaint):
    with pytest.raises(DiaryError, match=complaint) as raised:
        diary.run(parse_call(arguments))
    assert "SECRET" not in str(raised.value)
    assert texts(diary) == []


def test_the_schema_is_flat_and_describes_every_argument():
    properties = tool_definition()["inputSchema"]["properties"]
    assert properties.keys() == Call("status").__dict__.keys()
    assert all("type" in schema for schema in properties.values())
    assert all("description" in schema for name, schema in properties.items() if name != "action")
    assert "$ref" not in json.dumps(properties)


@given(st.text(), st.text(), st.lists(st.text(), max_size=3), st.booleans())
def test_an_entry_survives_its_file(text, title, tags, padded):
    entry = Entry("id", Clock()(), Clock()(), title, "calm", tuple(tags), text)
    assert parse_entry("id", dump_entry(entry, padded=padded)) == entry


def test_an_untitled_entry_is_listed_under_the_writers_own_words(vault):
    diary = opened(vault)
    answered = write(diary, "## What can I hear?\n\nRain.\n", template="calm")
    assert (answered.heading, write(diary, "# Mine\n\nRain.").heading) == ("Rain.", "Mine")
