"""`echoink memory`: what every agent in the vault is reminded of."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from echoink_tui.cli.common import (
    json_option,
    print_json,
    print_progress,
    print_result,
    vault_option,
)
from echoink_tui.i18n import _, ngettext
from echoink_tui.memory.origins import origin
from echoink_tui.memory.records import KINDS, Record, now
from echoink_tui.memory.store import Admission, MemoryStore
from echoink_tui.plaintext import one_line
from echoink_tui.store.home import find_home

_words = click.argument("words", metavar="TEXT", nargs=-1, required=True)
_record_id = click.argument("record_id", metavar="ID")
_kind = click.option("--kind", type=click.Choice([*KINDS]), help=_("The kind of record."))


@click.group("memory", help=_("Add, find and delete what agents remember in this vault."))
def command() -> None:
    pass


def _subcommand(name: str, summary: str) -> Callable[[Callable[..., None]], click.Command]:
    return lambda function: command.command(name, help=summary)(vault_option(json_option(function)))


@_subcommand("add", _("Remember TEXT."))
@_words
@_kind
def _add(words: tuple[str, ...], kind: str | None, vault: Path, as_json: bool) -> None:
    _show_admissions([_store(vault).remember(" ".join(words), kind or "")], as_json)


@_subcommand("list", _("List the active records, newest first."))
@click.option("--all", "everything", is_flag=True, help=_("Also superseded and expired ones."))
@click.option("--waiting", is_flag=True, help=_("Those that wait for you to confirm them."))
def _list(everything: bool, waiting: bool, vault: Path, as_json: bool) -> None:
    memories = _store(vault).read()
    if waiting:
        return _show([entry.candidate for entry in memories.waiting], as_json, "waiting")
    _show(memories.records if everything else memories.active(), as_json)
    if count := len(memories.waiting):
        text = ngettext(
            "{count} more waits: see --waiting.", "{count} more wait: see --waiting.", count
        )
        print_progress(text.format(count=count))
    return None


@_subcommand("search", _("List the active records that match TEXT, best first."))
@_words
@click.option("--limit", type=click.IntRange(min=1), default=20, help=_("The most to show."))
def _search(words: tuple[str, ...], limit: int, vault: Path, as_json: bool) -> None:
    _show(_store(vault).search(" ".join(words), limit), as_json)


@_subcommand("confirm", _("Accept a waiting record, in place of those that it contradicts."))
@_record_id
@click.option("--keep-both", is_flag=True, help=_("Keep the records that it contradicts."))
def _confirm(record_id: str, keep_both: bool, vault: Path, as_json: bool) -> None:
    _show([_store(vault).accept(record_id, keep_both=keep_both)], as_json)


@_subcommand("edit", _("Replace the words of a record."))
@_record_id
@_words
@_kind
def _edit(
    record_id: str, words: tuple[str, ...], kind: str | None, vault: Path, as_json: bool
) -> None:
    _show([_store(vault).edit(record_id, " ".join(words), kind or "")], as_json)


@_subcommand("delete", _("Erase a record, or dismiss a waiting one."))
@_record_id
def _delete(record_id: str, vault: Path, as_json: bool) -> None:
    _show([_store(vault).delete(record_id)], as_json, "deleted")


@_subcommand("sync", _("Ask the utility model again about turns whose capture failed."))
def _sync(vault: Path, as_json: bool) -> None:
    import anyio

    from echoink_tui.workspace.memory import Memory
    from echoink_tui.workspace.workspace import open_workspace

    async def sync() -> list[Admission]:
        async with open_workspace(vault) as workspace:
            return await workspace.part(Memory).curator.sync()

    _show_admissions(anyio.run(sync), as_json)


@_subcommand("recover", _("Repair a damaged index and write the views again."))
def _recover(vault: Path, as_json: bool) -> None:
    from echoink_tui.memory.repair import recover

    print_progress(recover(find_home(vault)).message())
    _show(_store(vault).read().active(), as_json)


@_subcommand("import", _("Take in the Markdown files of .codex-memory."))
def _import(vault: Path, as_json: bool) -> None:
    from echoink_tui.memory.importing import import_codex_memory

    _show(import_codex_memory(_store(vault).home), as_json)


def _store(vault: Path) -> MemoryStore:
    return MemoryStore(find_home(vault))


def _show_admissions(admissions: list[Admission], as_json: bool) -> None:
    if as_json:
        states = {"waiting": "waiting"}
        print_json({"records": [_as_json(a.record, states.get(a.outcome, "")) for a in admissions]})
        return
    for admission in admissions:
        print_result(f"{admission.record.id}  {one_line(admission.message())}")


def _show(records: Iterable[Record], as_json: bool, state: str = "") -> None:
    rows = [_as_json(record, state) for record in records]
    if as_json:
        print_json({"records": rows})
    elif rows:
        labels = (row["kind"] if row["state"] == "active" else row["state"] for row in rows)
        lines = (
            f"{r['id']}  {label:13}  {r['text']}" for r, label in zip(rows, labels, strict=True)
        )
        print_result("\n".join(one_line(line) if "\n" in line else line for line in lines))
    else:
        print_progress(_("No records."))


def _as_json(record: Record, state: str) -> dict[str, Any]:
    fields = {"id": record.id, "text": record.statement, "kind": record.kind}
    return fields | {"state": state or record.state(now()), "origin": origin(record)}
