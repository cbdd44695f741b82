from datetime import date

import pytest

from echoink_tui.reports.journal_layout import journal_place

DAY = date(2027, 2, 1)  # a Monday


@pytest.mark.parametrize(
    ("notes", "path"),
    [
        ([], "journal/daily/2027-02/2027-02-01-周一.md"),
        (["journal/daily/2026-12/2026-12-30-周三.md"], "journal/daily/2027-02/2027-02-01-周一.md"),
        (["journal/daily/2026-12-30-周三.md"], "journal/daily/2027-02-01-周一.md"),
        (["Daily/2023-09-12.md", "Notes/2023-09-13.md"], "Daily/2027-02-01.md"),
        (["journals/2026_12_30.md"], "journals/2027_02_01.md"),
        (["Journal/2026/12/2026-12-30 Wednesday.md"], "Journal/2027/02/2027-02-01 Monday.md"),
        (["日记/2026年/12月/20261230 星期三.md"], "日记/2027年/02月/20270201 星期一.md"),
        (
            ["01-日记/2026-12-29.md", "01-日记/2026-12-30.md", "journal/2027-01-01.md"],
            "01-日记/2027-02-01.md",
        ),
        (["journal/2026-12-29.md", "journal/2027-02-01 Trip.md"], "journal/2027-02-01.md"),
        (["journal/2027-02-01 My day.md"], "journal/2027-02-01 My day.md"),
        (["journal/old/2027-02-01.md", "journal/2027-02-02.md"], "journal/old/2027-02-01.md"),
        (
            ["journal/weekly/2027-01-31.md", "journal/2027-13-40.md"],
            "journal/daily/2027-02/2027-02-01-周一.md",
        ),
    ],
)
def test_the_entry_goes_where_the_others_are(notes, path):
    assert journal_place(notes, DAY).path == path


def test_the_three_latest_earlier_entries_set_the_style():
    notes = [
        f"journal/2027-{day}.md" for day in ("01-01", "01-02", "01-03", "01-04", "02-01", "02-02")
    ]
    assert journal_place(notes, DAY).recent == tuple(notes[1:4])


def test_obsidians_setting_counts_unless_the_journal_is_kept_elsewhere():
    configured = "Log/2027/W05/2027-02-01.md"
    place = journal_place(["Log/2027/W04/2027-01-30.md"], DAY, configured)
    assert (place.path, place.recent) == (configured, ("Log/2027/W04/2027-01-30.md",))
    assert journal_place(["journal/2027-01-30.md"], DAY, configured).path == "journal/2027-02-01.md"
