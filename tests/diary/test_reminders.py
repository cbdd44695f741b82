from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from echoink_tui.diary.calls import Call
from echoink_tui.diary.errors import DiaryError
from tests.diary.support import files_with, opened
from tests.support.clock import Clock


@pytest.fixture
def diary(vault):
    return opened(vault, clock=Clock("2027-03-10 20:00"))  # a Wednesday


def rings(diary, hours, step=5):
    times = []
    for _step in range(hours * 60 // step):
        diary.clock.advance(minutes=step)
        times += [f"{diary.clock():%a %H:%M}" for _reminder in diary.due_reminders()]
    return times


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"at": "9pm"}, ["Wed 21:00", "Thu 21:00"]),
        ({"at": "19：50"}, ["Thu 19:50", "Fri 19:50"]),
        ({"at": "8:00", "days": ("fri", "mon")}, ["Fri 08:00"]),
        ({"minutes": 1000}, ["Thu 12:40", "Fri 05:20"]),
        ({"repeat": "once", "at": "07:30"}, ["Thu 07:30"]),
        ({"at": "2027/3/12 07:30"}, ["Fri 07:30"]),
        ({"at": "21:00", "enabled": False}, []),
    ],
)
def test_each_kind_rings_once_at_its_times(diary, rule, expected):
    diary.run(Call("set_reminder", **rule))
    assert rings(diary, 48, step=10) == expected


@pytest.mark.parametrize(("late", "count"), [(10, 1), (11, 0)])
def test_one_that_is_over_ten_minutes_late_is_skipped(diary, late, count):
    diary.run(Call("set_reminder", at="21:00"))
    diary.clock.advance(minutes=60 + late)
    assert len(diary.due_reminders()) == count


def test_an_hour_that_comes_twice_rings_once(diary):
    zone, start = ZoneInfo("America/New_York"), datetime.fromisoformat("2027-11-07 04:00Z")
    diary.clock.now = start.astimezone(zone)
    diary.run(Call("set_reminder", at="01:30"))
    rung = 0
    for step in range(24):
        diary.clock.now = (start + timedelta(minutes=10 * step)).astimezone(zone)
        rung += len(diary.due_reminders())
    assert rung == 1


def test_it_rings_in_one_process_and_without_its_prompt_while_locked(diary, vault, home):
    other = opened(vault, clock=diary.clock)
    diary.run(Call("set_reminder", at="21:00", prompt="MARK the interview"))
    diary.diary.lock()
    diary.clock.advance(hours=1)
    assert [reminder.prompt for reminder in diary.due_reminders()] == [""]
    assert other.due_reminders() == []
    diary.clock.advance(days=1)
    assert [reminder.prompt for reminder in other.due_reminders()] == ["MARK the interview"]
    assert files_with("MARK", vault, home) == []


def test_changing_and_deleting(diary):
    [first] = diary.run(Call("set_reminder", at="21:00", prompt="Why?")).reminders
    reply = diary.run(Call("set_reminder", id=first.id, at="22:15"))
    [shown] = reply.as_json(diary.clock())["reminders"]
    assert (shown["prompt"], shown["next"]) == ("Why?", "2027-03-10T22:15")
    assert diary.run(Call("delete_reminder", id=first.id)).reminders == ()


@pytest.mark.parametrize(
    "rule",
    [
        {},
        {"at": "25:00"},
        {"repeat": "weekly", "at": "8:00"},
        {"repeat": "interval", "minutes": 0},
        {"at": "2020-01-01 08:00"},
    ],
)
def test_a_rule_that_could_never_ring_is_refused(diary, rule):
    with pytest.raises(DiaryError):
        diary.run(Call("set_reminder", **rule))


def test_a_clock_set_back_repeats_no_slot_and_silences_no_interval(diary):
    [daily] = diary.run(Call("set_reminder", at="21:00")).reminders
    assert rings(diary, 2) == ["Wed 21:00"]
    diary.clock.advance(hours=-2)
    assert rings(diary, 2) == []
    diary.run(Call("set_reminder", id=daily.id, repeat="interval", minutes=60))
    diary.clock.advance(days=-7, minutes=30)
    assert rings(diary, 2) == ["Wed 23:00", "Thu 00:00"]
