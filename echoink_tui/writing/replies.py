"""Takes the text that was asked for out of a model's reply."""

import re

from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import _

_THINKING = re.compile(r"\A\s*<(think|thinking|reasoning)>.*?(?:</\1>|\Z)", re.DOTALL)
_PREAMBLE = re.compile(
    r"\A(?:(?:sure|certainly|of course|okay)[,.!] *)?here(?: is|['’]s) (?:the|a|an|your) "
    r"(?:re|improved|expanded|enhanced|translat|continu|clearer)[^\n]{0,60}:\s*\n"
    r"|\A(?:好的[，。！]?)?(?:以下|下面)是(?:改写|扩写|续写|翻译|优化|润色)[^\n]{0,30}[:：]\s*\n",
    re.IGNORECASE,
)
_OUTER_FENCE = re.compile(r"(`{3,})(?:markdown|md|text)?\n((?:(?!\n\1).)*)\n\1", re.DOTALL)
_VERSION = re.compile(r"^\W*(?:version|option|版本|方案) ?[12一二AB]\b", re.I | re.MULTILINE)


def tagged(reply: str, tag: str) -> list[str]:
    return re.findall(rf"<{tag}>(.*?)</{tag}>", _THINKING.sub("", reply), re.DOTALL)


def result_of(reply: str, original: str) -> str:
    """Whatever `original` itself has, such as a fence around it, is not taken for packaging."""
    answer = _THINKING.sub("", reply).strip()
    results = tagged(answer, "result")
    if "</result>" in original and results:
        results = [answer.partition("<result>")[2].rpartition("</result>")[0]]
    if not results and "<result>" in answer:
        raise _unusable(_("The model's reply was cut short."))
    text = results[0] if results else answer
    if not results and not _PREAMBLE.match(original):
        text = _PREAMBLE.sub("", text)
    if "```" not in original and (fenced := _OUTER_FENCE.fullmatch(text.strip())):
        text = fenced[2]
    lines = text.strip().split("\n")
    if all(line.startswith(">") for line in lines) and not original.lstrip().startswith(">"):
        text = "\n".join(line[1:].removeprefix(" ") for line in lines)  # as we quoted it
    if len(results) > 1 or (
        not results and len(_VERSION.findall(text)) > 1 + len(_VERSION.findall(original))
    ):
        raise _unusable(_("The model gave several versions instead of one."))
    if not text.strip():
        raise _unusable(_("The model gave no text."))
    return text


def _unusable(cause: str) -> EchoInkError:
    return EchoInkError(cause, _("Try again, or choose another model in Settings."))
