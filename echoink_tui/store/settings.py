"""The settings file. Each feature declares its own `Section` of it.

YAML and pydantic are imported only once there is something to parse, which keeps them out
of the launch.
"""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from echoink_tui.errors import EchoInkError, reason
from echoink_tui.i18n import _
from echoink_tui.store.paths import config_dir, write_private

T = TypeVar("T")
S = TypeVar("S", bound="Section")
Tree = dict[str, Any]

_PER_VAULT = "vaults"


class SettingsError(EchoInkError):
    """The file, or a value meant for it, is wrong. The file is left as it is."""


@dataclass(frozen=True)
class Section:
    """A frozen dataclass whose fields are all made by `setting`."""

    key: ClassVar[str]
    title: ClassVar[str]
    """Marked with `N_`."""
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid"}


def setting(default: T, help: str) -> T:
    """A field of a section. Mark `help` with `N_`."""
    return field(default_factory=lambda: default, metadata={"help": help})


class Settings:
    """The global settings, under the overrides for one vault."""

    def __init__(self, vault: Path | None = None) -> None:
        self.path = config_dir() / "settings.yaml"
        self._vault = vault
        self._text: str | None = None
        self._tree: Tree = {}
        self._sections: dict[type[Section], Any] = {}

    def get(self, kind: type[S]) -> S:
        if kind not in self._sections:
            self._sections[kind] = self._build(kind, self._loaded())
        section: S = self._sections[kind]
        return section

    def peek(self, kind: type[Section], name: str) -> Any:
        """A value as written, unchecked, or None: for the first frame, which cannot wait."""
        try:
            return self._values(kind, self._loaded()).get(name)
        except SettingsError:
            return None

    def is_overridden(self, kind: type[Section], name: str) -> bool:
        """Whether this vault has its own value."""
        place, scope = self._scopes(self._loaded())[-1]
        return bool(place) and name in (scope.get(kind.key) or {})

    def reload(self, kinds: Iterable[type[Section]]) -> bool:
        """Read the file again and say whether it changed. A bad file changes nothing."""
        text = self._read()
        tree = self._parse(text)
        sections = {kind: self._build(kind, tree) for kind in kinds}
        for place, scope in self._scopes(tree):
            for key in scope.keys() - {kind.key for kind in sections} - {_PER_VAULT}:
                raise self._error([*place, key], _("There is no such section"))
        changed = text != self._text
        self._text, self._tree, self._sections = text, tree, sections
        return changed

    def update(self, kind: type[Section], *, for_vault: bool = False, **values: Any) -> None:
        """Write values, keeping the user's comments. None removes a value. Blocks on the disk."""
        from ruamel.yaml import YAML

        text = self._read()
        self._values(kind, self._parse(text))  # refuses a file whose shape is wrong
        editor = YAML()
        document = editor.load(text)
        comments = text if document is None else ""
        document = branch = document or {}
        place = self._scopes(document)[-1][0] or [_PER_VAULT, str(self._vault)]
        for key in [*place, kind.key] if for_vault else [kind.key]:
            if not branch.get(key):
                branch[key] = {}
            branch = branch[key]
        for name, value in values.items():
            if value is None:
                branch.pop(name, None)
            else:
                branch[name] = list(value) if isinstance(value, tuple) else value
        output = io.StringIO()
        editor.dump(document, output)
        text = "\n".join(filter(None, [comments.rstrip(), output.getvalue()]))
        tree = self._parse(text)
        section = self._build(kind, tree)
        write_private(self.path, text.encode())
        self._text, self._tree = text, tree
        self._sections[kind] = section

    def _loaded(self) -> Tree:
        if self._text is None:
            text = self._read()
            self._tree, self._text = self._parse(text), text
        return self._tree

    def _read(self) -> str:
        try:
            return self.path.read_text(encoding="utf-8-sig")
        except FileNotFoundError:
            return ""
        except (OSError, UnicodeError) as error:
            raise SettingsError(
                _("{path} cannot be read: {error}.").format(path=self.path, error=reason(error)),
                _("Make it readable, and save it as UTF-8."),
            ) from error

    def _parse(self, text: str) -> Tree:
        if not text:
            return {}
        import yaml

        try:
            # Scalars stay text, so that 21:30 is a time; pydantic gives each its type.
            tree = yaml.load(text, yaml.CBaseLoader) or {}
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            problem = getattr(error, "problem", None) or str(error)
            raise self._error_at(mark.line + 1 if mark else 1, problem) from error
        return self._mapping(tree, [])

    def _scopes(self, tree: Tree) -> list[tuple[list[str], Tree]]:
        """The parts of the file that apply, weakest first, each with its place in the file."""
        scopes: list[tuple[list[str], Tree]] = [([], tree)]
        for path, scope in self._mapping(tree.get(_PER_VAULT), [_PER_VAULT]).items():
            if Path(path).expanduser().resolve() == self._vault:
                scopes.append(([_PER_VAULT, path], self._mapping(scope, [_PER_VAULT, path])))
        return scopes

    def _values(self, kind: type[Section], tree: Tree) -> Tree:
        values: Tree = {}
        for place, scope in self._scopes(tree):
            values = _merged(values, self._mapping(scope.get(kind.key), [*place, kind.key]))
        return values

    def _build(self, kind: type[S], tree: Tree) -> S:
        values = self._values(kind, tree)
        if not values:
            return kind()
        from pydantic import TypeAdapter, ValidationError

        try:
            return TypeAdapter(kind).validate_python(values)
        except ValidationError as error:
            first = error.errors()[0]
            where = [kind.key, *map(str, first["loc"])]
            place, scope = self._scopes(tree)[-1]
            if len(where) > 1 and where[1] in (scope.get(kind.key) or {}):
                where = [*place, *where]
            unknown = first["type"] == "unexpected_keyword_argument"
            problem = _("There is no such setting") if unknown else first["msg"]
            raise self._error(where, problem) from error

    def _mapping(self, value: Any, where: list[str]) -> Tree:
        if value and not isinstance(value, dict):
            raise self._error(where, _("Expected lines of the form name: value"))
        return value or {}

    def _error(self, where: Sequence[str], problem: str) -> SettingsError:
        import yaml

        node, line = yaml.compose(self._read(), yaml.CBaseLoader), 1
        for name in where:
            for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
                if key.value == name:
                    node, line = value, key.start_mark.line + 1
        return self._error_at(line, ": ".join(filter(None, [".".join(where), problem])))

    def _error_at(self, line: int, problem: str) -> SettingsError:
        return SettingsError(
            _("{path}, line {line}: {problem}.").format(path=self.path, line=line, problem=problem),
            _("Correct or remove that line."),
        )


def _merged(base: Tree, overrides: Tree) -> Tree:
    return base | {
        key: _merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in overrides.items()
    }
