"""The four Markdown views of the index, and reading records back from them after damage."""

import re
from collections.abc import Iterator, Sequence

from echoink_tui.memory.records import LASTING_KINDS, is_active
from echoink_tui.protocol.json_object import Json

VIEWS = {
    "Current": "current.md",
    "Spec": "spec/index.md",
    "Tasks": "tasks/index.md",
    "Archive": "archive/index.md",
}
_ENDINGS = {"Superseded": "superseded", "Deleted": "deleted", "Expired": "expired"}
_SECTION = re.compile(
    r"^## (?P<id>.+)\n\n(?P<statement>(?s:.{1,4000}?))\n\n- Kind: (?P<kind>.+)\n"
    r"(?P<facts>(?:- .+\n)+)\n",
    re.MULTILINE,
)


def rendered(memories: Sequence[Json], at: float) -> dict[str, str]:
    """The text of each view, by its path in the memory folder."""
    notice = "<!-- Generated from index.json. Do not edit directly. -->"
    parts = {title: [f"# {title}\n\n{notice}\n\n"] for title in VIEWS}
    for stored in sorted(memories, key=lambda stored: stored["id"]):
        parts[_title(stored, at)].append(_section(stored))
    return {VIEWS[title]: "".join(sections) for title, sections in parts.items()}


def read_back(view: str, at: int) -> Iterator[Json]:
    """A view has no times, so every one becomes `at`."""
    for section in _SECTION.finditer(view):
        facts = dict(line[2:].partition(": ")[::2] for line in section["facts"].split("\n"))
        confidence = facts.get("Confidence", "")
        stored: Json = {name: section[name] for name in ("id", "kind", "statement")} | {
            "scope": "vault",
            "evidenceRefs": facts["Evidence"].split(", ") if "Evidence" in facts else [],
            "sourceRunId": facts.get("Source run"),
            "confidence": float(confidence) if re.fullmatch(r"\d(\.\d+)?", confidence) else 0.5,
            "createdAt": at,
            "updatedAt": at,
        }
        stored |= {f"{field}At": at for label, field in _ENDINGS.items() if label in facts}
        if view.startswith("# Archive") and is_active(stored, at):
            stored["expiredAt"] = at
        yield stored


def _title(stored: Json, at: float) -> str:
    if not is_active(stored, at):
        return "Archive"
    if stored["kind"] in LASTING_KINDS:
        return "Spec"
    return "Tasks" if stored["kind"] == "task-state" else "Current"


def _section(stored: Json) -> str:
    text = (
        f"## {stored['id']}\n\n{stored['statement']}\n\n- Kind: {stored['kind']}\n- Scope: vault\n"
        f"- Source run: {stored['sourceRunId']}\n- Confidence: {stored['confidence']}\n"
    )
    if stored["evidenceRefs"]:
        text += f"- Evidence: {', '.join(stored['evidenceRefs'])}\n"
    for label, field in _ENDINGS.items():
        if f"{field}At" in stored:
            text += f"- {label}: {' '.join(str(stored.get(f'{field}Reason', 'yes')).split())}\n"
    return text + "\n"
