"""The weekly reviews that the vault has, and the ones that can be made now."""

import anyio

from echoink_tui.i18n import N_, _
from echoink_tui.reports.weekly import Written, written_reviews
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.intents import OpenNote
from echoink_tui.tui.knowledge.registration import send
from echoink_tui.tui.shell.picker import Item, Picker
from echoink_tui.workspace.notes import Notes

_TO_MAKE = {
    "/week": N_("Review last week's knowledge"),
    "/week this": N_("Review this week's knowledge so far"),
    "/week agent": N_("Review last week's chats"),
    "/week agent this": N_("Review this week's chats so far"),
}


async def list_reviews(app: EchoInkApp) -> None:
    vault = app.workspace.part(Notes).vault
    await anyio.to_thread.run_sync(vault.catch_up)
    items: list[Item[Written | str]] = [
        Item(review, f"{review.first} – {review.last}", _title(review))
        for review in await anyio.to_thread.run_sync(written_reviews, vault)
    ]
    makers: list[Item[Written | str]] = [
        Item(command, f"+ {_(title)}", aside=command) for command, title in _TO_MAKE.items()
    ]
    chosen = await app.ask(Picker(_("Weekly reviews"), [*makers, *items]))
    if isinstance(chosen, Written):
        ways = [Item(chosen.path, _("Read it here")), Item(chosen.page, _("Open in a browser"))]
        if path := await app.ask(Picker(_title(chosen), ways)):
            app.request(OpenNote(path))
    elif chosen:
        await send(app, chosen)


def _title(review: Written) -> str:
    return _("Chat review") if review.is_chat else _("Knowledge review")
