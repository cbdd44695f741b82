"""`/ask`: the vault's best passages go to a read-only agent, and code checks what it answers."""

from dataclasses import replace
from typing import TYPE_CHECKING

from anyio.to_thread import run_sync

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _
from echoink_tui.knowledge import prompts
from echoink_tui.knowledge.answers import check_answer
from echoink_tui.knowledge.report import FOLDER
from echoink_tui.knowledge.service import Knowledge
from echoink_tui.knowledge.spelling import link_to, listing
from echoink_tui.knowledge.trespass import fail_if_vault_changed, is_other_tool
from echoink_tui.plaintext import literal
from echoink_tui.protocol.events import AnswerReplaced
from echoink_tui.protocol.requests import Attachment
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.vault.layout import is_index_page
from echoink_tui.vault.vault import Vault

if TYPE_CHECKING:
    from echoink_tui.vault.search import Hit

_PASSAGES = 8
_BACKGROUND = 3
"""The places that are kept for the journal and outputs, if they have anything to say."""
_WEAKEST = 0.25
_WORDS_NAMED = 5


async def ask(knowledge: Knowledge, run: TurnRun, question: str) -> None:
    if not question:
        raise EchoInkError(_("/ask needs a question."), _("Write it after the command."))
    await knowledge.catch_up()
    hits = await run_sync(gather, knowledge.vault, knowledge.privacy, question)
    run.references += [
        Attachment(
            "note", f"{link_to(hit.path)}, from line {hit.passage_line}", hit.passage, hit.path
        )
        for hit in hits
    ]
    answer = await consult(knowledge, run, question, prompts.ASK)
    if not hits:
        remark = _("The search found nothing on this in the vault.")
        answer = f"*{remark}*\n\n{answer}"
    rows = [_row(hit, question) for hit in hits]
    run.emit(
        AnswerReplaced(
            "\n".join([answer, "", *listing(_("Passages given to the agent"), rows)]).strip()
        )
    )


async def consult(knowledge: Knowledge, run: TurnRun, text: str, guidance: str) -> str:
    """The answer of the conversation's agent, held to `read-only`, as code has marked it."""
    vault = knowledge.vault
    run.instructions.append(guidance)
    run.cannot_write = is_other_tool
    request = replace(run.request, text=text, permission="read-only", mode="agent")
    await run.ask_agent(replace(request, workspace=str(vault.root), export_folders=()))
    await fail_if_vault_changed(knowledge, run)
    checked = await run_sync(check_answer, vault, knowledge.privacy, run.turn.answer.strip())
    return "\n\n".join(filter(None, [checked.text, checked.verdict and f"*{checked.verdict}*"]))


def gather(vault: Vault, privacy: PrivacySettings, question: str) -> "list[Hit]":
    """The wiki first, then the journal and outputs; the whole vault where there is no wiki."""

    def search(*folders: str) -> "list[Hit]":
        hits = vault.search(question, 3 * _PASSAGES, folders=folders, privacy=privacy)
        return [hit for hit in hits if not hit.path.startswith(f"{FOLDER}/")]

    if all(map(is_index_page, vault.notes("wiki"))):
        return search()[:_PASSAGES]
    pages = [hit for hit in search("wiki", "projects") if not is_index_page(hit.path)]
    background = search("journal", "outputs")
    floor = _WEAKEST * max((hit.score for hit in pages + background), default=0)
    pages, background = (
        [hit for hit in hits if hit.score >= floor] for hits in (pages, background)
    )
    return (pages[: _PASSAGES - min(_BACKGROUND, len(background))] + background)[:_PASSAGES]


def _row(hit: "Hit", question: str) -> str:
    why = _why(hit, question)
    return f"{link_to(hit.path)} — {literal(hit.snippet or hit.title)}" + (
        f" *({why})*" if why else ""
    )


def _why(hit: "Hit", question: str) -> str:
    from echoink_tui.vault.query import parse_query

    query = parse_query(question)

    def matched(text: str) -> str:
        words = dict.fromkeys(text[start:end].lower() for start, end in query.highlights(text))
        return literal(", ".join(sorted(words, key=len, reverse=True)[:_WORDS_NAMED]))

    places = ((_("title has {words}"), hit.title), (_("text has {words}"), hit.passage))
    return "; ".join(
        place.format(words=words) for place, text in places if (words := matched(text))
    )
