"""An ACP agent's models, modes and configuration options, as one list of our options."""

from collections.abc import Mapping
from dataclasses import replace

from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json
from echoink_tui.protocol.offers import AgentOption, Choice

_OUR_IDS = {
    "model": "model",
    "thought_level": "effort",
    "effort": "effort",
    "reasoning_effort": "effort",
    "fast": "speed",
    "mode": "mode",
}


class Options:
    def __init__(self) -> None:
        self.current: dict[str, AgentOption] = {}
        self._first: dict[str, str] = {}
        self._config_ids: dict[str, str] = {}

    def read(self, result: Json) -> None:
        """From the result of opening a session, or from any later list of config options."""
        if result.get("configOptions") is not None:
            for option_id in self._config_ids:
                self.current.pop(option_id, None)
        if models := result.get("models"):
            choices = (_choice(m["modelId"], m) for m in models.get("availableModels") or ())
            self._add(AgentOption("model", _("Model"), models["currentModelId"], tuple(choices)))
        if modes := result.get("modes"):
            choices = (_choice(m["id"], m) for m in modes.get("availableModes") or ())
            self._add(AgentOption("mode", _("Mode"), modes["currentModeId"], tuple(choices)))
        for config in result.get("configOptions") or ():
            if config.get("type") == "select":
                self._add_config(config)

    def offered(self) -> list[AgentOption]:
        """Each with the value that it has when a request doesn't set it."""
        return [replace(option, current=self._first[option.id]) for option in self.current.values()]

    def wanted(self, option_id: str, picked: Mapping[str, str]) -> str | None:
        """The value that the option must change to, if any. Only a model may be an unlisted one."""
        option = self.current.get(option_id)
        if option is None:
            return None
        value = picked.get(option_id) or self._first[option_id]
        is_listed = option_id == "model" or any(c.value == value for c in option.choices)
        return value if value != option.current and is_listed else None

    def change(self, option_id: str, value: str) -> tuple[str, Json]:
        """The method and the parameters that make the change."""
        if option_id in self._config_ids:
            return "session/set_config_option", {
                "configId": self._config_ids[option_id],
                "value": value,
            }
        return f"session/set_{option_id}", {f"{option_id}Id": value}

    def changed(self, option_id: str, value: str) -> None:
        if option_id in self.current:
            self.current[option_id] = replace(self.current[option_id], current=value)

    def _add_config(self, config: Json) -> None:
        name = str(config["id"])
        option_id = _OUR_IDS.get(name) or _OUR_IDS.get(str(config.get("category")), name)
        if self._config_ids.setdefault(option_id, name) != name:
            option_id = self._config_ids[name] = name  # a second option of one category
        listed = [one for entry in config["options"] for one in entry.get("options", [entry])]
        choices = tuple(_choice(entry["value"], entry) for entry in listed)
        label = str(config.get("name") or name)
        self._add(AgentOption(option_id, label, str(config["currentValue"]), choices))

    def _add(self, option: AgentOption) -> None:
        self.current[option.id] = option
        self._first.setdefault(option.id, option.current)


def _choice(value: object, entry: Json) -> Choice:
    return Choice(str(value), str(entry.get("name") or value))
