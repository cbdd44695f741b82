"""`echoink status`: the vault in a few numbers."""

from pathlib import Path

import click

from echoink_tui.cli.common import (
    json_option,
    print_json,
    print_progress,
    print_result,
    vault_option,
)
from echoink_tui.cli.indexing import indexed_vault
from echoink_tui.i18n import _
from echoink_tui.knowledge.evidence import evidence_findings
from echoink_tui.plaintext import one_line
from echoink_tui.store.settings import Settings
from echoink_tui.vault.health import check_health
from echoink_tui.vault.history import past_checks
from echoink_tui.vault.layout import WikiSettings

_LISTED = 10


@click.command(help=_("Show the counts of notes, wiki pages and sources to digest, and the score."))
@vault_option
@json_option
def command(vault: Path, as_json: bool) -> None:
    opened = indexed_vault(vault)
    health = check_health(
        opened, Settings(opened.root).get(WikiSettings), evidence_findings(opened)
    )
    checks = past_checks(opened)
    last_check = checks[-1].day.isoformat() if checks else None
    pending = health.raw_pending
    for finding in health.findings:
        if finding.kind == "bad_registry":  # which makes every source count as pending
            print_progress(finding.message())
    if as_json:
        counts = {"notes": health.notes, "wiki_pages": health.wiki_pages, "inbox": health.inbox}
        verdict = {"score": health.score, "grade": health.grade, "last_check": last_check}
        print_json(
            {**counts, "raw_sources": len(health.sources), "raw_pending": pending, **verdict}
        )
        return
    print_result(_("Notes: {count:,}").format(count=health.notes))
    if health.wiki_pages or health.sources:
        print_result(_("Wiki pages: {count:,}").format(count=health.wiki_pages))
        text = _("Sources to digest: {count:,} of {total:,}")
        print_result(text.format(count=len(pending), total=len(health.sources)))
        for path in pending[:_LISTED] + ["…"] * (len(pending) > _LISTED):
            print_result(f"  {one_line(path)}")
    print_result(health.headline)
    print_result(_("Last check: {day}").format(day=last_check or _("never")))
