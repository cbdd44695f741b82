"""`/init`: shows, and on `confirm` creates, what a wiki needs. It overwrites and moves nothing."""

import os
import re
import stat
from collections.abc import Iterator

from anyio.to_thread import run_sync

from echoink_tui.changes.entries import Entry
from echoink_tui.changes.writing import Write
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _, in_language, language
from echoink_tui.knowledge.contents import INDEX, empty_index
from echoink_tui.knowledge.registry import tracker_text
from echoink_tui.knowledge.rules import language_of
from echoink_tui.knowledge.service import Knowledge
from echoink_tui.knowledge.spelling import as_code, link_to, listing
from echoink_tui.knowledge.staged import origin_of, refuse_if_read_only
from echoink_tui.protocol.events import AnswerReplaced
from echoink_tui.vault.fingerprints import is_source
from echoink_tui.vault.names import is_note
from echoink_tui.vault.scan import UnreadableNote
from echoink_tui.vault.sources import TRACKER
from echoink_tui.vault.vault import Vault

_CONFIRMATIONS = ("confirm", "apply", "确认", "执行", "开始")
_FOLDERS = ("raw", "wiki", "projects", "outputs", "inbox", "journal")
_KNOWN = re.compile(
    rf"(?:{'|'.join(_FOLDERS)}|templates|assets|archive)/|(?:readme|agents|claude|gemini)\.md", re.I
)
_ROUTES = (
    (
        "journal/",
        re.compile(
            r"\b(?:diary|journal|daily note)\b|日记|\A[^\n]*\d{4}-\d\d-\d\d[^/\n]{0,4}\.md\n", re.I
        ),
    ),
    ("projects/", re.compile(r"\b(?:projects?|roadmap|milestones?)\b|项目|需求", re.I)),
    ("outputs/", re.compile(r"\b(?:drafts?|reports?)\b|草稿|报告|文案", re.I)),
    ("raw/articles/", re.compile(r"https?://|\bclippings?\b|剪藏|摘录|转载", re.I)),
)
_SCANNED = 220
_SUGGESTED = 80
_OPENING = 4000
_PROFILE = """\
---
echoink_profile_version: 1
language: {language}
protected_paths: [templates]
ignored_paths: []
automation:
  delete: false
  merge: confirm
---
"""


async def initialise(knowledge: Knowledge, run: TurnRun, text: str) -> None:
    vault, rules_file = knowledge.vault, knowledge.rules_file
    if text.lower().rstrip(".。!！") not in _CONFIRMATIONS:
        await knowledge.catch_up()
        run.emit(AnswerReplaced(await run_sync(_preview, vault, rules_file)))
        return
    refuse_if_read_only(run)
    origin = origin_of(run, "init")
    async with knowledge.serial(run):
        writes = await run_sync(_missing, vault, rules_file)
        await knowledge.changes.change(lambda history: origin.apply(history, writes))
    lines = listing(_("Created"), [*map(_shown, writes)]) or [_("Nothing was missing."), ""]
    advice = _(
        "Say in {rules} how you want the wiki kept, put sources into `raw/`, and run "
        "`/maintain`. `/check` audits the vault."
    )
    run.emit(AnswerReplaced("\n".join([*lines, advice.format(rules=link_to(rules_file))])))


def _preview(vault: Vault, rules_file: str) -> str:
    writes = _missing(vault, rules_file)
    lines = listing(_("`/init confirm` would create"), [*map(_shown, writes)])
    rules = next((write.new for write in writes if write.path == rules_file), None)
    if isinstance(rules, bytes):
        lines += [
            "**" + _("The rules would begin as") + "**",
            "",
            "```",
            rules.decode().strip(),
            "```",
            "",
        ]
    places = [f"{link_to(path)} → `{folder}`" for path, folder in _suggestions(vault, rules_file)]
    lines += listing(_("Where your notes could go. Nothing is moved for you"), places, _SUGGESTED)
    closing = _("Nothing was written. Send `/init confirm` to go ahead.")
    return "\n".join([*lines, closing if writes else _("The vault has all that a wiki needs.")])


def _missing(vault: Vault, rules_file: str) -> list[Write]:
    with in_language(language_of(vault, rules_file)):
        sources = _(
            "Put sources here: Markdown, text, HTML, PDF, Word or images. No run ever edits them."
        )
        files = {
            rules_file: _new_rules(),
            INDEX: empty_index(),
            "raw/index.md": f"---\ntype: index\n---\n# {_('Sources')}\n\n{sources}\n",
            TRACKER: tracker_text("", {}),
        }
    folder = Entry(stat.S_IFDIR | stat.S_IMODE(vault.root.stat().st_mode), b"")
    writes = [Write(name, folder, None) for name in _FOLDERS]
    writes += [Write(path, text.encode(), None) for path, text in files.items()]
    return [write for write in writes if not os.path.lexists(vault.root / write.path)]


def _new_rules() -> str:
    sections = (
        (_("Domains"), _("One folder in `wiki/` for each lasting field of interest.")),
        (_("Routing preferences"), _("Add to an existing page before starting a new one.")),
        (_("Journal format"), _("Follow the latest entries.")),
        (_("Extra constraints"), _("Where two sources disagree, say so and quote both.")),
        (_("Special folders"), _("`templates/` is not part of the wiki.")),
    )
    body = "".join(f"\n## {title}\n\n{text}\n" for title, text in sections)
    profile = _PROFILE.format(language="zh-CN" if language() == "zh" else "en")
    heading = _("Rules for this wiki")
    return f"{profile}# {heading}\n{body}"


def _shown(write: Write) -> str:
    return as_code(write.path + "/" * isinstance(write.new, Entry))


def _suggestions(vault: Vault, rules_file: str) -> Iterator[tuple[str, str]]:
    strays = [
        path
        for path in vault.files()
        if path != rules_file and not _KNOWN.match(path) and is_source(f"raw/x/{path}")
    ]
    for path in strays[:_SCANNED]:
        if not (is_note(path) or path.lower().endswith((".txt", ".markdown"))):
            yield path, "raw/attachments/"
            continue
        try:
            sample = f"{path}\n{vault.read_text(path)[:_OPENING]}"
        except UnreadableNote:
            continue
        yield path, next((folder for folder, words in _ROUTES if words.search(sample)), "inbox/")
