"""Turns what the user points at into attachments: snapshots, within limits, never private."""

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

import anyio

from echoink_tui.errors import EchoInkError, reason
from echoink_tui.i18n import _
from echoink_tui.plaintext import plain
from echoink_tui.protocol.requests import Attachment
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.vault.names import is_canvas, is_note
from echoink_tui.vault.note import parse_note
from echoink_tui.workspace.images import ENDINGS, MOST_IMAGES, image_attachment
from echoink_tui.workspace.notes import vault_of
from echoink_tui.workspace.workspace import Workspace

_LISTED_FILES = 300
_TYPED_IMAGE = re.compile(
    rf"""(?:^|(?<=\s))(?:(["'])([^"'\n]+(?:{"|".join(map(re.escape, ENDINGS))}))\1"""
    rf"""|((?:\\ |\S){{1,400}}(?:{"|".join(map(re.escape, ENDINGS))}))(?!\w))""",
    re.IGNORECASE,
)
_SEARCHED_CHARACTERS = 4_000


class Withheld(EchoInkError):
    def __init__(self, path: str) -> None:
        super().__init__(
            _("{path} has an excluded tag, so it is not given to agents.").format(path=path),
            _("Remove the tag from the note, or change the excluded tags in Settings."),
        )


async def snapshot_of(workspace: Workspace, path: str, *, saved: bool = True) -> list[Attachment]:
    """A note with the images that it embeds, a file, an image, or a folder's listing.

    `path` is relative to the vault, or absolute. `saved` says whether the conversation is.
    """
    return await anyio.to_thread.run_sync(_snapshot, workspace, path, saved)


async def snapshots_of(
    workspace: Workspace, paths: Sequence[str], *, saved: bool
) -> list[Attachment]:
    """All that goes with one turn. Too many images are refused before any is scaled."""
    _check_image_count([path for path in paths if path.lower().endswith(ENDINGS)])
    attachments = [
        item for path in paths for item in await snapshot_of(workspace, path, saved=saved)
    ]
    check_limits(workspace, attachments)
    return attachments


async def selection_of(
    workspace: Workspace, path: str, text: str, first_line: int, last_line: int
) -> Attachment:
    privacy = workspace.settings.get(PrivacySettings)
    if await anyio.to_thread.run_sync(vault_of(workspace).is_excluded, path, privacy):
        raise Withheld(path)
    lines = f":{first_line}" + (f"-{last_line}" if last_line > first_line else "")
    return Attachment("selection", path + (lines if first_line else ""), plain(text), path)


async def with_mentioned(
    workspace: Workspace,
    text: str,
    chosen: Sequence[Attachment],
    offered_note: str | None = None,
    *,
    saved: bool = True,
) -> list[Attachment]:
    """The chosen attachments, the note in the reader, and images whose paths `text` holds."""
    attachments = [*chosen]
    if offered_note and all(item.path != offered_note for item in chosen):
        with suppress(Withheld):
            attachments[:0] = await snapshot_of(workspace, offered_note, saved=saved)
    for match in _TYPED_IMAGE.finditer(text[:_SEARCHED_CHARACTERS]):
        path = match[2] or match[3].replace("\\ ", " ")
        if await anyio.to_thread.run_sync(os.path.isfile, _absolute(workspace, path)):
            attachments += await snapshot_of(workspace, path, saved=saved)
    unique = [*{item.label: item for item in attachments}.values()]
    check_limits(workspace, unique)
    return unique


def dropped_images(pasted: str) -> list[str]:
    """Terminals paste a dropped file as its path, quoted or escaped, or as a file URL."""
    pasted = pasted.strip()
    if len(pasted) > _SEARCHED_CHARACTERS or not pasted.strip("'\"").lower().endswith(ENDINGS):
        return []
    readings = [[pasted]]
    with suppress(ValueError):
        readings.append(shlex.split(pasted))
    for words in readings:
        paths = [unquote(urlsplit(w).path) if w.startswith("file://") else w for w in words]
        if all(
            os.path.isabs(p) and p.lower().endswith(ENDINGS) and os.path.isfile(p) for p in paths
        ):
            return paths
    return []


