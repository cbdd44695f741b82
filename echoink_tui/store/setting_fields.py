"""Each setting by itself: what it is called, and its value as text that people read and edit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Literal, get_args, get_origin, get_type_hints

import yaml
from pydantic import TypeAdapter, ValidationError

from echoink_tui.i18n import _
from echoink_tui.store.settings import Section, SettingsError

Shape = Literal["switch", "choice", "line", "list", "table"]


@dataclass(frozen=True)
class SettingField:
    section: type[Section]
    name: str
    type: Any
    help: str
    """Not yet translated."""

    @property
    def id(self) -> str:
        return f"{self.section.key}.{self.name}"

    @property
    def shape(self) -> Shape:
        origin = get_origin(self.type) or self.type
        if origin in (dict, Mapping) or is_dataclass(origin):
            return "table"
        shapes: dict[Any, Shape] = {bool: "switch", Literal: "choice", tuple: "list"}
        return shapes.get(origin, "line")

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.type) if self.shape == "choice" else ()

    @property
    def default(self) -> Any:
        return getattr(self.section(), self.name)

    @property
    def parts(self) -> dict[str, str]:
        """The names and help of what an entry holds, where a table's entries have several parts."""
        entry = next(filter(is_dataclass, (self.type, *get_args(self.type))), None)
        return {f.name: f.metadata.get("help", "") for f in fields(entry)} if entry else {}

    def summary(self, value: Any) -> str:
        """One line. Of a table it gives only the names, since its values may be secret."""
        if self.shape == "switch":
            return _("on") if value else _("off")
        if self.shape in ("list", "table"):
            return ", ".join(self._written(value))
        return self.as_text(value)

    def as_text(self, value: Any) -> str:
        if self.shape == "list":
            return "\n".join(value)
        if self.shape == "table":
            written = self._written(value)
            return yaml.safe_dump(written, allow_unicode=True, sort_keys=False) if written else ""
        return f"{value:.12g}" if isinstance(value, float) else str(value)

    def from_text(self, text: str, beside: Section) -> Any:
        """What to write into the file, once it is known to be right `beside` the other values."""
        try:
            raw: Any = text.strip()
            if self.shape == "list":
                raw = [line.strip() for line in text.splitlines() if line.strip()]
            elif self.shape == "table":
                raw = yaml.load(text, yaml.CBaseLoader) or {}
            value = TypeAdapter(self.type).validate_python(raw)
            replace(beside, **{self.name: value})  # runs the section's own checks
        except ValidationError as error:
            first = error.errors()[0]
            unknown = first["type"] == "unexpected_keyword_argument"
            problem = _("There is no such setting") if unknown else first["msg"]
            raise self._refusal(problem, *map(str, first["loc"])) from error
        except yaml.YAMLError as error:
            raise self._refusal(getattr(error, "problem", None) or str(error)) from error
        except ValueError as error:
            raise self._refusal(str(error)) from error
        return self._written(value)

    def _written(self, value: Any) -> Any:
        return TypeAdapter(self.type).dump_python(value, mode="json", exclude_defaults=True)

    def _refusal(self, problem: str, *where: str) -> SettingsError:
        return SettingsError(f"{'.'.join([self.id, *where])}: {problem}.", _("Correct the value."))


def fields_of(sections: Iterable[type[Section]]) -> list[SettingField]:
    return [
        SettingField(kind, field.name, get_type_hints(kind)[field.name], field.metadata["help"])
        for kind in dict.fromkeys(sections)
        for field in fields(kind)
    ]
