"""Each tool of `echoink mcp`, as a client sees it."""

from benchmarks.history import WORDS
from benchmarks.interfaces.furnishing import NOTE, SKILL, Timings
from benchmarks.measuring import QUERIES, McpClient, require_all, seconds
from benchmarks.memory import sentences


def measure(vault):
    calls = {
        "search_notes": [{"query": query} for query in QUERIES],
        "read_note": [{"path": NOTE}] * 5,
        "backlinks": [{"path": NOTE}] * 5,
        "outline": [{"path": NOTE}] * 5,
        "health": [{}] * 3,
        "recall": [{"query": query} for query in sentences(20, "questions")],
        "search_conversations": [{"query": word} for word in WORDS[:200:20]],
        "read_skill": [{"name": SKILL}] * 5,
    }
    timings, client = Timings(), McpClient("mcp", "--vault", vault.root)
    with client.process:
        timings.taken["from start to the tool list"] = [seconds(client.tool_names)]
        require_all(client.tool_names(), calls)
        timings.taken["the first search after it"] = [
            seconds(client.call, "search_notes", query="a")
        ]
        for name, inputs in calls.items():
            for arguments in inputs:
                timings.add(f"`{name}`", seconds(client.call, name, **arguments))
    return timings
