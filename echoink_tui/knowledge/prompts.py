"""What agents are asked. It is for models, so it is not translated."""

from collections.abc import Iterable, Mapping, Sequence

from echoink_tui.backends.builtin.skills.digest import OPENING, label_of
from echoink_tui.knowledge.extraction import is_image
from echoink_tui.knowledge.parts import Part
from echoink_tui.knowledge.problems import Problem
from echoink_tui.knowledge.remit import Remit
from echoink_tui.knowledge.rules import Rules
from echoink_tui.knowledge.spelling import link_to

_LISTED = 40
_QUOTE_FORM = """\
> the source's exact words
> — [[path/of/the/source]]"""

_STEPS = f"""\
1. Understand each source: its topic, kind, scope, and what is doubtful in it.
2. Extract its facts, views, methods, cases, risks, actions and open questions.
3. Merge them into the existing wiki/ or projects/ page on that topic, and start a new page only \
if none fits. Look at wiki/index.md and search first. An appended summary is not a digest.
4. Put the evidence right below each claim, in this form:

{_QUOTE_FORM}

Copy each quote letter for letter, in the source's language: one unbroken passage of at least \
five words from its running text, with nothing left out of the middle. Every new page of prose \
needs such a quote, and a source counts as digested only if you quote it."""

_PURPOSES = {
    "outputs": "They are drafts and reports. Take only what has lasting value, and leave them as "
    "they are. It is fine to take nothing from one.",
    "inbox": "They are unsorted notes. Take only what is reusable; it is fine to take nothing from "
    "one. You may move a note, unchanged, to a fitting folder inside inbox/.",
}

ASK = f"""\
Answer the user's question from their vault, and change nothing. The best passages are quoted \
below; you may read more. Pages in wiki/ and projects/ are the authority; journal and outputs are \
background. Answer in the language of the question, in this order, under short headings:
the conclusion; the evidence from the vault; what you add from your own knowledge, labelled as \
such; doubts. Leave out an empty section. If the vault holds nothing on it, say so.
Quote evidence letter for letter in this form, since code checks every quote and link:

{_QUOTE_FORM}"""

AUDIT = f"""\
Code has audited the user's vault; its findings are quoted below. Change nothing. Follow the \
user's instruction, and read the wiki for what code cannot see: pages that contradict each other \
or their sources, and claims that have gone stale. Show each with the words of both sides, in this \
form, since code checks every quote and link:

{_QUOTE_FORM}"""


def standing_orders(rules: Rules, remit: Remit) -> str:
    closed = ", ".join(("raw/", rules.path, *rules.protected, *rules.ignored))
    language = f"\nWrite in this language, unless the rules say otherwise: {rules.language}."
    return f"""\
You are working in a copy of the user's vault of Markdown notes. Code checks your edits before \
any reaches the vault. This policy outranks the vault's rules below:
- Write only Markdown notes, and only in: {", ".join(remit.writable)}
- Never change: {closed}. Stay inside the working folder.
- Use your file tools. Commands that need approval are denied, and nobody can answer questions.
- Delete no page, and keep the text and citations that a page has.
- Make no numbered copy such as "Title 2.md", and link only to notes that exist.
- Code writes the index, the registry, the tracker and the report. Leave them alone.\
{language * bool(rules.language)}

The vault's rules, from {rules.path}:

{rules.text.strip()}"""


def source_label(part: Part) -> str:
    return label_of(part.path, link_to(part.path), part.number, part.total)


def digest_request(
    command: str, parts: Sequence[Part], citing: Mapping[str, Iterable[str]], instruction: str
) -> str:
    lines = []
    for part in parts:
        line = f"- {source_label(part)}"
        if is_image(part.path):
            line += ". It is attached as an image: link to it beside what you take from it"
        if pages := sorted(citing.get(part.path, ()))[:_LISTED]:
            line += f". Cited by {', '.join(pages)}: mend what it no longer says"
        lines.append(line)
    sections = [
        f"{OPENING} Their text is quoted with this request. {_PURPOSES.get(command, '')}".strip(),
        "\n".join(lines),
        _STEPS,
        f"The user adds: {instruction}" * bool(instruction),
    ]
    return "\n\n".join(filter(None, sections))


def feedback(problems: Sequence[Problem], unquoted: Iterable[str]) -> str:
    lines = [f"- {p.place}: {p.message(for_agent=True)}" for p in problems[:_LISTED]]
    lines += [f"- {path}: No page quotes this source yet." for path in unquoted]
    return (
        "Code checked your edits and found the faults below. Mend them all, and put back whatever "
        "you should not have changed. This is the only chance to do so.\n\n" + "\n".join(lines)
    )
