from echoink_tui.changes.folding import compare
from echoink_tui.changes.overview import combine, sources
from echoink_tui.changes.undo import revert
from tests.changes.support import Turn, texts
from tests.support.notes import write_notes


def test_turns_combine_by_file_and_each_hunk_leads_back_to_its_turns(history, vault):
    write_notes(vault, {"a.md": "one\n\ntwo\n\nthree\n"})
    commands = [
        "sed -i s/three/3/ a.md; echo x > passing.md",
        "mv a.md b.md; rm passing.md",
        "sed -i 's/one/1\\n1/; s/3/III/' b.md",
    ]
    records = [Turn(history).run(command).finish() for command in commands]
    (combined,) = combine(history.contents, records)
    change = combined.change
    assert (change.origin, change.path, change.added, change.removed) == ("a.md", "b.md", 3, 2)
    first, last = sources(history.contents, combined, compare(history.contents, change))
    assert [part.record for part, _hunks in first] == [records[2].id]
    assert not revert(history, last).conflicts
    assert texts(vault) == {"b.md": "1\n1\n\ntwo\n\nthree\n"}
