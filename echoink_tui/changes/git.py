"""Reads a Git working tree's uncommitted changes, without running anything that it configures."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _

_SECONDS = 60
_HARMLESS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "diff.autoRefreshIndex": "false",
}


class WorkingTree:
    """Paths are relative to `folder`, which may lie deeper in the repository."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._settings = folder, dict(_HARMLESS)
        for key in self._names("config", "-z", "--name-only", "--get-regexp", r"^filter\."):
            self._settings[key] = "false" if key.endswith(".required") else ""

    def changed_paths(self) -> list[str]:
        """Those that may differ from the last commit. None do where there is no repository."""
        compare = ("diff-index", "-z", "--name-only", "--relative", "--ignore-submodules=all")
        has_commit = self._run("rev-parse", "--verify", "HEAD") is not None
        known = self._names(*compare, "HEAD") if has_commit else self._names("ls-files", "-z")
        return sorted({*known, *self._names("ls-files", "-z", "--others", "--exclude-standard")})

    def committed(self, path: str) -> bytes | None:
        return self._run("cat-file", "blob", f"HEAD:./{path}")

    def _names(self, *arguments: str) -> list[str]:
        return os.fsdecode(self._run(*arguments) or b"").split("\0")[:-1]

    def _run(self, *arguments: str) -> bytes | None:
        environment = os.environ | {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "none"}
        environment["GIT_CONFIG_COUNT"] = str(len(self._settings))
        for number, (key, value) in enumerate(self._settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        try:
            with suppress(FileNotFoundError, subprocess.CalledProcessError):
                return subprocess.check_output(
                    ["git", *arguments],
                    cwd=self._folder,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    timeout=_SECONDS,
                )
        except subprocess.TimeoutExpired as error:
            raise EchoInkError(
                _("Git did not answer within a minute."), _("See whether git status works there.")
            ) from error
        return None
