"""One vault: its notes, links and search. Every call blocks and is safe from any thread."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from echoink_tui.errors import EchoInkError, reason
from echoink_tui.i18n import _
from echoink_tui.store.home import VaultHome
from echoink_tui.vault import scan
from echoink_tui.vault.index import DamagedIndex, Index, discard_index, noticing_damage
from echoink_tui.vault.names import folder_of, is_canvas, is_note, lineage
from echoink_tui.vault.obsidian import ignored_files
from echoink_tui.vault.update import Progress, update

if TYPE_CHECKING:
    from echoink_tui.store.privacy import PrivacySettings
    from echoink_tui.vault.finder import Kind, NameMatch
    from echoink_tui.vault.live import LiveIndex
    from echoink_tui.vault.name_cache import NameCache
    from echoink_tui.vault.note import Note
    from echoink_tui.vault.search import Hit
    from echoink_tui.vault.watch import Watcher

T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Backlink:
    path: str
    line: int
    target: str


class Vault:
    """Answers come from the index as it stands: call `catch_up` first where that matters."""

    def __init__(self, home: VaultHome) -> None:
        self.home = home
        self.root = home.root
        self._opened: Index | None = None
        self._names: NameCache | None = None
        self._lock = threading.RLock()
        self._live: LiveIndex | None = None

    @cached_property
    def watcher(self) -> "Watcher":
        from echoink_tui.vault.watch import Watcher

        return Watcher(self.root)

    @property
    def live(self) -> "LiveIndex":
        """Once started, it runs the watcher and keeps the index current."""
        from echoink_tui.vault.live import LiveIndex

        with self._lock:
            self._live = self._live or LiveIndex(self)
            return self._live

    def catch_up(self, progress: Progress | None = None) -> None:
        """Return when the index shows all that is on disk now."""
        if not (self._live and self._live.settle()):
            self.update(None, progress)

    def update(self, only: Collection[str] | None, progress: Progress | None = None) -> None:
        """Index the changes to some files and folders, or to all, in this thread."""
        self._healing(lambda index: update(index, only, progress))

    def close(self) -> None:
        if self._live:
            self._live.stop()
        with self._lock:
            if self._opened:
                self._opened.database.close()
            self._opened = None

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        """A query on the catalogue, for this package's own modules."""
        return self._healing(lambda index: index.rows(sql, *parameters))

    def version(self) -> int:
        """Differs after any change to the index, so results can be cached by it."""
        return self._healing(Index.version)

    def locate(self, path: str) -> Path:
        """The file on disk. Raises `UnreadableNote` for a hidden one or one outside the vault."""
        return scan.locate(self.home, path)

    def read_text(self, path: str) -> str:
        """As on disk now, with its BOM and line ends. Raises `UnreadableNote`."""
        try:
            data, _status = scan.read_bytes(self.locate(path))
        except OSError as error:
            raise scan.UnreadableNote(
                _("{path} cannot be read: {error}.").format(path=path, error=reason(error)),
                _("Check that the file is there and that you may read it."),
            ) from error
        if data is None:
            raise scan.UnreadableNote(
                _("{path} is over the limit of 20 MiB for a note.").format(path=path),
                _("Split it, or open it in another program."),
            )
        if scan.is_utf16(data):
            raise scan.UnreadableNote(
                _("{source} is not UTF-8 text.").format(source=path), _("Save it as UTF-8.")
            )
        return data.decode(errors="replace")

    def read(self, path: str) -> "Note":
        """A note or canvas as on disk now. Raises `UnreadableNote`."""
        from echoink_tui.vault.canvas import canvas_as_markdown
        from echoink_tui.vault.note import parse_note

        text = self.read_text(path)
        try:
            return parse_note(canvas_as_markdown(text) if is_canvas(path) else text)
        except ValueError as error:
            raise scan.UnreadableNote(
                _("{path} is not a valid canvas: {error}.").format(path=path, error=error),
                _("Restore it from a backup, or mend its JSON."),
            ) from error

    def notes(self, folder: str = "") -> list[str]:
        return self._paths("kind = 'note'", folder)

    def files(self, folder: str = "") -> list[str]:
        """Notes, canvases and attachments."""
        return self._paths("kind != 'skipped'", folder)

    def folders(self) -> list[str]:
        parents = set(map(folder_of, self.files())) - {""}
        return sorted({folder for parent in parents for folder in lineage(parent)})

    def recent(self, limit: int) -> list[str]:
        newest = "SELECT path FROM files WHERE kind = 'note' ORDER BY modified DESC, path LIMIT ?"
        return [path for (path,) in self.rows(newest, limit)]

    def tags(self) -> dict[str, int]:
        """Each tag, without `#`, and how many notes have it; the most used first."""
        ignored = ignored_files(self.home)
        spelling: dict[str, str] = {}
        tagged = "SELECT path, tag, tags.folded FROM tags JOIN files ON id = file WHERE certain"
        counts = Counter(
            spelling.setdefault(folded, tag)
            for path, tag, folded in self.rows(tagged + " GROUP BY file, tags.folded")
            if not ignored(path)
        )
        return dict(counts.most_common())

    def tags_of(self, path: str) -> list[str]:
        tagged = "SELECT tag FROM tags JOIN files ON id = file WHERE path = ? AND certain"
        return [tag for (tag,) in self.rows(tagged, path)]

    def is_excluded(self, path: str, privacy: "PrivacySettings") -> bool:
        """Whether to keep a file from agents, by the disk now. A note we can't read is kept."""
        if not privacy.excluded_tags or not (is_note(path) or is_canvas(path)):
            return False
        known = self.rows(
            "SELECT stamp, tag FROM files JOIN details ON details.file = id "
            "LEFT JOIN tags ON tags.file = id WHERE path = ?",
            path.encode(errors="replace").decode(),
        )
        try:
            if known and known[0][0] == scan.stamp_of((self.root / path).stat()):
                return privacy.excludes(tag for _stamp, tag in known if tag)
            return privacy.excludes(self.read(path).possible_tags)
        except (OSError, scan.UnreadableNote):
            return True

    def excluded(self, privacy: "PrivacySettings") -> set[str]:
        """All notes to keep from agents. Catches up first."""
        self.catch_up()
        tags = self.rows("SELECT DISTINCT folded FROM tags")
        tagged = "SELECT path FROM tags JOIN files ON id = file WHERE tags.folded = ?"
        paths = {p for (tag,) in tags if privacy.excludes([tag]) for (p,) in self.rows(tagged, tag)}
        unread = "kind IN ('note', 'canvas') AND id NOT IN (SELECT file FROM details)"
        return paths | set(self._paths(unread) if privacy.excluded_tags else ())

    def resolve(self, target: str, source: str = "") -> str | None:
        """The file that a link in `source` leads to. `target` may end in `#heading`."""
        from echoink_tui.vault.graph import NAMESAKES
        from echoink_tui.vault.links import split_target
        from echoink_tui.vault.resolve import choose, name_key

        path = split_target(target.encode(errors="replace").decode())[0]
        if not path:
            return source or None
        return choose(path, source, dict(self.rows(NAMESAKES, name_key(path))))

    def backlinks(self, path: str) -> list[Backlink]:
        """Each link to `path` from another file."""
        rows = self.rows(
            "SELECT path, line, target FROM links JOIN files ON id = file WHERE path != ?1 "
            "AND destination = (SELECT id FROM files WHERE path = ?1) ORDER BY path, line",
            path,
        )
        return [Backlink(*row) for row in rows]

    def find(
        self, typed: str, limit: int = 20, kinds: "Collection[Kind]" = ("note", "file")
    ) -> "list[NameMatch]":
        """Fuzzy, by name, alias or path. Nothing typed gives the latest notes."""
        from echoink_tui.vault.finder import NameMatch

        if not typed.strip() and "note" in kinds:
            return [NameMatch(path, "note") for path in self.recent(limit)]
        return self._healing(lambda index: self._names_in(index).find(typed, limit, kinds))

    def prepare_to_find(self) -> None:
        """Read the names now, so that the next `find` need not."""
        self._healing(lambda index: self._names_in(index).refresh())

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        folders: Sequence[str] = (),
        privacy: "PrivacySettings | None" = None,
        each_note_once: bool = True,
        unfinished: bool = False,
    ) -> "list[Hit]":
        """The best passages. Give `privacy` whenever they are meant for an agent.

        With `unfinished`, the last word may still be being typed.
        """
        from echoink_tui.vault.query import parse_query
        from echoink_tui.vault.search import search

        ignored = ignored_files(self.home)

        def allows(path: str) -> bool:
            return not ignored(path) and not (privacy and self.is_excluded(path, privacy))

        def run(index: Index) -> "list[Hit]":
            if limit < 1 or not index.has_passages():
                return []
            options = {"each_note_once": each_note_once, "unfinished": unfinished}
            return search(
                index, parse_query(query), limit, folders=folders, allows=allows, **options
            )

        return self._healing(run)

    def _paths(self, condition: str, folder: str = "") -> list[str]:
        bounds = (f"{folder}/", f"{folder}0") if folder else ()
        condition += " AND path > ? AND path < ?" if folder else ""
        rows = self.rows(f"SELECT path FROM files WHERE {condition} ORDER BY path", *bounds)
        return [path for (path,) in rows]

    def _names_in(self, index: Index) -> "NameCache":
        from echoink_tui.vault.name_cache import NameCache

        with self._lock:
            if not (self._names and self._names.index is index):
                self._names = NameCache(index)
            return self._names

    def _index(self) -> Index:
        with self._lock:
            if not (self._opened and self._opened.is_current()):
                replaced, self._opened = self._opened, Index(self.home)
                if replaced and self._live:
                    self._live.rescan()
            return self._opened

    def _healing(self, work: Callable[[Index], T]) -> T:
        """Do `work`, and if the index proves damaged, do it again on a new one."""
        index = None
        try:
            with noticing_damage():
                return work(index := self._index())
        except DamagedIndex as damage:
            log.warning("rebuilding the index of %s: %s", self.root, damage)
        if index is None or index.is_current():
            discard_index(self.home)
        try:
            with noticing_damage():
                update(index := self._index(), None, None)
                return work(index)
        except DamagedIndex as error:
            raise EchoInkError(
                _("The index in {path} cannot be built: {error}.").format(
                    path=self.home.cache, error=error
                ),
                _("Check that the disk has room and the folder is writable."),
            ) from error
