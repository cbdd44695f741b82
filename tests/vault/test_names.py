import random

from echoink_tui.vault import name_cache
from echoink_tui.vault.finder import KINDS, NameMatch
from tests.support.notes import indexed, write_notes

TRIP = "b/Trip plan 2027.md"


def test_names_are_found_best_first(vault):
    aliases = "---\naliases: [Kyoto itinerary, 京都行程]\n---\n"
    opened = indexed(
        vault, {"a/Floorplan.md": "", TRIP: aliases, "Plan.md": "", "plans/map.png": ""}
    )

    def paths(typed, kinds=("note",)):
        return [match.path for match in opened.find(typed, 9, kinds)]

    assert paths("plan") == paths("PLAN.md") == ["Plan.md", TRIP, "a/Floorplan.md"]
    assert paths("Trip pl") == paths("2027 trip") == paths("tp27") == paths("b/tr") == [TRIP]
    assert paths("florrplan") == paths("floxrplan") == ["a/Floorplan.md"]
    assert paths("plan", ("folder", "file")) == ["plans", "plans/map.png"]
    assert opened.find("行程") == [NameMatch(TRIP, "note", "京都行程")]
    assert paths("zzz") == paths("\udc80") == []


def test_names_follow_the_disk_without_being_read_again(vault, monkeypatch):
    chance, words = random.Random(1), ["kiwi", "lime", "kiwi lime", "plum"]
    opened, sizes = indexed(vault, {f"still/{number}.md": "" for number in range(99)}), []
    opened.prepare_to_find()
    finder = name_cache.Finder
    for _step in range(40):
        file = vault / chance.choice(words) / f"{chance.choice(words)}.md"
        if file.exists() and chance.random() < 0.7:
            file.unlink()
        else:
            write_notes(vault, {file: f"---\naliases: {chance.choice(['fig', 'yam'])}\n---\n"})
        fresh = indexed(vault)
        for typed in ("kiwi", "lime k", "fig", "yam", "plm"):
            expected = set(fresh.find(typed, 99, KINDS))
            with monkeypatch.context() as patch:
                patch.setattr(
                    name_cache, "Finder", lambda rows: sizes.append(len(rows)) or finder(rows)
                )
                assert set(opened.find(typed, 99, KINDS)) == expected
    assert 0 < max(sizes) < 99
