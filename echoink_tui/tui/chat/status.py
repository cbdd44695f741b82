"""The line under the composer: agent, model, effort, permission and mode, each clickable."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from echoink_tui.backends.catalog import AgentCatalog
from echoink_tui.errors import EchoInkError
from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import one_line
from echoink_tui.protocol.offers import AgentOption
from echoink_tui.tui.shell.segments import Piece, PieceLine, piece, width_of

if TYPE_CHECKING:
    from echoink_tui.tui.chat.pane import ChatPane

LEVEL_NAMES = {
    "read-only": N_("read-only"),
    "ask": N_("ask"),
    "edit": N_("edit"),
    "full": N_("full access"),
}
_OPTION_NAMES = {"model": N_("Model"), "effort": N_("Effort")}
_LEVEL_STYLES = {"edit": "$text-warning", "full": "bold $text-error"}
_MUTED = "$text-muted"
_SHORTEST_PART = 11
_DOT = piece(" · ", "$text-muted")


def agent_title(catalog: AgentCatalog, name: str) -> str:
    try:
        return one_line(catalog.profile(name).title)
    except EchoInkError:  # a stored conversation may name an agent that is gone
        return one_line(name)


def option_title(option: AgentOption) -> str:
    """Agents name their options in English."""
    return _(_OPTION_NAMES[option.id]) if option.id in _OPTION_NAMES else option.label


class StatusLine(PieceLine):
    """Also the bottom of the composer's frame."""

    def __init__(self, pane: "ChatPane") -> None:
        super().__init__()
        self._pane = pane

    def lay_out(self, width: int) -> Sequence[Piece]:
        composer = self._pane.composer
        ink = composer.styles.border_left[1].hex
        if composer.mode == "shell":
            pieces = [piece(_("Shell: Enter runs this in the working folder"), "$text-warning")]
        elif composer.mode == "instruction":
            pieces = [
                piece(_("Instruction: Enter refines it for the system prompt"), "$text-accent")
            ]
        else:
            pieces = self._fitted(width - 6)
        hint = self._hint() if composer.mode == "message" else None
        right = [piece(" "), hint, piece(" ")] if hint else []
        if width_of([*pieces, *right]) + 7 > width:
            right = []
        rule = "─" * (width - width_of([*pieces, *right]) - 6)
        corner = "──" if self._pane.echoink.look.density == "compact" else "─╯"
        return [piece("╰─ ", ink), *pieces, piece(f" {rule}", ink), *right, piece(corner, ink)]

    def _fitted(self, width: int) -> list[Piece]:
        """The longest part gives way, so that the permission level always shows."""
        parts = self._parts()
        for _part in parts:
            longest = max(parts, key=lambda part: part.content.cell_length)
            if (excess := width_of(parts) + 3 * (len(parts) - 1) - width) > 0:
                cells = max(longest.content.cell_length - excess, _SHORTEST_PART)
                shorter = Piece(longest.content.truncate(cells, ellipsis=True), longest.on_click)
                parts = [shorter if part is longest else part for part in parts]
        return [item for part in parts for item in (_DOT, part)][1:]

    def _hint(self) -> Piece | None:
        pane = self._pane
        conversation, key_for = pane.conversation, pane.echoink.keys.label_for
        if conversation.finished_plan:
            text = _("Plan ready: {key} to go on").format(key=key_for("chat.attend"))
            return piece(text, "bold $text-accent", partial(pane.run_registered, "chat.carry_out"))
        if not conversation.is_busy:
            return None
        if pane.attention.panel:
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
