"""The sources and notes that quotes are checked against: always the vault's own, never a copy."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from echoink_tui.errors import reason
from echoink_tui.i18n import _
from echoink_tui.knowledge.extraction import UnreadableSource, extract_text, is_image, is_slow
from echoink_tui.knowledge.matching import SourceText
from echoink_tui.store.paths import private_dir, write_private
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.vault.fingerprints import MAX_SOURCE_BYTES, fingerprint
from echoink_tui.vault.names import is_note
from echoink_tui.vault.scan import MAX_NOTE_BYTES, UnreadableNote
from echoink_tui.vault.vault import Vault

_KEPT_OPEN = 32


@dataclass(frozen=True)
class Edition:
    """A file as it was when it was read."""

    path: str
    fingerprint: str
    size: int
    mtime: float
    """In milliseconds."""


@dataclass(frozen=True)
class Document:
    edition: Edition
    text: SourceText
    """Empty for an image."""


class Library:
    """Its calls block. A file that is read again soon gives the same edition.

    Give `privacy` whenever an agent may learn of the text.
    """

    def __init__(self, vault: Vault, privacy: PrivacySettings | None = None) -> None:
        self._vault = vault
        self._privacy = privacy
        self.open = lru_cache(_KEPT_OPEN)(self._read)
        """Raises `UnreadableSource`."""

    def text(self, path: str) -> SourceText | None:
        try:
            return None if is_image(path) else self.open(path).text
        except UnreadableSource:
            return None

    def is_private(self, path: str) -> bool:
        """By its tags. A note that cannot be read is refused too, but when it is opened."""
        return bool(self._privacy and self._privacy.excludes(self._vault.tags_of(path)))

    def _read(self, path: str) -> Document:
        try:
            file = self._vault.locate(path)
            status = file.stat()
            if status.st_size > MAX_SOURCE_BYTES:
                raise UnreadableSource(_("It is over the limit of 100 MiB."), _("Split it."))
            data = file.read_bytes()
        except UnreadableNote as error:
            raise UnreadableSource(error.cause, error.next_step) from error
        except OSError as error:
            raise UnreadableSource(
                _("It cannot be read: {error}.").format(error=reason(error)),
                _("Check that the file is there and that you may read it."),
            ) from error
        if is_note(path) and len(data) > MAX_NOTE_BYTES:
            raise UnreadableSource(
                _("It is over the limit of 20 MiB for a note."), _("Split it, or save it as .txt.")
            )
        if self._privacy and self._vault.is_excluded(path, self._privacy):
            raise UnreadableSource(_("It has an excluded tag, so no agent may read it."))
        edition = Edition(path, fingerprint(path, data), len(data), status.st_mtime_ns / 1e6)
        return Document(edition, SourceText("" if is_image(path) else self._text(edition, data)))

    def _text(self, edition: Edition, data: bytes) -> str:
        if not is_slow(edition.path):
            return extract_text(edition.path, data)
        # One file a path, so that a new edition replaces the text of the old.
        kept = self._kept_texts() / hashlib.sha256(edition.path.encode()).hexdigest()
        mark, _newline, text = (kept.read_bytes().decode() if kept.exists() else "").partition("\n")
        if mark != edition.fingerprint:
            text = extract_text(edition.path, data).encode(errors="replace").decode()
            write_private(kept, f"{edition.fingerprint}\n{text}".encode())
        return text

    def _kept_texts(self) -> Path:
        return private_dir(self._vault.home.cache, "texts")
