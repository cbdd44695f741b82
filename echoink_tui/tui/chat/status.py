"""The line under the composer: agent, model, effort, permission and mode, each clickable."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from echoink_tui.backends.catalog import AgentCatalog
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import one_line
from echoink_tui.tui.shell.segments import Piece, PieceLine, piece, width_of

if TYPE_CHECKING:
    from echoink_tui.tui.chat.pane import ChatPane

LEVEL_NAMES = {
    "read-only": N_("read-only"),
    "ask": N_("ask"),
    "edit": N_("edit"),
    "full": N_("full access"),
}
_LEVEL_STYLES = {"edit": "$text-warning", "full": "bold $text-error"}
_MUTED = "$text-muted"
_DOT = piece(" · ", "$text-disabled")


def agent_title(catalog: AgentCatalog, name: str) -> str:
    try:
        return one_line(catalog.profile(name).title)
    except EchoInkError:  # a stored conversation may name an agent that is gone
        return one_line(name)


class StatusLine(PieceLine):
    DEFAULT_CSS = "StatusLine { padding: 0 1 0 2; }"

    def __init__(self, pane: "ChatPane") -> None:
        super().__init__()
        self._pane = pane

    def lay_out(self, width: int) -> Sequence[Piece]:
        pane = self._pane
        if pane.composer.mode == "shell":
            return [piece(_("Shell: Enter runs this in the working folder"), "$text-warning")]
        if pane.composer.mode == "instruction":
            return [piece(_("Instruction: Enter refines it for the system prompt"), "$text-accent")]
        parts = self._parts()
        pieces = [item for part in parts for item in (_DOT, part)][1:]
        if (hint := self._hint()) and (gap := width - width_of([*pieces, hint])) > 1:
            pieces += [piece(" " * gap), hint]
        return pieces

    def _hint(self) -> Piece | None:
        pane = self._pane
        conversation, key_for = pane.conversation, pane.echoink.keys.label_for
        if conversation.finished_plan:
            text = _("Plan ready: {key} to go on").format(key=key_for("chat.attend"))
            return piece(text, "bold $text-accent", partial(pane.run_registered, "chat.carry_out"))
        if not conversation.is_busy:
            return None
        if "steer" in conversation.offer.abilities:
            return piece(_("Enter queues, {key} steers").format(key=key_for("chat.steer")), _MUTED)
        return piece(_("Enter queues"), _MUTED)

    def _parts(self) -> list[Piece]:
        pane = self._pane
        conversation, workspace = pane.conversation, pane.echoink.workspace
        setup = conversation.setup

        def button(text: str, style: str, action_id: str) -> Piece:
            return piece(one_line(text), style, partial(pane.run_registered, action_id))

        parts = [button(agent_title(workspace.catalog, setup.agent), "$text-primary", "chat.agent")]
        offered = {option.id: option for option in conversation.offer.options}
        for name, action_id in (("model", "chat.model"), ("effort", "chat.options")):
            option = offered.get(name)
            if value := setup.options.get(name, option.current if option else ""):
                labels = {choice.value: choice.label for choice in option.choices} if option else {}
                parts.append(button(labels.get(value, value)[:26], _MUTED, action_id))
        level_style = _LEVEL_STYLES.get(setup.permission, _MUTED)
        parts.append(button(_(LEVEL_NAMES[setup.permission]), level_style, "chat.permission"))
        if setup.mode == "plan":
            parts.append(button(_("plan"), "bold $text-accent", "chat.plan"))
        else:
            parts.append(button(_("agent"), _MUTED, "chat.plan"))
        more = len(setup.extra_folders) + len(setup.export_folders)
        if more or Path(setup.workspace) != workspace.root:
            folder = f"{Path(setup.workspace).name}/" + (f" +{more}" if more else "")
            parts.append(button(folder, "$text-secondary", "chat.folders"))
        return parts
