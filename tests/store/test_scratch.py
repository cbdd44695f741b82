import subprocess
import sys

import pytest

from echoink_tui.store.scratch import remove_abandoned_scratch, scratch_folder

DIES = """
import os
from echoink_tui.store.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "secret").write_text("words")
    os._exit(0)
"""


@pytest.mark.parametrize("has_runtime_folder", [False, True])
def test_only_the_folder_of_a_dead_process_is_swept(home, monkeypatch, has_runtime_folder):
    if has_runtime_folder:
        (home / "run").mkdir()
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(home / "run"))
    subprocess.run([sys.executable, "-c", DIES], check=True)
    with scratch_folder() as living:
        (living / "secret").write_text("words")
        assert living.is_relative_to(home / "run") == has_runtime_folder
        assert len([*home.rglob("secret")]) == 2
        remove_abandoned_scratch()
        assert [*home.rglob("secret")] == [living / "secret"]
    assert [*home.rglob("secret")] == []


def test_what_a_link_in_it_leads_to_stays(home):
    (home / "login").mkdir()
    (home / "login/token").write_text("t")
    with scratch_folder() as folder:
        (folder / "login").symlink_to(home / "login")
    assert (home / "login/token").read_text() == "t"
