"""What is said to the model. The user's own text always goes apart, as quoted reference."""

from collections.abc import Iterator

from echoink_tui.protocol.requests import Attachment
from echoink_tui.writing.settings import Mode, Style, WritingSettings
from echoink_tui.writing.task import Task
from echoink_tui.writing.understanding import Understanding

CONTEXT: dict[Mode, int] = {"fast": 500, "quality": 1_000, "strict": 1_500}

_ONE_RESULT = (
    "Use no tools. Disregard earlier messages. The '> ' that quotes each line is not part of it. "
    "Reply with exactly one version between <result> and </result>, and nothing else."
)
_ACTIONS = {
    "rewrite": "Rewrite the passage so that it reads better. Keep its meaning and its language.",
    "expand": "Expand the passage with explanation that follows from it. Keep its language.",
    "continue": (
        "Write what comes next at the cursor, a paragraph at most, in the language of the text "
        "before it. Do not repeat that text. Begin with an empty line if a new paragraph starts."
    ),
    "translate": "Translate the passage into {language}, adding nothing and leaving nothing out.",
    "instruct": "Do this to the passage, or at the cursor if there is no passage: {instruction}",
}
_STYLES: dict[Style, str] = {
    "clear": "Unless told otherwise, be clear and plain, in the author's own voice.",
    "formal": "Unless told otherwise, be formal and precise.",
    "casual": "Unless told otherwise, be relaxed and conversational.",
    "xiaohongshu": "Unless told otherwise, write as on Xiaohongshu: warm, brisk, with a few emoji.",
}
_CARE = (
    "Keep the Markdown, [[links]], tags, code, numbers and names as they are, and invent no facts. "
    "Your text goes between the text before and the text after, so leave both out."
)

UNDERSTAND = (
    "Describe the quoted note for an editor who will rework parts of it. Use no tools. Write "
    "briefly, in the note's language, and reply with these elements only: <theme></theme> "
    "<audience></audience> <purpose></purpose> <structure></structure> "
    "<facts>the key facts</facts> <style></style> "
    "<never_invent>what must not be made up</never_invent> "
    "<advice>what to mind in a local edit</advice>"
)
ENHANCE = (
    "Rewrite the quoted draft as a better request to an AI agent: state the goal, the context "
    "and the result wanted. Keep its language, its intent and every name, path, [[link]] and "
    "@mention. Add no technologies or requirements of your own, stay under about 800 characters "
    "unless the draft is longer, and do not answer it."
)


def write(task: Task, settings: WritingSettings) -> str:
    parts = [_goal(task, settings), _CARE]
    if task.refinements:
        parts.append("Revise the quoted candidate. The author's wishes so far, the latest last:")
        parts += [f"- {wish}" for wish in task.refinements]
    return "\n".join([*parts, _ONE_RESULT])


def review(task: Task, settings: WritingSettings) -> str:
    return "\n".join(
        [
            "Review the quoted candidate, which was written for this task:",
            _goal(task, settings),
            *task.refinements,
            _CARE,
            "Correct whatever it invents, drops or distorts, and whatever does not fit the text "
            "around it. If it is sound, return it unchanged.",
            _ONE_RESULT,
        ]
    )


def enhance(own_prompt: str) -> str:
    return f"{own_prompt.strip() or ENHANCE}\n{_ONE_RESULT}"


def references(
    task: Task, mode: Mode, understanding: Understanding | None, candidate: str
) -> Iterator[Attachment]:
    fields = understanding.fields.items() if understanding else ()
    quoted = {
        "about the whole note": "\n".join(f"{name}: {text}" for name, text in fields if text),
        "text before": task.note[max(task.start - CONTEXT[mode], 0) : task.start],
        "passage": task.original,
        "text after": task.note[task.end : task.end + CONTEXT[mode]],
        "candidate": candidate,
    }
    return (quote(label, text) for label, text in quoted.items() if text)


def quote(label: str, text: str) -> Attachment:
    return Attachment("reference", label, text.encode(errors="replace").decode())


def _goal(task: Task, settings: WritingSettings) -> str:
    action = _ACTIONS[task.kind].format(language=settings.language, instruction=task.instruction)
    return action if task.kind == "translate" else f"{action}\n{_STYLES[settings.style]}"
