"""What identifies a raw source, in the formats of the Codex EchoInk plugin for Obsidian."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

MAX_SOURCE_BYTES = 100 * 2**20

_SOURCE = re.compile(
    r"raw/(?!index(?: \d+)?\.md\Z)(?!.*\.assets/)(?!.*\.base\.md\Z)"
    r".*\.(?i:md|markdown|txt|html?|pdf|docx|png|jpe?g|webp|gif)\Z"
)
# The plugin's own idea of the block, which its fingerprints depend on; notes use `properties`.
_FRONTMATTER = re.compile(r"---\n((?:.*\n)*?)(?:---|\.\.\.)(?:\n|\Z)")
_STAMP_ENTRY = re.compile(r"^(已处理|提炼[状态指纹报告证据]{2}):(.*(?:\n\s*- .*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Stamp:
    """The properties that the plugin adds to a source. We read them and never write them."""

    processed: bool
    status: str
    fingerprint: str
    report: str
    evidence: list[str]

    def is_trusted(self, current: str) -> bool:
        digested = self.processed and self.status == "已提炼" and self.fingerprint == current
        return digested and bool(self.report and self.evidence)


def is_source(path: str) -> bool:
    return bool(_SOURCE.match(path)) and "/." not in path


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


def fingerprint(path: str, data: bytes) -> str:
    """Of the body for Markdown, so that editing properties changes nothing; else of all."""
    if is_markdown(path):
        body = data.decode(errors="replace")
        unix = body.replace("\r\n", "\n")
        if found := _FRONTMATTER.match(unix):
            body = unix[found.end() :]
        data = re.sub(r"\A\r?\n", "", body, count=1).encode()
    return f"sha256:{len(data)}:{hashlib.sha256(data).hexdigest()}"


def fingerprint_file(file: Path) -> str:
    if is_markdown(file.name):
        return fingerprint(file.name, file.read_bytes())
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256")
        return f"sha256:{stream.tell()}:{digest.hexdigest()}"


def read_stamp(text: str) -> Stamp | None:
    """Read by line: the plugin's values are unquoted, and not always valid YAML."""
    found = _FRONTMATTER.match(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    entries = dict(_STAMP_ENTRY.findall(found[1])) if found else {}
    if not entries:
        return None
    processed, status, mark, report = (
        entries.get(key, "").strip().strip("\"'")
        for key in ("已处理", "提炼状态", "提炼指纹", "提炼报告")
    )
    items = re.split(r"\n\s*- ", entries.get("提炼证据", ""))
    evidence = [path for item in items if (path := item.strip(" \t\"'[]"))]
    return Stamp(
        processed.lower() in ("true", "yes", "1", "已处理"), status, mark, report, evidence
    )
