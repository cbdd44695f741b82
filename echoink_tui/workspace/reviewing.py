"""`/review`: the agent reads the changes and comments, with no right to write."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product, starmap
from pathlib import Path
from typing import NamedTuple

from echoink_tui.changes.contents import Version
from echoink_tui.changes.diff import is_binary
from echoink_tui.changes.entries import read_entry
from echoink_tui.changes.folding import LARGEST_COMPARED, standing
from echoink_tui.changes.git import WorkingTree
from echoink_tui.changes.history import History
from echoink_tui.changes.overview import combine
from echoink_tui.changes.patch import text_patch
from echoink_tui.changes.records import WHOLE
from echoink_tui.changes.text import as_text
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _, ngettext
from echoink_tui.protocol.events import NoticeRaised, TextArrived
from echoink_tui.protocol.requests import Attachment
from echoink_tui.store.paths import is_inside
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.vault.privacy import is_private
from echoink_tui.workspace.changes import VaultChanges
from echoink_tui.workspace.workspace import Workspace

_REQUEST = (
    "Review the changes in the quoted diff. Change nothing. Report mistakes, lost content, broken"
    " links and whatever else needs another look, the most serious first, each with its file."
)
_OURS_AND_OBSIDIANS = {".echoink", ".obsidian"}
_NOT_TEXT = b"\0"


class _File(NamedTuple):
    old_path: str
    old: bytes | None
    path: str
    new: bytes | None


async def review_changes(workspace: Workspace, run: TurnRun, focus: str) -> None:
    request, privacy = run.request, workspace.settings.get(PrivacySettings)
    room = run.harness.chat_settings.attachment_characters

    def readable(files: Iterable[_File], folder: Path) -> Iterator[_File]:
        """A diff would show the agent what an export folder holds."""
        for file in files:
            places = product((folder / file.old_path, folder / file.path), request.export_folders)
            if not any(starmap(is_inside, places)):
                yield file

    def gather(history: History) -> tuple[str, str, list[str]]:
        folder = Path(request.workspace)
        patch, notices = _patch(readable(_uncommitted(folder), folder), privacy, room)
        if patch or notices:
            return "uncommitted Git changes", patch, notices
        files = readable(_of_conversation(history, run.conversation.id), workspace.root)
        return "changes of this conversation", *_patch(files, privacy, room)

    label, patch, notices = await workspace.part(VaultChanges).call(gather)
    for notice in notices:
        run.emit(NoticeRaised(notice))
    if not patch:
        run.emit(TextArrived(_("There are no changes to review, in Git or in this conversation.")))
        return
    run.references.append(Attachment("reference", label, patch))
    text = f"{_REQUEST}\n\n{focus}".strip()
    await run.ask_agent(replace(request, text=text, permission="read-only"))


def _uncommitted(folder: Path) -> Iterator[_File]:
    tree = WorkingTree(folder)
    for path in tree.changed_paths():
        full = os.path.join(folder, path)
        # Behind a linked folder lies a file that is not the repository's.
        if os.path.realpath(os.path.dirname(full)) != os.path.dirname(folder.resolve() / path):
            yield _File(path, tree.committed(path), path, None)
        elif os.path.isfile(full) and os.path.getsize(full) > LARGEST_COMPARED:
            yield _File(path, None, path, _NOT_TEXT)
        elif not ((entry := read_entry(full)) and entry.is_folder):
            yield _File(path, tree.committed(path), path, entry.data if entry else None)


def _of_conversation(history: History, conversation: str) -> Iterator[_File]:
    def read(version: Version | None) -> bytes | None:
        if version is None:
            return None
        return history.contents.read(version) if version.is_kept else _NOT_TEXT

    for _change, parts in combine(history.contents, history.ledger.of_conversation(conversation)):
        standing_parts = [part for part in parts if part.reverted != WHOLE]
        if standing_parts and not parts[-1].is_folder:
            first = standing_parts[0]
            path, version = standing(history.contents, standing_parts[-1])
            yield _File(first.origin or first.path, read(first.before), path, read(version))


def _patch(files: Iterable[_File], privacy: PrivacySettings, room: int) -> tuple[str, list[str]]:
    """As much as fits, and what the user should know of the rest."""
    patches, notices, private = [], [], 0
    for file in files:
        old, new = (None if data is None else as_text(data) for data in (file.old, file.new))
        if (file.old_path, old) == (file.path, new) or _OURS_AND_OBSIDIANS & {
            *file.path.split("/")
        }:
            continue
        if is_private(file.old_path, old, privacy) or is_private(file.path, new, privacy):
            private += 1
            continue
        if any(is_binary(data) for data in (file.old, file.new) if data):
            patch = f"The binary file {file.path} changed.\n"
        else:
            old_path = "/dev/null" if old is None else file.old_path
            patch = text_patch(
                old_path, old or "", "/dev/null" if new is None else file.path, new or ""
            )
        patches.append(patch[:room])
        if (room := room - len(patch)) < 0:
            patches.append("\n(The diff is cut off here.)")
            notices.append(
                _("The changes are too long; those from {path} on are cut off.").format(
                    path=file.path
                )
            )
            break
    if private:
        text = ngettext(
            "{count} private note is left out.", "{count} private notes are left out.", private
        )
        notices.append(text.format(count=private))
    return "".join(patches), notices
