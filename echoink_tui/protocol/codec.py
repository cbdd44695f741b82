"""Events and requests as JSON values: the stored form, and the lines of `run --json`."""

import re
from collections.abc import Mapping
from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeVar, cast, get_args, get_origin

from echoink_tui.protocol.events import Event
from echoink_tui.protocol.json_object import Json

T = TypeVar("T")

_NAMES = {kind: re.sub(r"\B(?=[A-Z])", "_", kind.__name__).lower() for kind in get_args(Event)}
_KINDS = {name: kind for kind, name in _NAMES.items()}


def encode_event(event: Event) -> Json:
    return {"type": _NAMES[type(event)], **encode(event)}


def decode_event(data: Json) -> Event:
    return cast(Event, decode(_KINDS[data["type"]], data))


def encode(value: Any) -> Any:
    """A JSON value for a dataclass of plain values, tuples, mappings and other dataclasses."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple):
        return [encode(item) for item in value]
    if isinstance(value, Mapping):
        return dict(value)
    return {name: encode(getattr(value, name)) for name in value.__dataclass_fields__}


def decode(kind: type[T], data: Json) -> T:
    """The reverse of `encode`, for data that we wrote. A missing field takes its default."""
    fields = _fields(cast(type, kind))
    return kind(**{name: _decode(fields[name], data[name]) for name in fields.keys() & data})


@cache
def _fields(kind: Any) -> Json:
    return {name: field.type for name, field in kind.__dataclass_fields__.items()}


def _decode(kind: Any, value: Any) -> Any:
    if isinstance(value, list) and get_origin(kind) is tuple:
        return tuple(_decode(get_args(kind)[0], item) for item in value)
    if isinstance(value, dict) and is_dataclass(kind):
        return decode(cast(type, kind), value)
    return value
