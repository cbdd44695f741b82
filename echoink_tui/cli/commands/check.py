"""`echoink check`: the vault's health, by code alone."""

from pathlib import Path

import click

from echoink_tui.cli.common import json_option, print_json, print_result, vault_option
from echoink_tui.cli.indexing import indexed_vault
from echoink_tui.i18n import _
from echoink_tui.knowledge.evidence import evidence_findings
from echoink_tui.plaintext import one_line
from echoink_tui.store.settings import Settings
from echoink_tui.vault.health import Health, check_health
from echoink_tui.vault.history import record_check
from echoink_tui.vault.layout import WikiSettings


@click.command(help=_("Find broken links, orphans, bad properties and sources to digest."))
@click.option("--strict", is_flag=True, help=_("Exit with 1 if there is any finding."))
@vault_option
@json_option
def command(strict: bool, vault: Path, as_json: bool) -> None:
    opened = indexed_vault(vault)
    health = check_health(
        opened, Settings(opened.root).get(WikiSettings), evidence_findings(opened)
    )
    if as_json:
        print_json(_as_json(health))
    else:
        print_result("\n".join(_as_lines(health)))
    record_check(opened, "check", succeeded=True, score=health.score)
    if strict and health.findings:
        raise SystemExit(1)


def _as_json(health: Health) -> dict[str, object]:
    findings = [
        {
            "kind": finding.kind,
            "path": finding.path,
            "line": finding.line or None,
            "target": finding.target or None,
            "message": finding.message(),
        }
        for finding in health.findings
    ]
    parts = [
        {"reason": p.label, "count": len(p.findings), "points": p.points, "critical": p.critical}
        for p in health.parts
    ]
    return {"score": health.score, "grade": health.grade, "parts": parts, "findings": findings}


def _as_lines(health: Health) -> list[str]:
    lines = []
    for part in health.parts:
        lines.append(part.label)
        for finding in part.findings:
            place = f"{finding.path}:{finding.line}" if finding.line else finding.path
            lines.append("  " + one_line(f"{place}: {finding.message()}"))
        lines.append("")
    lines.append(health.headline)
    return lines + [f"  {-p.points:>4}  {p.label} ({len(p.findings):,})" for p in health.parts]
