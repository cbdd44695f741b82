"""Accepts or discards a held run, or some `paths` of it. Each says if the user went ahead."""

from echoink_tui.changes.merge import Side
from echoink_tui.i18n import _, ngettext
from echoink_tui.knowledge import decisions
from echoink_tui.knowledge.exhibits import FileUnderReview
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.shell.dialog import Confirm
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.workspace.knowledge import knowledge_of


async def accept(
    app: EchoInkApp, turn: str, files: list[FileUnderReview], paths: list[str]
) -> bool:
    if faulty := [file.path for file in files if file.edit and file.problems]:
        message = _("These did not pass the checks:\n\n{paths}").format(paths="\n".join(faulty))
        if not await app.ask(Confirm(_("Accept them anyway?"), message, _("accept"), danger=True)):
            return False
    knowledge = app.workspace.part(knowledge_of)
    try:
        written = await decisions.accept(knowledge, turn, paths)
    except decisions.Overlap:
        ways: list[Item[Side]] = [
            Item("both", _("Keep both texts")),
            Item("theirs", _("Keep my lines")),
            Item("ours", _("Take the agent's lines")),
        ]
        if not (side := await app.ask(Picker(_("You have edited the same lines since"), ways))):
            return False
        written = await decisions.accept(knowledge, turn, paths, side)
    count = len(written)
    app.tell(
        ngettext("Accepted {count} file.", "Accepted {count} files.", count).format(count=count)
    )
    return True


async def discard(app: EchoInkApp, turn: str, paths: list[str]) -> bool:
    message = _("The agent's edits are dropped for good. Their sources stay pending.")
    heading = _("Discard {path}?").format(path=paths[0]) if paths else _("Discard the whole run?")
    if agreed := bool(await app.ask(Confirm(heading, message, _("discard")))):
        await decisions.discard(app.workspace.part(knowledge_of), turn, paths)
    return agreed
