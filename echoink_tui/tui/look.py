"""The settings of the screen. Subcommands read the language, so it imports no Textual."""

from dataclasses import dataclass
from typing import Literal

from echoink_tui.i18n import N_
from echoink_tui.store.settings import Section, setting

DEFAULT_THEME = "echoink-dark"


@dataclass(frozen=True)
class LookSettings(Section):
    key = "look"
    title = N_("Screen")

    theme: str = setting(DEFAULT_THEME, N_("The colour theme."))
    language: Literal["auto", "en", "zh"] = setting("auto", N_("The language of the interface."))
    density: Literal["comfortable", "compact"] = setting(
        "comfortable", N_("How much space there is around things.")
    )
    send_key: Literal["enter", "ctrl+s"] = setting(
        "enter", N_("The key that sends. With ctrl+s, Enter starts a new line.")
    )
    keys: dict[str, str] = setting({}, N_("Your own keys for actions."))
    vim_keys: bool = setting(False, N_("Move with h, j, k, l, g and G outside text fields."))
    auto_scroll: bool = setting(True, N_("Follow an answer as it arrives."))
    show_reasoning: bool = setting(True, N_("Show the agent's reasoning among a turn's steps."))
    show_usage: bool = setting(True, N_("Show tokens and context under each answer."))
    message_style: Literal["cards", "plain"] = setting("cards", N_("How your messages are drawn."))
    agent_colours: dict[str, str] = setting({}, N_("A colour for each agent, by its name."))
    agent_monograms: dict[str, str] = setting({}, N_("A letter or sign for each agent."))
    notices: bool = setting(
        True, N_("Notify when a turn ends or waits while the terminal is not in focus.")
    )
