"""The type of a JSON object, at the edges where one is read or written."""

from typing import Any

Json = dict[str, Any]
