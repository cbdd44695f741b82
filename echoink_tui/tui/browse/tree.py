"""The vault's files as a tree. A folder's rows are made when it is opened."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import anyio
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Tree
from textual.widgets.tree import TreeNode

from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.intents import OpenNote
from echoink_tui.tui.reader.reading import Reading
from echoink_tui.tui.shell.dialog import Dialog
from echoink_tui.tui.shell.segments import PieceLine, key_piece
from echoink_tui.vault.names import fold, is_note, name_of
from echoink_tui.workspace.notes import Notes

_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class _Row:
    path: str
    """A folder's ends with `/`."""
    rest_from: int = 0
    """Set on the row that stands for the rest of a long folder."""


class FileTree(Dialog[OpenNote]):
    DEFAULT_CSS = """
    FileTree Tree, FileTree Tree:focus {
        height: 66vh;
        margin-bottom: 1;
        overflow-x: hidden;
        background: transparent;
        background-tint: transparent;
        & > .tree--cursor { color: $text; background: $primary 28%; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("right", "unfold"), Binding("left", "fold")]

    def __init__(self, heading: str, files: list[str], current: str) -> None:
        """`files` are sorted."""
        super().__init__(heading)
        self._files, self._current = files, current
        self._tree: Tree[_Row] = Tree(Text(), _Row(""))
        self._tree.show_root, self._tree.guide_depth = False, 2
        self._tree.show_guides = False

    def body(self) -> Iterable[Widget]:
        yield self._tree
        yield PieceLine(
            key_piece("⏎", _("open"), self._tree.action_select_cursor),
            key_piece("←→", _("fold")),
            key_piece("esc", _("close"), self.action_cancel),
        )

    def on_mount(self) -> None:
        self._fill(self._tree.root, "")
        node = self._tree.root
        while inner := next(filter(self._leads_to_current, node.children), None):
            node = inner
            self._open(node)
        if not self._files:
            node.add_leaf(Text(_("No files yet.")))
        first = self._tree.root.children[0]
        self.call_after_refresh(self._tree.move_cursor, first if node.is_root else node)

    def on_tree_node_expanded(self, event: Tree.NodeExpanded[_Row]) -> None:
        self._open(event.node)

    def on_tree_node_selected(self, event: Tree.NodeSelected[_Row]) -> None:
        node, row = event.node, event.node.data
        if row and row.rest_from and node.parent:
            self._fill(node.parent, row.path, row.rest_from)
            node.remove()
        elif row and not node.allow_expand:
            self.finish(OpenNote(row.path))

    def action_unfold(self) -> None:
        if node := self._tree.cursor_node:
            self._open(node)

    def action_fold(self) -> None:
        node = self._tree.cursor_node
        if node and node.is_expanded:
            node.collapse()
        elif node and node.parent and not node.parent.is_root:
            self._tree.move_cursor(node.parent)

    def _leads_to_current(self, node: TreeNode[_Row]) -> bool:
        path = node.data.path if node.data and not node.data.rest_from else "\0"
        return path == self._current or (node.allow_expand and self._current.startswith(path))

    def _open(self, node: TreeNode[_Row]) -> None:
        if node.allow_expand and node.data and not node.is_root:
            if not node.children:
                self._fill(node, node.data.path)
            if not node.is_expanded:
                node.expand()

    def _fill(self, node: TreeNode[_Row], folder: str, start: int = 0) -> None:
        paths = sorted(self._within(folder), key=_natural_order)
        for path in paths[start : start + _ROWS_AT_ONCE]:
            if path.endswith("/"):
                node.add(Text(one_line(path[len(folder) : -1]), "bold"), _Row(path))
            else:
                label = Text(f"  {one_line(name_of(path))}", "" if is_note(path) else "dim")
                node.add_leaf(label, _Row(path))
        if (left := len(paths) - start - _ROWS_AT_ONCE) > 0:
            label = Text(_("Show {count:,} more").format(count=left), "italic")
            node.add_leaf(label, _Row(folder, start + _ROWS_AT_ONCE))

    def _within(self, folder: str) -> Iterator[str]:
        at = bisect_left(self._files, folder)
        while at < len(self._files) and self._files[at].startswith(folder):
            name, slash, _rest = self._files[at][len(folder) :].partition("/")
            yield folder + name + slash
            at = bisect_left(self._files, f"{folder}{name}0") if slash else at + 1


def _natural_order(path: str) -> tuple[bool, str]:
    """Folders first, and 2 before 10."""
    return not path.endswith("/"), re.sub(r"\d+", lambda number: number[0].zfill(9), fold(path))


async def browse(app: EchoInkApp) -> None:
    files = await anyio.to_thread.run_sync(app.workspace.part(Notes).vault.files)
    tree = FileTree(_("Files"), files, app.part(Reading).last_path)
    if chosen := await app.ask(tree):
        app.request(chosen)
