"""The rules file: the user's guidance for agents, and the folders that it closes to them."""

import re
from dataclasses import dataclass
from typing import Any

from echoink_tui.errors import EchoInkError, reason
from echoink_tui.i18n import _
from echoink_tui.vault.properties import read_frontmatter
from echoink_tui.vault.scan import UnreadableNote
from echoink_tui.vault.vault import Vault

MAX_RULES_BYTES = 200_000

_OLDER_PROFILE = re.compile(
    r"<!-- codex-echoink-vault-profile:start -->\s*(?:```\w*|---)?(.*?)(?:```|---)?\s*"
    r"<!-- codex-echoink-vault-profile:end -->",
    re.DOTALL,
)
_NO = ("", "false", "no", "off")


class BadRules(EchoInkError):
    """No run that writes may start."""


@dataclass(frozen=True)
class Rules:
    path: str
    text: str
    language: str
    """As the file names it, such as `en` or `zh-CN`; empty where it names none."""
    protected: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()


def read_rules(vault: Vault, path: str) -> Rules:
    text = _read(vault, path)
    older = _OLDER_PROFILE.search(text)
    profile = read_frontmatter(f"---\n{older[1].strip()}\n---\n" if older else text.lstrip())
    if profile.error:
        raise _bad(
            path, _("its properties are not valid YAML: {error}").format(error=profile.error)
        )
    automation = _lowered(_lowered(profile.values).get("automation"))
    if str(automation.get("delete", "")).lower() not in _NO:
        raise _bad(path, _("automation.delete must be false, since runs never delete"))
    if str(automation.get("merge") or "confirm").lower() not in ("confirm", "never", "auto"):
        raise _bad(path, _("automation.merge must be confirm, never or auto"))
    protected, ignored = (
        tuple(_folder(name) for item in profile.strings(key) for name in item.split(","))
        for key in ("protected_paths", "ignored_paths")
    )
    return Rules(path, text, next(iter(profile.strings("language")), ""), protected, ignored)


def language_of(vault: Vault, path: str) -> str:
    """For the commands that work without rules."""
    try:
        return read_rules(vault, path).language
    except BadRules:
        return ""


def _read(vault: Vault, path: str) -> str:
    try:
        file = vault.locate(path)
        if not file.is_file():
            raise BadRules(
                _("The rules file {path} is missing.").format(path=path),
                _("Run /init to see what a wiki needs, and /init confirm to create it."),
            )
        if file.stat().st_size > MAX_RULES_BYTES:
            raise _bad(path, _("it is over the limit of 200,000 bytes"))
        text = file.read_text("utf-8-sig")
    except UnreadableNote as error:
        raise _bad(path, _("it is hidden, or lies outside the vault")) from error
    except OSError as error:
        raise _bad(path, reason(error)) from error
    except UnicodeDecodeError as error:
        raise _bad(path, _("it is not UTF-8 text")) from error
    if "\0" in text:
        raise _bad(path, _("it holds a NUL character"))
    if not text.strip():
        raise _bad(path, _("it is empty"))
    return text


def _bad(path: str, why: str) -> BadRules:
    return BadRules(
        _("The rules file {path} cannot be used: {why}.").format(path=path, why=why),
        _("Mend it, or move it away and run /init confirm for a new one."),
    )


def _lowered(values: Any) -> dict[str, Any]:
    return {key.lower(): value for key, value in values.items()} if isinstance(values, dict) else {}


def _folder(written: str) -> str:
    return written.strip().replace("\\", "/").removeprefix("./").rstrip("*").strip("/")
