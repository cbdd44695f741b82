from datetime import date, datetime

import pytest

from echoink_tui.errors import EchoInkError
from echoink_tui.reports.days import named_day, working_day
from echoink_tui.reports.weekly import parse_request

TODAY = date(2027, 1, 6)  # a Wednesday


@pytest.mark.parametrize(("now", "day"), [("00:00", 5), ("05:59", 5), ("06:00", 6), ("23:59", 6)])
def test_the_working_day_runs_to_six_next_morning(now, day):
    assert working_day(datetime.fromisoformat(f"{TODAY} {now}")) == date(2027, 1, day)


@pytest.mark.parametrize(
    ("request_text", "day"),
    [
        ("2026-07-20", "2026-07-20"),
        ("for 2026/7/2, briefly", "2026-07-02"),
        ("２０２６.０７.２０", "2026-07-20"),
        ("补写2026年7月20日的日记", "2026-07-20"),
        ("1月2日", "2027-01-02"),
        ("12月30号", "2026-12-30"),
        ("Yesterday", "2027-01-05"),
        ("the day before yesterday", "2027-01-04"),
        ("前天的", "2027-01-04"),
        ("明天", "2027-01-07"),
        ("note that I call Ann tomorrow", None),
        ("", None),
    ],
)
def test_the_day_that_a_request_names(request_text, day):
    assert named_day(request_text, TODAY) == (day and date.fromisoformat(day))


@pytest.mark.parametrize("typed", ["2027-02-30", "01/02/2027", "13月1日", "0001-01-01"])
def test_an_impossible_or_ambiguous_date_is_refused(typed):
    with pytest.raises(EchoInkError, match="year first"):
        named_day(typed, TODAY)


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [
        ("", "False 2026-12-28 2027-01-03"),
        ("Agent", "True 2026-12-28 2027-01-03"),
        ("this week", "False 2027-01-04 2027-01-06"),
        ("agent this", "True 2027-01-04 2027-01-06"),
        ("本周非知识库", "True 2027-01-04 2027-01-06"),
        ("agent 2026-12-20", "True 2026-12-14 2026-12-20"),
    ],
)
def test_the_week_that_a_request_names(request_text, expected):
    wanted = parse_request(request_text, TODAY)
    assert f"{wanted.is_chat} {wanted.period.first} {wanted.period.last}" == expected


@pytest.mark.parametrize("typed", ["agnet", "2027-02-01"])
def test_a_slip_does_not_make_another_review(typed):
    with pytest.raises(EchoInkError):
        parse_request(typed, TODAY)
