"""Codex's models, and the options that each of them has."""

from collections.abc import Mapping

from echoink_tui.backends.settings import Provider
from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json
from echoink_tui.protocol.offers import AgentOption, Choice

_STANDARD = "default"


class Models:
    def __init__(self, listed: list[Json], thread: Json, provider: Provider | None) -> None:
        """`thread` is the reply that opened the thread, which has the user's own defaults."""
        self._listed = {model["model"]: model for model in listed}
        self._names = [*provider.models] if provider else [*self._listed]
        self._thread = thread

    def options(self, model: str = "") -> tuple[AgentOption, ...]:
        first = self._thread["model"]
        entry = self._listed.get(model or first, {})
        models = (Choice(n, self._listed.get(n, {}).get("displayName", n)) for n in self._names)
        options = [AgentOption("model", _("Model"), first, tuple(models))]
        if efforts := [e["reasoningEffort"] for e in entry.get("supportedReasoningEfforts", ())]:
            own = self._thread.get("reasoningEffort")
            current = str(own) if own in efforts else entry["defaultReasoningEffort"]
            choices = tuple(Choice(effort, effort) for effort in efforts)
            options.append(AgentOption("effort", _("Effort"), current, choices))
        if tiers := [Choice(tier["id"], tier["name"]) for tier in entry.get("serviceTiers") or ()]:
            current = self._thread.get("serviceTier") or _STANDARD
            choices = (Choice(_STANDARD, _("Standard")), *tiers)
            options.append(AgentOption("speed", _("Speed"), current, choices))
        return tuple(options)

    def settle(self, picked: Mapping[str, str]) -> dict[str, str]:
        """A value for each option of the picked model: the picked one where the model has it."""
        model = picked.get("model") or self._thread["model"]
        values = dict(picked) if model not in self._listed else {}
        for option in self.options(model):
            is_listed = any(choice.value == picked.get(option.id) for choice in option.choices)
            values[option.id] = picked[option.id] if is_listed else option.current
        return values | {"model": model}

    def sees_images(self, model: str = "") -> bool:
        entry = self._listed.get(model or self._thread["model"], {})
        return "image" in (entry.get("inputModalities") or ["image"])
