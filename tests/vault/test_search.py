import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoink_tui.vault.query import parse_query
from echoink_tui.vault.words import query_terms, terms
from tests.support.notes import indexed

NOTES = {
    "trips/Kyoto.md": "---\ntags: [travel/japan]\n---\n# Kyoto\n\nIntro.\n\n## Spring\n\n"
    "Crowded.\nThe **cherry** trees bloom in [[March|late March]].\n",
    "trips/My plans.md": "Trees of cherry wood. #travel Studying optimization at the Café.",
    "zh.md": "三月下旬去京都看樱花，用Python记账。",
    "zh2.md": "北京的首都机场。",
    "ja.md": "東京タワーに行きました。",
    "ko.md": "서울에서 한국어를 공부합니다.",
    "Empty day.md": "",
    "old/gone.md": "cherry",
    ".obsidian/app.json": '{"userIgnoreFilters": ["old/", "/(/"]}',
}
KYOTO, PLANS = "trips/Kyoto.md", "trips/My plans.md"


@pytest.fixture
def opened(vault):
    return indexed(vault, NOTES)


def test_queries(opened):
    expected = {
        "When do the cherries bloom?": [KYOTO, PLANS],
        "studies CAFE": [PLANS],
        '"cherry trees"': [KYOTO],
        '"trees cherry"': [],
        'what wood is "trees cherry" made of, please tell': [PLANS, KYOTO],
        "cherry tag:#Travel/japan": [KYOTO],
        "cherry tag:travel -tag:travel/japan": [PLANS],
        'path:"my pl"': [PLANS],
        "京都": ["zh.md", "zh2.md", "ja.md"],
        '"京都看樱"': ["zh.md"],
        "ｐｙｔｈｏｎ": ["zh.md"],
        "タワー": ["ja.md"],
        "한국어": ["ko.md"],
        "empty": ["Empty day.md"],
        "": [],
        "(((": [],
    }
    assert {query: [hit.path for hit in opened.search(query)] for query in expected} == expected


def test_a_hit_names_the_line(opened):
    [hit] = opened.search("bloom", folders=["Trips"])
    assert (hit.title, hit.heading, hit.line, hit.passage_line) == ("Kyoto", "Spring", 11, 8)
    assert hit.snippet == "The cherry trees bloom in late March."
    assert parse_query("Tree 樱花").highlights("street trees 樱花") == [(7, 12), (13, 15)]
    assert opened.search("bloom", folders=["trip"]) == []


def test_a_word_is_found_at_every_letter_as_it_is_typed(opened):
    for size in range(2, len("optimization") + 1):
        assert [h.path for h in opened.search("optimization"[:size], unfinished=True)] == [PLANS]


def test_any_text_is_a_query(opened):
    pieces = [*'"\\():-*[]\0 \ud800京', "tag:", "path:", "AND", "cherry", "x" * 300]

    @given(st.lists(st.sampled_from(pieces)).map("".join) | st.text(), st.booleans())
    def check(query, unfinished):
        assert {hit.path for hit in opened.search(query, unfinished=unfinished)} <= NOTES.keys()

    check()


def test_terms():
    assert terms("Running 京都市") == ["run", "京", "京都", "都", "都市", "市"]
    assert (query_terms("the trees"), query_terms("to be")) == (["tree"], ["to", "be"])
