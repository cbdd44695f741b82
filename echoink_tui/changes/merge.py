"""Three-way merge by line."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Literal, NamedTuple

from echoink_tui.changes.diff import diff_lines, is_binary, split_lines

Side = Literal["ours", "theirs", "both"]


class _Replacement(NamedTuple):
    start: int
    end: int
    lines: list[bytes]
    ours: bool


class _Form(NamedTuple):
    """What an editor may change in a whole file when it saves. Each merges by itself."""

    mark: bytes
    line_end: bytes
    unterminated: bool


def merge(base: bytes, ours: bytes, theirs: bytes, prefer: Side | None = None) -> bytes | None:
    """Both sides' changes to `base`, or None where they changed the same lines differently.

    Changes to neighbouring lines do not conflict. With `prefer`, that side wins each
    conflict, or with `both` our lines are followed by theirs; binary files have no `both`.
    """
    if base == ours or ours == theirs:
        return theirs
    if base == theirs:
        return ours
    versions = (base, ours, theirs)
    if any(map(is_binary, versions)):
        return {"ours": ours, "theirs": theirs}.get(prefer or "")
    uniform = all(data.count(b"\r\n") in (0, data.count(b"\n")) for data in versions)
    forms, texts = zip(*(_take_form(data, uniform) for data in versions), strict=True)
    merged = _merge_lines(
        split_lines(texts[0]), split_lines(texts[1]), split_lines(texts[2]), prefer
    )
    if merged is None:
        return None
    form = _Form(*(their if was == our else our for was, our, their in zip(*forms, strict=True)))
    if form.unterminated:
        merged = merged.removesuffix(b"\n")
    return form.mark + merged.replace(b"\n", form.line_end)


def merge_text(base: str, ours: str, theirs: str, prefer: Side | None = None) -> str | None:
    was, our, their = (text.encode(errors="surrogateescape") for text in (base, ours, theirs))
    merged = merge(was, our, their, prefer)
    return None if merged is None else merged.decode(errors="surrogateescape")


def _take_form(data: bytes, uniform: bool) -> tuple[_Form, bytes]:
    mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    line_end = b"\r\n" if uniform and b"\r\n" in data else b"\n"
    text = data.removeprefix(mark).replace(line_end, b"\n")
    unterminated = bool(text) and not text.endswith(b"\n")
    return _Form(mark, line_end, unterminated), text + b"\n" * unterminated


def _merge_lines(
    base: list[bytes], ours: list[bytes], theirs: list[bytes], prefer: Side | None
) -> bytes | None:
    result: list[bytes] = []
    done = 0
    for group in _overlapping(
        [*_replacements(base, ours, True), *_replacements(base, theirs, False)]
    ):
        start, end = group[0].start, max(change.end for change in group)
        our, their = (
            _applied(base, start, end, [change for change in group if change.ours == side])
            for side in (True, False)
        )
        if len(group) == 1 or our == their:
            lines = our if group[0].ours else their
        elif prefer is None:
            return None
        else:
            lines = {"ours": our, "theirs": their, "both": our + their}[prefer]
        result += base[done:start] + lines
        done = end
    return b"".join(result + base[done:])


def _replacements(base: list[bytes], side: list[bytes], ours: bool) -> Iterator[_Replacement]:
    for start, end, new_start, new_end in diff_lines(base, side):
        yield _Replacement(start, end, side[new_start:new_end], ours)


def _overlapping(changes: list[_Replacement]) -> list[list[_Replacement]]:
    groups: list[list[_Replacement]] = []
    reach = 0
    for change in sorted(changes):
        # Two insertions at one place overlap too: nothing says which comes first.
        if groups and (change.start < reach or change[:2] == groups[-1][-1][:2]):
            groups[-1].append(change)
        else:
            groups.append([change])
        reach = max(reach, change.end)
    return groups


def _applied(base: list[bytes], start: int, end: int, changes: list[_Replacement]) -> list[bytes]:
    lines: list[bytes] = []
    for change in changes:
        lines += base[start : change.start] + change.lines
        start = change.end
    return lines + base[start:end]
