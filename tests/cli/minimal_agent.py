"""The least that ACP asks of an agent: no capabilities, modes, options or resuming.

It repeats all that it is told. `write PATH` writes that file, in a call that names no kind or path.
"""

import json
import re
import sys
from pathlib import Path


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(kind, **fields):
    update = {"sessionUpdate": kind, **fields}
    send(method="session/update", params={"sessionId": "one", "update": update})


for line in sys.stdin:
    match message := json.loads(line):
        case {"method": "initialize"}:
            send(id=message["id"], result={"protocolVersion": 1})
        case {"method": "session/new", "params": {"cwd": folder}}:
            send(id=message["id"], result={"sessionId": "one"})
        case {"method": "session/prompt", "params": {"prompt": blocks}}:
            assert {block["type"] for block in blocks} <= {"text", "resource_link"}
            if asked := re.fullmatch(r"write (\S+)", blocks[-1]["text"]):
                update("tool_call", toolCallId="1", title="Working")
                Path(folder, asked[1]).write_text("Written.\n")
            text = {"type": "text", "text": "".join(block.get("text", "") for block in blocks)}
            update("agent_message_chunk", content=text)
            send(id=message["id"], result={"stopReason": "end_turn"})
        case {"id": _, "method": _}:
            send(id=message["id"], error={"code": -32601, "message": "Method not found"})
