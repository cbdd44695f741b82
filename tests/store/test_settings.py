from dataclasses import dataclass

import pytest

from echoink_tui.store.paths import write_private
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.store.settings import Section, Settings, SettingsError, setting


@dataclass(frozen=True)
class Alarm(Section):
    key = "alarm"
    title = "Alarm"

    at: str = setting("09:00", "When")
    repeats: int = setting(1, "How often")
    loud: bool = setting(False, "How")


def written(text, vault=None):
    settings = Settings(vault)
    write_private(settings.path, text.encode())
    return settings


@pytest.mark.parametrize("form", [str, lambda t: "\ufeff" + t, lambda t: t.replace("\n", "\r\n")])
def test_values_get_their_declared_types_however_the_file_is_saved(form):
    settings = written(form("alarm:\n  at: 21:30\n  repeats: 3\n  loud: Yes\n"))
    assert settings.get(Alarm) == Alarm("21:30", 3, True)


def test_a_vault_overrides_single_values(vault):
    text = f"alarm: {{at: '07:00', repeats: 2}}\nvaults:\n  {vault}/:\n    alarm: {{repeats: 5}}\n"
    assert written(text, vault).get(Alarm) == Alarm("07:00", 5)
    assert Settings(vault.parent).get(Alarm) == Alarm("07:00", 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# mine\nalarm:\n  repeats: often\n", "line 3: alarm.repeats"),
        ("alarm:\n  at: x\n  colour: red\n", "line 3: alarm.colour: There is no such setting"),
        ("alarm:\n  at: x\n loud: true\n", "line 3"),
        ("alarm: 7\n", "line 1: alarm: Expected"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_never_overwritten(text, expected):
    settings = written(text)
    with pytest.raises(SettingsError, match=expected):
        settings.get(Alarm)
    with pytest.raises(SettingsError):
        settings.update(Alarm, loud=True)
    assert settings.path.read_text() == text


def test_a_misspelt_section_is_an_error_and_the_last_good_values_stay():
    settings = written("alarm: {repeats: 2}\n")
    settings.reload([Alarm])
    settings.path.write_text("alarm: {repeats: 3}\nalram: {}\n")
    with pytest.raises(SettingsError, match="line 2: alram"):
        settings.reload([Alarm])
    assert settings.get(Alarm).repeats == 2


@pytest.mark.parametrize("text", ["# mine\n", "# mine\nalarm:\n  at: 21:30\n"])
def test_an_update_keeps_comments_and_is_private(text, vault):
    settings = written(text, vault)
    settings.update(Alarm, at="21:30", repeats=4)
    settings.update(Alarm, for_vault=True, loud=True)
    assert Settings(vault).get(Alarm) == Alarm("21:30", 4, True)
    assert Settings().get(Alarm) == Alarm("21:30", 4, False)
    assert settings.path.read_text().startswith("# mine\n")
    assert settings.path.stat().st_mode & 0o777 == 0o600


def test_excluded_tags_match_in_any_case_and_nested():
    excludes = PrivacySettings().excludes
    assert [excludes([tag]) for tag in ("#Private", "sensitive/health", "privateer")] == [
        True,
        True,
        False,
    ]
