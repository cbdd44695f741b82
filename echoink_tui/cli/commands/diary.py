"""`echoink diary`: the private diary from the command line."""

import json
import sys
from collections.abc import Callable
from datetime import datetime
from functools import wraps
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
from echoink_tui.diary.calls import Call, Reply, parse_call, tool_definition
from echoink_tui.diary.diary import Diary, describe_damage
from echoink_tui.diary.dispatcher import Dispatcher
from echoink_tui.diary.errors import MAX_CHARACTERS, DiaryError, TooLong
from echoink_tui.diary.export import as_markdown, describe
from echoink_tui.diary.moods import MOODS, mood_label
from echoink_tui.diary.templates import skill
from echoink_tui.i18n import _
from echoink_tui.store.home import find_home

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_DAY = click.DateTime(["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"])
_MOST_BYTES = 8 * MAX_CHARACTERS
_ALL = sys.maxsize
_passphrase_option = click.option(
    "--passphrase-file", type=_FILE, help=_("Read the passphrase from this file's first line.")
)
_mood_option = click.option(
    "--mood", help=_("{moods}, or a word of your own.").format(moods=", ".join(MOODS))
)
_tag_option = click.option("--tag", "tags", multiple=True, help=_("May be given several times."))
_template_option = click.option("--template", help=_("The name of a template."))


@click.group(help=_("Keep a private, encrypted diary."))
def command() -> None:
    pass


def _unlocked(action: Callable[..., None]) -> Callable[..., None]:
    @vault_option
    @_passphrase_option
    @wraps(action)
    def with_diary(vault: Path, passphrase_file: Path | None, **options: Any) -> None:
        dispatcher = _open(vault)
        if dispatcher.diary.state() == "locked":
            dispatcher.unlock(_passphrase(passphrase_file))
        elif passphrase_file and not dispatcher.diary.keyring().keys:
            raise DiaryError(
                _("This diary is not encrypted, but a passphrase was given."),
                _("Encrypt it with `echoink diary passphrase`, or leave the option out."),
            )
        action(dispatcher, **options)

    return with_diary


def _filtered(action: Callable[..., None]) -> Callable[..., None]:
    @click.argument("query", nargs=-1)
    @_mood_option
    @_tag_option
    @_template_option
    @click.option("--since", type=_DAY, metavar="DAY", help=_("The first day to include."))
    @click.option("--until", type=_DAY, metavar="DAY", help=_("The last day to include."))
    @wraps(action)
    def with_filters(
        dispatcher: Dispatcher,
        query: tuple[str, ...],
        since: datetime | None,
        until: datetime | None,
        **options: Any,
    ) -> None:
        filters = {name: options.pop(name) for name in ("mood", "tags", "template")}
        days = {"since": since and since.date(), "until": until and until.date()}
        action(dispatcher, {"query": " ".join(query), **days, **filters}, **options)
        for path in dispatcher.diary.damaged():
            print_progress(describe_damage(path))

    return with_filters


@command.command(help=_("Start the diary."))
@vault_option
@_passphrase_option
@click.option("--no-passphrase", is_flag=True, help=_("Leave the entries unencrypted."))
@json_option
def init(vault: Path, passphrase_file: Path | None, no_passphrase: bool, as_json: bool) -> None:
    if no_passphrase and passphrase_file:
        raise click.UsageError(_("Give --passphrase-file or --no-passphrase, not both."))
    diary = _open(vault).diary
    diary.create(None if no_passphrase else _passphrase(passphrase_file, new=True))
    if as_json:
        print_json({"entries": [], "encrypted": diary.is_encrypted})
    elif diary.is_encrypted:
        print_result(_("The diary is ready. Without its passphrase nobody can recover it."))
    else:
        print_result(_("The diary is ready. It is not encrypted."))


@command.command(help=_("Add an entry, with its text on standard input."))
@_unlocked
@click.option("--title", help=_("A few words."))
@_mood_option
@_tag_option
@_template_option
@click.option("--day", type=_DAY, metavar="DAY", help=_("The day that it belongs to."))
@json_option
def add(dispatcher: Dispatcher, as_json: bool, day: datetime | None, **parts: Any) -> None:
    if sys.stdin.isatty():
        print_progress(_("Write the entry, then press Ctrl+D on a line of its own."))
    if len(data := sys.stdin.buffer.read(_MOST_BYTES + 1)) > _MOST_BYTES:
        raise TooLong
    text = _decoded(data, _("Standard input"))
    reply = dispatcher.run(Call("write", text=text.strip("\r\n"), day=day and day.date(), **parts))
    _print_entries(dispatcher, reply, as_json)


@command.command("list", help=_("List entries: the pinned ones, then newest first."))
@_unlocked
@_filtered
@click.option("--limit", type=click.IntRange(0), default=_ALL, help=_("At most this many."))
@click.option("--trashed", is_flag=True, help=_("List the trash instead."))
@json_option
def list_entries(
    dispatcher: Dispatcher, filters: dict[str, Any], as_json: bool, **options: Any
) -> None:
    _print_entries(dispatcher, dispatcher.run(Call("list", **filters, **options)), as_json)


