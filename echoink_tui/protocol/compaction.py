"""Fewer events that tell the same story, for storage."""

from collections.abc import Iterable

from echoink_tui.protocol.events import Event, TextArrived, ThoughtArrived, ToolUpdated, TurnEnded


def compacted(events: Iterable[Event]) -> list[Event]:
    """Join runs of text, and keep each tool call's last state at its first place."""
    kept: list[Event] = []
    places: dict[str, int] = {}
    for event in events:
        last = kept[-1] if kept else None
        if isinstance(last, TurnEnded):
            break
        if isinstance(event, ToolUpdated):
            place = places.setdefault(event.call.id, len(kept))
            kept[place : place + 1] = [event]
        elif isinstance(event, TextArrived | ThoughtArrived) and isinstance(last, type(event)):
            kept[-1] = type(event)(last.text + event.text)
        else:
            kept.append(event)
    return kept
