"""Textual's stylesheets select widgets by the name of their class, whatever its module."""

import ast
from collections import Counter
from pathlib import Path

from echoink_tui import tui


def test_no_two_widgets_share_a_name():
    nodes = (
        node
        for file in Path(tui.__file__).parent.rglob("*.py")
        for node in ast.parse(file.read_bytes()).body
    )
    names = Counter(
        node.name
        for node in nodes
        if isinstance(node, ast.ClassDef)
        and any(not ast.unparse(base).startswith(("NamedTuple", "Generic")) for base in node.bases)
    )
    assert [name for name, count in names.items() if count > 1] == []
