"""Between a file's bytes and the text that people and agents edit, without losing a byte."""

from codecs import BOM_UTF8


def as_text(data: bytes) -> str:
    """Without a BOM, and with line feeds. Bytes that are not UTF-8 survive `as_bytes`."""
    return data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


def as_bytes(text: str, like: bytes | None) -> bytes:
    """`text` with the BOM and line ends of the file `like`; lines that it kept keep theirs."""
    data = text.encode(errors="surrogateescape")
    if not like:
        return data
    mark = BOM_UTF8 if like.startswith(BOM_UTF8) else b""
    like = like.removeprefix(mark)
    if not like.startswith(mark):  # text that was decoded with its BOM must not get a second
        data = data.removeprefix(mark)
    windows_ends = like.count(b"\r\n")
    other_ends = like.count(b"\n") - windows_ends
    if not windows_ends:
        return mark + data
    if not other_ends and b"\r\r\n" not in like:
        return mark + data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    return mark + _with_mixed_ends(data, like, b"\r\n" if windows_ends > other_ends else b"\n")


def _with_mixed_ends(data: bytes, like: bytes, usual: bytes) -> bytes:
    from echoink_tui.changes.diff import diff_lines, split_lines

    originals, lines = split_lines(like), split_lines(data)
    result: list[bytes] = []
    kept_from = 0
    for edit in diff_lines(split_lines(like.replace(b"\r\n", b"\n")), lines):
        result += originals[kept_from : edit.old_start]
        replaced = iter(originals[edit.old_start : edit.old_end])
        for line in lines[edit.new_start : edit.new_end]:
            was = next(replaced, b"")  # a line that was edited keeps its end too
            end = b"\r\n" if was.endswith(b"\r\n") else b"\n" if was.endswith(b"\n") else usual
            result.append(line.replace(b"\r\n", b"\n").replace(b"\n", end))
        kept_from = edit.old_end
    return b"".join(result + originals[kept_from:])
