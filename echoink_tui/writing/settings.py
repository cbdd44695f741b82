from dataclasses import dataclass
from typing import Literal

from echoink_tui.i18n import N_
from echoink_tui.store.settings import Section, setting

Mode = Literal["fast", "quality", "strict"]
Style = Literal["clear", "formal", "casual", "xiaohongshu"]


@dataclass(frozen=True)
class ModelSettings(Section):
    agent: str = setting("", N_("The agent to use. Empty means the current conversation's."))
    provider: str = setting("", N_("The model's provider, for an agent that has several."))
    model: str = setting("", N_("The model to use. Empty means the agent's utility model."))


@dataclass(frozen=True)
class WritingSettings(ModelSettings):
    key = "writing"
    title = N_("Writing actions")

    mode: Mode = setting(
        "quality",
        N_("fast sees the nearby text, quality reads the note first, strict also reviews."),
    )
    style: Style = setting("clear", N_("The tone to aim for, unless an instruction names one."))
    language: str = setting("English", N_("The language that Translate writes."))
    warm: bool = setting(True, N_("Start the agent when a note is opened for editing."))


@dataclass(frozen=True)
class EnhancerSettings(ModelSettings):
    key = "enhancer"
    title = N_("Prompt enhancer")

    prompt: str = setting("", N_("How to improve a draft. Empty means EchoInk's own wording."))
