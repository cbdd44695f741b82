"""`echoink capture`: web pages and files into `raw/`."""

import sys
from pathlib import Path

import click

from echoink_tui.cli.common import (
    json_option,
    print_json,
    print_progress,
    print_result,
    vault_option,
)
from echoink_tui.i18n import _


@click.command("capture", help=_("Save web pages and files in raw/."))
@click.argument("sources", metavar="URL_OR_FILE...", nargs=-1, required=True)
@click.option("--again", is_flag=True, help=_("Fetch a known address anew; keep it if it changed."))
@vault_option
@json_option
def command(sources: tuple[str, ...], again: bool, vault: Path, as_json: bool) -> None:
    from functools import partial

    import anyio

    from echoink_tui.capture.capturer import Capturer, Job
    from echoink_tui.capture.shelf import Shelf
    from echoink_tui.store.home import find_home

    def report(job: Job) -> None:
        if not job.finished:
            if job.detail and sys.stderr.isatty():
                print_progress(f"{job.source}: {job.detail}")
            return
        count = f"[{sum(each.finished for each in jobs)}/{len(jobs)}] " * (len(jobs) > 1)
        if job.state == "failed":
            print_progress(count + _("Error: {error}").format(error=job.detail))
        elif job.state == "known":
            print_progress(count + _("Already captured: {source}").format(source=job.source))
        elif count or job.detail:
            print_progress(f"{count}{job.source} {job.detail}".rstrip())

    # httpx imports its own command line, and Rich with it, unless that seems to be missing.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    home = find_home(vault)
    jobs = [Job(source) for source in sources]
    try:
        anyio.run(partial(Capturer(Shelf(home)).run, jobs, report, again=again))
    finally:
        for job in (job for job in jobs if job.path):
            if as_json:
                known = job.state == "known"
                print_json({"path": job.path, "source": job.source, "duplicate": known})
            else:
                print_result(job.path)
    if not as_json and any(job.state == "added" for job in jobs):
        print_progress(_("To digest new sources into the wiki: echoink run /maintain"))
    sys.exit(1 if any(job.state == "failed" for job in jobs) else 0)
