import re
from collections import Counter
from pathlib import Path

from echoink_tui import tui


def test_no_two_styled_widgets_share_a_name():
    """Textual selects by a class's name, so each would get the other's rules."""

    def found(pattern, files):
        paths = Path(tui.__file__).parent.rglob(files)
        return [name for path in paths for name in re.findall(pattern, path.read_text(), re.M)]

    classes = Counter(found(r"^class (\w+)", "*.py"))
    assert [name for name in found(r"\b[A-Z]\w+", "*.tcss") if classes[name] > 1] == []
