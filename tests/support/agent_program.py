"""An ACP agent that plays the scripts of `ScriptedAgent`. Its one argument is their folder."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from itertools import count
from pathlib import Path

FOLDER = Path(sys.argv[1])
inbox, cancelled, printing = queue.Queue(), threading.Event(), threading.Lock()
replies, ids, state = {}, count(), {"model": "small", "effort": "medium"}
CHOICES = {"model": ["small", "large"], "effort": ["low", "medium", "high"]}


class Finished(Exception):
    """Carries the reply to the request."""


def plans():
    return json.loads((FOLDER / "scripts.json").read_text())


def send(**message):
    with printing:
        sys.stdout.write(json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False) + "\n")
        sys.stdout.flush()


def update(kind, /, **fields):
    params = {"sessionId": state.get("id"), "update": {"sessionUpdate": kind, **fields}}
    send(method="session/update", params=params)


def ask(method, /, **params):
    request_id = next(ids)
    replies[request_id] = queue.Queue()
    send(id=request_id, method=method, params={"sessionId": state["id"], **params})
    return replies[request_id].get()


def use_tool(step, act, **call):
    call["toolCallId"] = os.urandom(4).hex()
    update("tool_call", **call, status="pending")
    allowed = True
    if step.get("asks", True):
        kinds = ("allow_once", "allow_always", "reject_once")
        options = [{"optionId": kind, "name": kind, "kind": kind} for kind in kinds]
        outcome = ask("session/request_permission", toolCall=call, options=options)["result"]
        allowed = outcome["outcome"].get("optionId", "").startswith("allow")
    output = act() if allowed else ""
    content = {"content": [{"type": "content", "content": text(output)}]} if output else {}
    status = "completed" if allowed else "failed"
    update("tool_call_update", toolCallId=call["toolCallId"], status=status, **content)


def text(words):
    return {"type": "text", "text": words}


def play(step):
    match step:
        case {"say": words} | {"think": words}:
            kind = "agent_message_chunk" if "say" in step else "agent_thought_chunk"
            words *= step.get("repeat", 1)
            size = step.get("chunk", len(words) or 1)
            for start in range(0, len(words), size):
                update(kind, content=text(words[start : start + size]))
                time.sleep(step.get("pause", 0))
        case {"write": name, "text": new}:
            path = Path(name).absolute()
            old = path.read_text() if path.exists() else None
            diff = {"type": "diff", "path": str(path), "oldText": old, "newText": new}

            def write():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(new.encode())

            use_tool(step, write, title=f"Write {path.name}", kind="edit", content=[diff])
        case {"shell": command}:
            call = {"title": command, "kind": "execute", "rawInput": {"command": command}}
            use_tool(step, lambda: subprocess.getoutput(f"({command}) </dev/null"), **call)
        case {"read": name}:
            call = {"title": f"Read {name}", "kind": "read", "locations": [{"path": name}]}
            use_tool({"asks": False} | step, Path(name).read_text, **call)
        case {"update": kind, **fields}:
            update(kind, **fields)
        case {"request": method, **params}:
            update("agent_message_chunk", content=text(json.dumps(ask(method, **params))))
        case {"wait": gate}:
            while not (FOLDER / f"gate-{gate}").exists() and not cancelled.wait(0.01):
                pass
        case {"hang": seconds}:
            time.sleep(seconds)
        case {"stdout": noise} | {"stderr": noise}:
            stream = sys.stdout if "stdout" in step else sys.stderr
            print(noise * step.get("repeat", 1), end="", file=stream, flush=True)
        case {"exit": code}:
            os._exit(code)
        case {"error": message}:
            raise Finished({"error": {"code": step.get("code", -32603), "message": message}})
        case {"result": result}:
            raise Finished({"result": result})
        case _:
            raise ValueError(step)


def options():
    listed = [
        {"id": name, "name": name.title(), "type": "select", "currentValue": state[name]}
        | {"options": [{"value": value, "name": value} for value in values]}
        for name, values in CHOICES.items()
    ]
    return {"configOptions": listed}


def answer(method, params):
    state["id"] = params.get("sessionId", state.get("id"))
    for step in plans()["methods"].get(method, ()):
        play(step)
    match method:
        case "initialize":
            sessions = {"resume": {}, "list": {}}
            able = {"promptCapabilities": {"image": True}, "sessionCapabilities": sessions}
            return {"protocolVersion": 1, "agentCapabilities": able, "_meta": {"steering": {}}}
        case "session/new" | "session/resume" | "session/load":
            state["id"] = params.get("sessionId") or os.urandom(4).hex()
            return {"sessionId": state["id"], **options()}
        case "session/set_config_option":
            state[params["configId"]] = params["value"]
            return options()
        case "session/list":
            return {"sessions": []}
        case "session/prompt":
            request = params["prompt"][-1]["text"]
            scripts = (steps for words, steps in reversed(plans()["prompts"]) if words in request)
            for step in next(scripts, [{"say": f"You said: {request}"}]):
                if not cancelled.is_set():
                    play(step)
            return {"stopReason": "cancelled" if cancelled.is_set() else "end_turn"}
    raise Finished({"error": {"code": -32601, "message": "Method not found"}})


def listen():
    for line in sys.stdin:
        message = json.loads(line)
        with open(FOLDER / "received.jsonl", "a") as log:
            log.write(json.dumps(message | {"pid": os.getpid()}) + "\n")
        match message.get("method"):
            case None:
                replies.setdefault(message["id"], queue.Queue()).put(message)
            case "session/cancel":
                cancelled.set()
            case "_session/steering":
                send(id=message["id"], result={})
            case _:
                cancelled.clear()
                inbox.put(message)
    if not plans()["methods"].get("ignore the end of input"):
        os._exit(0)


threading.Thread(target=listen, daemon=True).start()
while request := inbox.get():
    try:
        send(id=request["id"], result=answer(request["method"], request["params"]))
    except Finished as finished:
        send(id=request["id"], **finished.args[0])