def check_limits(workspace: Workspace, attachments: Sequence[Attachment]) -> None:
    _check_image_count([item.label for item in attachments if item.kind == "image"])
    if sum(len(item.text) for item in attachments) > _most_characters(workspace):
        raise _too_long(workspace, max(attachments, key=lambda item: len(item.text)).label)


def _check_image_count(labels: Sequence[str]) -> None:
    if len(labels) > MOST_IMAGES:
        raise EchoInkError(
            _("{path} is over the limit of 8 images for one turn.").format(path=labels[-1]),
            _("Remove some, or send them in two turns."),
        )


def _most_characters(workspace: Workspace) -> int:
    return workspace.harness.chat_settings.attachment_characters


def _too_long(workspace: Workspace, label: str) -> EchoInkError:
    cause = _("{path} takes the attached text over the limit of {limit:,} characters.")
    return EchoInkError(
        cause.format(path=label, limit=_most_characters(workspace)),
        _("Attach a selection, name the file for the agent to read, or raise the limit."),
    )


def _absolute(workspace: Workspace, path: str) -> Path:
    return Path(os.path.normpath(workspace.root / os.path.expanduser(path)))


def _snapshot(workspace: Workspace, path: str, saved: bool) -> list[Attachment]:
    file = _absolute(workspace, path)
    real = Path(os.path.realpath(file))
    inside = next((p for p in (file, real) if p.is_relative_to(workspace.root)), None)
    label = inside.relative_to(workspace.root).as_posix() if inside else str(file)
    if inside and not real.is_relative_to(workspace.root):
        vault_of(workspace).locate(label)  # refuses a link that the user has not approved
    try:
        if real.is_dir():
            return [_listing(workspace, real, label)]
        if not real.is_file():
            raise EchoInkError(
                _("There is no file {path}.").format(path=label), _("Check the path.")
            )
        if real.suffix.lower() in ENDINGS:
            return [image_attachment(workspace.home, real, label, saved=saved)]
        return _text(workspace, real, label, in_vault=inside is not None, saved=saved)
    except OSError as error:
        raise EchoInkError(
            _("{path} cannot be read: {error}.").format(path=label, error=reason(error)),
            _("Check that the file is there and that you may read it."),
        ) from error


def _text(
    workspace: Workspace, file: Path, label: str, in_vault: bool, saved: bool
) -> list[Attachment]:
    vault, privacy = vault_of(workspace), workspace.settings.get(PrivacySettings)
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        text = stream.read(_most_characters(workspace) + 1)
    if len(text) > _most_characters(workspace):
        raise _too_long(workspace, label)
    note = parse_note(text) if is_note(label) or is_note(file.name) else None
    if note is None and "\0" in text:
        raise EchoInkError(
            _("{path} is neither text nor an image.").format(path=label),
            _("Name it in your message instead, for the agent to open."),
        )
    if (note and privacy.excludes(note.possible_tags)) or (
        is_canvas(label) and vault.is_excluded(label, privacy)
    ):
        raise Withheld(label)
    attachments = [Attachment("note" if note else "file", label, plain(text), label)]
    embeds = [link for link in note.links if link.embed] if note and in_vault else []
    if targets := [link.target for link in embeds if link.path.lower().endswith(ENDINGS)]:
        vault.catch_up()
        found = dict.fromkeys(filter(None, (vault.resolve(target, label) for target in targets)))
        for path in [*found][:MOST_IMAGES]:
            with suppress(EchoInkError):  # the note is still worth sending without a broken picture
                attachments.append(
                    image_attachment(workspace.home, vault.locate(path), path, saved=saved)
                )
    return attachments


def _listing(workspace: Workspace, folder: Path, label: str) -> Attachment:
    if folder.is_relative_to(workspace.root):
        vault, below = vault_of(workspace), folder.relative_to(workspace.root).as_posix()
        private = vault.excluded(workspace.settings.get(PrivacySettings))
        names = [path for path in vault.files(below.removeprefix(".")) if path not in private]
    else:
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    more = [f"… {len(names) - _LISTED_FILES} more"] if len(names) > _LISTED_FILES else []
    return Attachment("folder", f"{label}/", plain("\n".join(names[:_LISTED_FILES] + more)), label)
