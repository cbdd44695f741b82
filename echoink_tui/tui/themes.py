"""Our two themes. Stylesheets use their semantic variables only."""

from textual.theme import Theme

from echoink_tui.tui.look import DEFAULT_THEME

DARK = Theme(
    name=DEFAULT_THEME,
    primary="#8aa9f9",
    secondary="#6fcfc3",
    accent="#d3a0f5",
    success="#93cf88",
    warning="#edbe6f",
    error="#f2808f",
    foreground="#d9dcea",
    background="#14161f",
    surface="#1b1e2a",
    panel="#2a2f42",
    variables={"footer-background": "#14161f", "block-cursor-text-style": "bold"},
)

LIGHT = Theme(
    name="echoink-light",
    dark=False,
    primary="#3358c4",
    secondary="#0f7b70",
    accent="#8a3fbf",
    success="#2f7d32",
    warning="#a36400",
    error="#c22f45",
    foreground="#282b36",
    background="#fbfaf6",
    surface="#f1efe8",
    panel="#dedbd0",
    variables={"footer-background": "#fbfaf6", "block-cursor-text-style": "bold"},
)
