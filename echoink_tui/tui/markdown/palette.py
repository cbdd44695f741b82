"""What each role of a span looks like in the current theme."""

from collections.abc import Mapping, Sequence

from rich.segment import Segment
from rich.style import Style
from textual.color import Color, ColorParseError
from textual.filter import LineFilter

_TONES = ("primary", "secondary", "accent", "success", "warning", "error")


class Palette:
    """A role may also be a colour or the name of a theme's colour; `on-` makes that a badge."""

    def __init__(
        self,
        variables: Mapping[str, str],
        background: Color,
        colourless: bool,
        filters: Sequence[LineFilter] = (),
    ) -> None:
        self._variables = variables
        self._background = background
        self._filters = filters
        # The terminal's own colours cannot be mixed, and mixed greys can't be told apart.
        self._mixes = background.ansi is None and not colourless
        text = self._colour("foreground")
        self._base = Style(color=text.rich_color, bgcolor=background.rich_color)
        self._styles: dict[str, Style] = {}
        self._roles = roles = {
            tone: Style(color=self._colour(f"text-{tone}").rich_color) for tone in _TONES
        }
        reverse, dim = Style(reverse=True), Style(dim=True)
        roles |= {
            "strong": Style(bold=True),
            "em": Style(italic=True),
            "strike": Style(strike=True),
            "muted": Style(color=self._mix("foreground", 0.66).rich_color) if self._mixes else dim,
            "faint": Style(color=self._mix("foreground", 0.32).rich_color) if self._mixes else dim,
            "link": roles["primary"] + Style(underline=True),
            "broken": roles["error"] + Style(underline=True, italic=True),
            "tag": roles["primary"] + self._tint("primary", 0.14),
            "keyword": roles["accent"] + Style(bold=True),
            "panel": self._tint("foreground", 0.06),
            "code": roles["accent"] + self._tint("foreground", 0.08),
            "chip": self._tint("foreground", 0.1),
            "prompt": self._tint("primary", 0.12),
            "added": self._tint("success", 0.16),
            "removed": self._tint("error", 0.16),
            "mark": self._tint("warning", 0.3) or reverse,
            "found": self._tint("accent", 0.22) or reverse,
            "selected": self._tint("primary", 0.45) or reverse,
            "cursor": self._badge("primary") + Style(bold=True),
        }

    def __getitem__(self, roles: str) -> Style:
        style = self._styles.get(roles)
        if style is None:
            sample = [Segment(" ", sum(map(self._role, roles.split()), self._base))]
            for line_filter in self._filters:  # such as the one for NO_COLOR
                sample = line_filter.apply(sample, self._background)
            style = self._styles[roles] = sample[0].style or Style()
        return style

    def _role(self, role: str) -> Style:
        if role in self._roles:
            return self._roles[role]
        if role.startswith("on-"):
            return self._badge(role.removeprefix("on-"))
        return Style(color=self._colour(role).rich_color)

    def _colour(self, name: str) -> Color:
        try:
            return Color.parse(self._variables.get(name, name))
        except ColorParseError:
            return Color.parse(self._variables["primary"])

    def _mix(self, name: str, share: float) -> Color:
        return self._background.blend(self._colour(name), share, 1)

    def _tint(self, name: str, share: float) -> Style:
        return Style(bgcolor=self._mix(name, share).rich_color) if self._mixes else Style()

    def _badge(self, name: str) -> Style:
        if not self._mixes:
            return Style(reverse=True)
        colour = self._colour(name)
        return Style(color=colour.get_contrast_text(1).rich_color, bgcolor=colour.rich_color)
