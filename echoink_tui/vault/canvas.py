"""A JSON Canvas file, read as a note that lists its cards."""

import json
from typing import Any


def canvas_as_markdown(text: str) -> str:
    """The cards from top to bottom. Raises ValueError if the text is not a canvas."""
    try:
        nodes = json.loads(text.removeprefix("\ufeff").strip() or "{}").get("nodes", [])
        nodes = sorted(nodes, key=lambda node: (node.get("y", 0), node.get("x", 0)))
        # The opening line break keeps a card that starts with `---` from being frontmatter.
        return "\n" + "\n\n".join(filter(None, map(_card, nodes))) + "\n"
    except (AttributeError, TypeError, KeyError, RecursionError) as error:
        raise ValueError(f"not a canvas: {error}") from error


def _card(node: dict[str, Any]) -> str:
    match node.get("type"):
        case "text":
            card = node["text"]
        case "file":
            card = f"![[{node['file']}{node.get('subpath') or ''}]]"
        case "link":
            card = f"<{node['url']}>"
        case _:
            card = f"## {node['label']}" if node.get("label") else ""
    return str(card).encode(errors="replace").decode()  # JSON can spell half a surrogate pair
