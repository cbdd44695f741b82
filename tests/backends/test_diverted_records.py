"""In its throwaway folder an agent finds its settings and login, and none of its records."""

from pathlib import Path

import pytest

from echoink_tui.backends.catalog import KNOWN
from echoink_tui.backends.profile import Start
from echoink_tui.backends.session import SessionSpec
from tests.support.notes import write_notes


@pytest.mark.parametrize(
    ("agent", "variable", "folder", "login", "record"),
    [
        ("opencode", "XDG_DATA_HOME", ".local/share", "opencode/auth.json", "opencode/opencode.db"),
        ("gemini", "GEMINI_CLI_HOME", ".", ".gemini/oauth_creds.json", ".gemini/tmp/chat.jsonl"),
        ("hermes", "HERMES_HOME", ".hermes", "auth.json", "state.db"),
        ("hermes", "HERMES_HOME", ".hermes", "profiles/work/.env", "profiles/work/state.db"),
    ],
)
def test_a_renewed_login_reaches_the_agents_own_folder(
    home, tmp_path, agent, variable, folder, login, record
):
    write_notes(home / folder, {login: "old", record: "said"})
    profile = KNOWN[agent]
    start = Start(
        SessionSpec(agent, home, "read-only"), agent, profile.settings(), {"HOME": str(home)}
    )
    seen = Path(profile.divert_records(start, tmp_path)[variable])
    assert (seen / login).read_text() == "old"
    assert not (seen / record).exists()
    (seen / login).write_text("renewed")
    assert (home / folder / login).read_text() == "renewed"
