"""Improves an unsent message. It sees the draft and nothing else."""

import anyio

from echoink_tui.errors import EchoInkError
from echoink_tui.harness.commands import split_command
from echoink_tui.harness.harness import Harness
from echoink_tui.i18n import _
from echoink_tui.writing import prompts
from echoink_tui.writing.model import WarmModel, too_slow
from echoink_tui.writing.replies import result_of
from echoink_tui.writing.settings import EnhancerSettings
from echoink_tui.writing.task import check_length

_SECONDS = 45


class Enhancer:
    def __init__(self, harness: Harness) -> None:
        self.model = WarmModel(harness, EnhancerSettings)
        self._settings = harness.settings

    async def enhance(self, draft: str, usual_agent: str, conversation: str) -> str:
        """A slash command stays in front, and its instruction is what is improved."""
        command = split_command(draft)
        request = command[1] if command else draft.strip()
        if not request:
            raise EchoInkError(_("There is nothing to improve yet."), _("Write a draft first."))
        check_length(request)
        prompt = prompts.enhance(self._settings.get(EnhancerSettings).prompt)
        with anyio.move_on_after(_SECONDS):
            quoted = [prompts.quote("draft", request)]
            reply = await self.model.ask(usual_agent, conversation, prompt, quoted)
            return draft[: draft.rindex(request)].lstrip() + result_of(reply, request).strip()
        raise too_slow(_SECONDS)
