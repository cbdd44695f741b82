"""`/check`: the audit by code and, with an instruction, an agent's read-only second look."""

from collections.abc import Callable, Container
from datetime import date

from anyio.to_thread import run_sync

from echoink_tui.changes.writing import write_file
from echoink_tui.harness.run import TurnRun
from echoink_tui.i18n import _, in_language
from echoink_tui.knowledge import prompts
from echoink_tui.knowledge.asking import consult
from echoink_tui.knowledge.contents import INDEX
from echoink_tui.knowledge.report import free_report_path
from echoink_tui.knowledge.rules import language_of
from echoink_tui.knowledge.service import Knowledge
from echoink_tui.knowledge.spelling import as_code, as_link, link_to, listing
from echoink_tui.plaintext import literal
from echoink_tui.protocol.events import AnswerReplaced
from echoink_tui.protocol.requests import Attachment
from echoink_tui.vault.health import Health
from echoink_tui.vault.vault import Vault

_IN_THE_CHANNEL = 8
_FOR_AN_AGENT = 40
_IN_THE_REPORT = 500


async def audit(knowledge: Knowledge, run: TurnRun, instruction: str) -> None:
    vault = knowledge.vault
    async with knowledge.serial(run):
        health = await knowledge.notes.record_check("check", succeeded=True)
        withheld = await run_sync(vault.excluded, knowledge.privacy)
        lines = _lines(health, link_to, _IN_THE_CHANNEL, withheld)
        if health.keeps_wiki and run.request.effective_permission != "read-only":
            report = await run_sync(_keep_report, vault, knowledge.rules_file, health, withheld)
            lines.append(_("Report: {link}").format(link=as_link(report)))
    answer = "\n".join(lines).strip()
    try:
        if instruction:
            findings = "\n".join(_lines(health, str, _FOR_AN_AGENT, withheld))
            run.references.append(Attachment("reference", "findings of the audit", findings))
            answer += "\n\n---\n\n" + await consult(knowledge, run, instruction, prompts.AUDIT)
    finally:
        run.emit(AnswerReplaced(answer))


def _lines(
    health: Health, spell: Callable[[str], str], most: int, withheld: Container[str]
) -> list[str]:
    """Private notes are counted but not named, since agents may come to read this."""
    lines = [f"**{health.headline}**", ""]
    for part in health.parts:
        rows = []
        for finding in part.findings:
            if finding.path not in withheld:
                is_file = finding.kind not in ("missing_structure", "bad_registry", "failed_run")
                place = (spell if is_file else as_code)(finding.path)
                line = f":{finding.line}" if finding.line else ""
                rows.append(f"{place}{line} {literal(finding.message())}")
        title = _("{reason}: {count:,} (−{points})").format(
            reason=part.label, count=len(part.findings), points=part.points
        )
        if hidden := len(part.findings) - len(rows):
            rows.insert(0, _("In notes with an excluded tag: {count:,}").format(count=hidden))
        lines += listing(title, rows, most)
    return lines if health.parts else [*lines, _("Nothing is wrong."), ""]


def _keep_report(vault: Vault, rules_file: str, health: Health, withheld: Container[str]) -> str:
    path = free_report_path(vault, "check")
    with in_language(language_of(vault, rules_file)):
        head = ["---", "type: check-report", "status: completed", f"score: {health.score}", "---"]
        title = _("Check report, {day}").format(day=date.today())
        body = _lines(health, as_code, _IN_THE_REPORT, withheld)
    text = "\n".join([*head, f"# {title}", "", *body, _counts_for_the_plugin(health), ""])
    write_file(vault.home, path, text.encode(errors="replace"), seen=None)
    return path


def _counts_for_the_plugin(health: Health) -> str:
    """The Obsidian plugin takes its score from these words in the latest report."""

    def count(*kinds: str) -> int:
        return sum(finding.kind in kinds for finding in health.findings)

    in_index = sum((f.kind, f.path) == ("broken_link", INDEX) for f in health.findings)
    lines = [
        f"断链：{count('broken_link')}",
        f"孤儿页面：{count('orphan')}",
        f"过时内容：{count('stale_page', 'bad_quote', 'draft')}",
        f"索引链接：{f'{in_index} 个无效' if in_index else '全部有效'}",
    ]
    return "\n".join(["<!--", *lines, "-->"])