@command.command(help=_("Print one entry."))
@_unlocked
@click.argument("entry_id", metavar="ID")
@json_option
def read(dispatcher: Dispatcher, entry_id: str, as_json: bool) -> None:
    reply = dispatcher.run(Call("read", id=entry_id))
    if as_json:
        print_json(reply.as_json(dispatcher.clock()))
    else:
        print_result(as_markdown([reply.entry]).rstrip())


@command.command(help=_("Print entries as Markdown, unencrypted."))
@_unlocked
@_filtered
def export(dispatcher: Dispatcher, filters: dict[str, Any]) -> None:
    reply = dispatcher.run(Call("list", limit=_ALL, **filters))
    print_result(as_markdown(reply.entries or ()).rstrip())


@command.command(help=_("Count entries by mood, tag and day."))
@_unlocked
@_filtered
@json_option
def stats(dispatcher: Dispatcher, filters: dict[str, Any], as_json: bool) -> None:
    reply = dispatcher.run(Call("statistics", **filters))
    if as_json or not (counts := reply.statistics):
        return print_json(reply.as_json(dispatcher.clock()))
    rows = [(_("Entries"), counts.entries), (_("Days in a row"), counts.streak)]
    rows += [(mood_label(mood), times) for mood, times in counts.by_mood.items()]
    rows += [(f"#{tag}", times) for tag, times in counts.by_tag.items()]
    print_result("\n".join(f"{times:6}  {label}" for label, times in rows))
    return None


@command.command(help=_("Make any echo_note call, given as JSON on standard input."))
@_unlocked
@json_option
def call(dispatcher: Dispatcher, as_json: bool) -> None:
    try:
        arguments = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        raise DiaryError(
            _("Standard input is not JSON."), _("Follow the schema of `echoink diary tool`.")
        ) from None
    print_json(dispatcher.run(parse_call(arguments)).as_json(dispatcher.clock()))


@command.command(help=_("Change the passphrase, or encrypt a plain diary."))
@vault_option
@_passphrase_option
@click.option("--new-passphrase-file", type=_FILE, help=_("Read the new one from this file."))
def passphrase(vault: Path, passphrase_file: Path | None, new_passphrase_file: Path | None) -> None:
    dispatcher = _open(vault)
    current = _passphrase(passphrase_file) if dispatcher.diary.state() == "locked" else ""
    dispatcher.diary.unlock(current)
    new = _passphrase(new_passphrase_file, new=True, option="--new-passphrase-file")
    dispatcher.set_passphrase(current, new)
    print_result(_("The diary is now encrypted under the new passphrase."))


@command.command(help=_("Print the echo_note tool with its JSON Schema."))
@click.option("--skill", "as_skill", is_flag=True, help=_("Print its SKILL.md instead."))
def tool(as_skill: bool) -> None:
    print_result(skill().rstrip() if as_skill else json.dumps(tool_definition(), indent=2))


@command.command(help=_("Print the address and the token of the running app's JSON API."))
@vault_option
@json_option
def api(vault: Path, as_json: bool) -> None:
    from echoink_tui.diary.client import find_endpoint

    endpoint = find_endpoint(find_home(vault))
    if as_json:
        print_json({"url": endpoint.url, "token": endpoint.token})
    else:
        print_result(f"{endpoint.url}\nAuthorization: Bearer {endpoint.token}")


@command.command(help=_("Serve echo_note over stdio MCP, forwarding to the running app."))
@vault_option
def mcp(vault: Path) -> None:
    import anyio

    from echoink_tui.diary.client import find_endpoint
    from echoink_tui.diary.tool import SERVER, diary_toolbox
    from echoink_tui.harness.tool_server import serve_stdio

    home = find_home(vault)

    async def forward(arguments: dict[str, Any]) -> dict[str, Any]:
        return await anyio.to_thread.run_sync(lambda: find_endpoint(home).call(arguments))

    anyio.run(serve_stdio, SERVER, diary_toolbox(forward))


def _open(vault: Path) -> Dispatcher:
    return Dispatcher(Diary(find_home(vault)))


def _passphrase(file: Path | None, *, new: bool = False, option: str = "--passphrase-file") -> str:
    if file:
        return _decoded(file.read_bytes(), str(file)).partition("\n")[0].removesuffix("\r")
    if not sys.stderr.isatty():
        raise DiaryError(
            _("There is no terminal to ask for the passphrase."),
            _("Name a file that holds it with {option}.").format(option=option),
        )
    label = _("New passphrase") if new else _("Passphrase")
    return str(click.prompt(label, hide_input=True, confirmation_prompt=new, err=True))


def _decoded(data: bytes, source: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeError:
        raise DiaryError(
            _("{source} is not UTF-8 text.").format(source=source), _("Save it as UTF-8.")
        ) from None


def _print_entries(dispatcher: Dispatcher, reply: Reply, as_json: bool) -> None:
    if as_json:
        print_json(reply.as_json(dispatcher.clock()))
    elif reply.entries:
        print_result("\n".join(f"{e.id}  {describe(e)}  {e.heading}" for e in reply.entries))
    else:
        print_progress(_("No entry matches."))
