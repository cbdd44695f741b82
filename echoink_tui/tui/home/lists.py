"""The lists behind Home's numbers: findings, and the history of checks."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import partial

import anyio
from textual.content import Content

from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.home.wording import check_text
from echoink_tui.tui.intents import OpenNote
from echoink_tui.tui.shell.dialog import Confirm, ShowText
from echoink_tui.tui.shell.matching import matcher
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.vault.findings import Finding
from echoink_tui.vault.history import past_checks
from echoink_tui.vault.scan import approve_link
from echoink_tui.workspace.notes import Notes

_SHOWN = 200
_NOTHING_TO_READ = ("missing_structure", "bad_registry", "failed_run", "bad_name")


class _Findings(Picker[Finding]):
    def __init__(self, heading: str, findings: Sequence[Finding]) -> None:
        super().__init__(heading)
        self._findings = findings

    async def matching(self, query: str) -> Sequence[Item[Finding]]:
        matches = matcher(query)
        found = await anyio.to_thread.run_sync(
            lambda: [f for f in self._findings if matches(f"{f.path} {f.target} {f.kind}")]
        )
        count = _("{shown:,} of {count:,}").format(
            shown=min(len(found), _SHOWN), count=len(self._findings)
        )
        self.frame.border_subtitle = Content(count)
        return [Item(each, each.path, draw=partial(_finding_row, each)) for each in found[:_SHOWN]]


def _finding_row(finding: Finding, width: int) -> Content:
    folder, _slash, name = one_line(finding.path).rpartition("/")
    place = f" {name}:{finding.line}" if finding.line else f" {name or folder}"
    where = Content.assemble(place, (f"  {folder}" if name else "", "$text-muted not bold"))
    message = Content.styled(f"   {one_line(finding.message())}", "$foreground 80% not bold")
    lines = (where, message)
    return Content("\n").join(line.truncate(width, ellipsis=True) for line in lines)


async def show_findings(app: EchoInkApp, heading: str, findings: Sequence[Finding]) -> None:
    if not findings:
        app.tell(_("Nothing is wrong with this vault."))
    elif finding := await app.ask(_Findings(heading, findings)):
        if finding.kind == "outside_link":
            await _ask_about_link(app, finding)
        elif finding.kind in _NOTHING_TO_READ:
            await app.ask(ShowText(finding.path, finding.message()))
        else:
            app.request(OpenNote(finding.path, finding.line))


async def run_check(app: EchoInkApp) -> None:
    health = await app.workspace.part(Notes).record_check()
    await show_findings(app, health.headline, health.findings)


async def show_checks(app: EchoInkApp, days: tuple[date, date] = (date.min, date.max)) -> None:
    checks = await anyio.to_thread.run_sync(past_checks, app.workspace.part(Notes).vault)
    lines = [
        f"{datetime.fromtimestamp(check.at):%Y-%m-%d %H:%M}  {check_text(check)}"
        for check in reversed(checks)
        if days[0] <= check.day <= days[1]
    ]
    await app.ask(ShowText(_("History of checks"), "\n".join(lines[:1000]) or _("No checks yet.")))


async def _ask_about_link(app: EchoInkApp, finding: Finding) -> None:
    message = _(
        "{path} leads to {target}. If you approve it, what is there is read, indexed and offered "
        "to agents like the rest of the vault, on this device only."
    ).format(path=finding.path, target=finding.target)
    if await app.ask(Confirm(_("Follow this link?"), message, _("approve"), danger=True)):
        vault = app.workspace.part(Notes).vault
        await anyio.to_thread.run_sync(approve_link, vault.home, finding.path, finding.target)
        vault.live.rescan()
