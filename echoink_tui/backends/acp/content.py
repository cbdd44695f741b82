"""ACP's content blocks as text."""

from echoink_tui.i18n import _
from echoink_tui.protocol.json_object import Json


def text_of(block: Json) -> str:
    """What a terminal cannot show is named, so that it is not missed."""
    match block:
        case {"type": "resource_link", "uri": uri}:
            return f"[{block.get('name', '')}]({uri})"
        case {"type": "resource", "resource": resource}:
            return str(resource.get("text", f"<{resource.get('uri')}>"))
        case {"type": "image"}:
            return _("(an image)")
        case {"type": "audio"}:
            return _("(a recording)")
    return str(block.get("text") or "")
