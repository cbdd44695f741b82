"""Elicitation, which MCP, ACP and Codex share: a flat JSON Schema as fields, and back."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json
from echoink_tui.protocol.steps import Answers, Field, Question


async def elicit(params: Json, ask: Callable[[Question], Awaitable[Answers | None]]) -> Json:
    """The reply to a request with a `message`, and a `url` or a `requestedSchema`."""
    if params.get("mode", "form") not in ("form", "url"):
        return {"action": "decline"}
    schema = params.get("requestedSchema") or {}
    properties: dict[str, Json] = schema.get("properties") or {}
    required = schema.get("required") or ()
    fields = tuple(_field(name, shape, name in required) for name, shape in properties.items())
    question = Question("", str(params.get("message", "")), fields, str(params.get("url") or ""))
    answers = await ask(question)
    if answers is None:
        return {"action": "decline"}
    if question.url:
        return {"action": "accept"}
    defaults = {n: s["default"] for n, s in properties.items() if s.get("default") is not None}
    content = defaults | {
        name: _value(shape, answers[name])
        for name, shape in properties.items()
        if answers.get(name)
    }
    return {"action": "accept", "content": content}


def _field(name: str, shape: Json, required: bool) -> Field:
    label = ": ".join(str(part) for part in (shape.get("title"), shape.get("description")) if part)
    label, choices, default = label or name, _choices(shape), shape.get("default")
    if default is not None and not choices:
        label, required = f"{label} [{default}]", False
    return Field(name, label, tuple(choices), shape.get("type") == "array", required=required)


def _choices(shape: Json) -> dict[str, Any]:
    """Values by their labels."""
    if shape.get("type") == "boolean":
        return {_("Yes"): True, _("No"): False}
    shape = shape.get("items") or shape
    if titled := shape.get("oneOf") or shape.get("anyOf"):
        return {str(option.get("title") or option["const"]): option["const"] for option in titled}
    values = shape.get("enum") or ()
    return dict(zip(map(str, shape.get("enumNames") or values), values, strict=False))


def _value(shape: Json, answer: list[str]) -> Any:
    values = [_choices(shape).get(text, text) for text in answer]
    if shape.get("type") == "array":
        return values
    if number := {"integer": int, "number": float}.get(str(shape.get("type"))):
        with suppress(ValueError):  # the asker says what is wrong with the text
            return number(values[0])
    return values[0]
