"""A change as a unified diff that `git apply` and `patch -p1` take."""

import os
from collections.abc import Iterator

from echoink_tui.changes.contents import Contents
from echoink_tui.changes.diff import Edit, diff_lines, split_lines
from echoink_tui.changes.folding import Lines, compare
from echoink_tui.changes.records import Change

_CONTEXT = 3


def unified_diff(contents: Contents, change: Change) -> bytes:
    if change.is_folder:
        return b""
    before, after = (v if v and not v.is_folder else None for v in (change.before, change.after))
    old_path = change.origin or change.path
    old_name, new_name = _quoted(f"a/{old_path}"), _quoted(f"b/{change.path}")
    header = [f"diff --git {old_name} {new_name}"]
    if before and after:
        if _git_mode(before.mode) != _git_mode(after.mode):
            header += [f"old mode {_git_mode(before.mode)}", f"new mode {_git_mode(after.mode)}"]
        if change.origin:
            header += [f"rename from {_quoted(old_path)}", f"rename to {_quoted(change.path)}"]
    elif after:
        header.append(f"new file mode {_git_mode(after.mode)}")
        old_name = "/dev/null"
    elif before:
        header.append(f"deleted file mode {_git_mode(before.mode)}")
        new_name = "/dev/null"
    lines = compare(contents, change)
    if lines and lines.edits:
        # The tab tells `patch` where a name with spaces ends.
        old_end, new_end = ("\t" * (" " in name) for name in (old_name, new_name))
        header += [f"--- {old_name}{old_end}", f"+++ {new_name}{new_end}"]
    elif not lines and (before and before.key) != (after and after.key):
        header.append(f"Binary files {old_name} and {new_name} differ")
    if len(header) == 1:
        return b""
    return os.fsencode("\n".join(header) + "\n") + b"".join(_hunks(lines) if lines else ())


def text_patch(old_path: str, old: str, path: str, new: str) -> str:
    """For reading, not for applying."""
    old_lines, new_lines = (split_lines(text.encode(errors="replace")) for text in (old, new))
    hunks = _hunks(Lines(old_lines, new_lines, diff_lines(old_lines, new_lines)))
    return f"--- {_quoted(old_path)}\n+++ {_quoted(path)}\n{b''.join(hunks).decode()}"


def _hunks(lines: Lines) -> Iterator[bytes]:
    groups: list[list[Edit]] = []
    for edit in lines.edits:
        if groups and edit.old_start - groups[-1][-1].old_end <= 2 * _CONTEXT:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    for group in groups:
        lead = min(_CONTEXT, group[0].old_start)
        trail = min(_CONTEXT, len(lines.old) - group[-1].old_end)
        at = group[0].old_start - lead
        old_range = _range(at, group[-1].old_end + trail)
        new_range = _range(group[0].new_start - lead, group[-1].new_end + trail)
        yield f"@@ -{old_range} +{new_range} @@\n".encode()
        for edit in group:
            yield from _marked(b" ", lines.old[at : edit.old_start])
            yield from _marked(b"-", lines.old[edit.old_start : edit.old_end])
            yield from _marked(b"+", lines.new[edit.new_start : edit.new_end])
            at = edit.old_end
        yield from _marked(b" ", lines.old[at : at + trail])


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _git_mode(mode: int) -> str:
    if mode & 0o170000 == 0o120000:
        return "120000"
    return "100755" if mode & 0o100 else "100644"


def _quoted(name: str) -> str:
    escaped = "".join(f"\\{ord(c):03o}" if c in '"\\\x7f' or c < " " else c for c in name)
    return name if escaped == name else f'"{escaped}"'
