"""What a statement's wording tells: its kind, its subject, and whether it should be kept."""

import hashlib
import re

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _
from echoink_tui.memory.records import LONGEST_STATEMENT, utf16_length
from echoink_tui.plaintext import folded, plain
from echoink_tui.store.redaction import MARK, redacted

_LABELS = {
    "preference": "preference|偏好",
    "decision": "decision|决定|决策",
    "constraint": "constraint|约束",
    "workflow-rule": "rule|规则",
    "lesson": "lesson|教训|经验",
    "open-loop": "todo|to-do|待办",
    "task-state": "task|任务",
}
_STANDING = re.compile(r"(?i)(?:always|never|from now on|i prefer)\b|以后|总是|永远|不要|我喜欢")
_SUBJECT = re.compile(r"(.{1,80}?)(?:[:：=](?!//)(?<!\d:)|\s(?:is|are)\s|是|为)")
_SENSITIVE = re.compile(
    r"(?i)\b(?:diagnos\w+|medication|pregnan\w+|salary|passport|social security|bank account"
    r"|credit card)\b|\b\d(?:[ -]?\d){12,18}\b|确诊|病历|怀孕|工资|护照|身份证|银行卡"
)


def cleaned(text: str) -> str:
    """`text` as it may be stored: without secrets or control characters."""
    statement = plain(text).strip()
    if not statement:
        raise EchoInkError(_("There is nothing to remember."), _("Write the fact to keep."))
    if utf16_length(statement) <= LONGEST_STATEMENT:
        statement = redacted(statement)
    if utf16_length(statement) > LONGEST_STATEMENT:
        raise EchoInkError(
            _("A memory holds at most {limit:,} characters.").format(limit=LONGEST_STATEMENT),
            _("Shorten it, or keep it as a note."),
        )
    return statement


def classified(text: str) -> tuple[str, str]:
    """The kind that the user's words suggest, and the words without a label that names it."""
    text = text.strip()
    for kind, labels in _LABELS.items():
        if label := re.match(rf"(?i)(?:{labels})\s*[:：]\s*(?=\S)", text):
            return kind, text[label.end() :]
    return "preference" if _STANDING.match(text) else "current-state", text


def normalised(statement: str) -> str:
    return " ".join(folded(statement).split()).rstrip("。.! ")


def digest(statement: str) -> str:
    """Recognises a deleted statement without keeping its words."""
    return hashlib.sha256(normalised(statement).encode(errors="replace")).hexdigest()


def subject(statement: str) -> str:
    """What stands before `is`, a colon or the like; empty if nothing does."""
    match = _SUBJECT.match(normalised(statement))
    return match[1].strip() if match else ""


def is_sensitive(statement: str) -> bool:
    return bool(_SENSITIVE.search(statement)) or MARK in statement
