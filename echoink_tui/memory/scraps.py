"""Finds JSON in text that is not JSON as a whole: a model's reply, or a damaged file."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from echoink_tui.protocol.json_object import Json


def json_objects(text: str, first_key: str = "") -> Iterator[Json]:
    """Each whole object, but not those inside it. `first_key` is how its first key must begin."""
    decode, end = json.JSONDecoder().raw_decode, 0
    for opening in re.finditer(r'\{\s*"' + re.escape(first_key), text):
        if opening.start() >= end:
            with suppress(ValueError, RecursionError):
                value, end = decode(text, opening.start())
                yield value
