import json

from echoink_tui.resources.call_log import CallLog, LoggedCall
from echoink_tui.resources.servers import Servers
from echoink_tui.store.paths import config_dir
from tests.resources.support import FORMATS, restore_database, with_stored_formats
from tests.support.cli import echoink_json
from tests.support.notes import write_notes

BOTH = ["chat", "knowledge"]


def test_stored_resources_open(vault):
    with_stored_formats(vault)
    listed = echoink_json("skills", "//vault", "--vault", vault)["resources"]
    assert [(r["kind"], r["name"], r["scopes"], r["problem"]) for r in listed] == [
        ("skill", "style", ["chat", "editor-actions"], ""),
        ("command", "recap", BOTH, "not approved"),
        ("agent", "editor", BOTH, ""),
        ("mcp", "files", ["chat"], "not approved"),
        ("mcp", "library", BOTH, "not approved"),
    ]


def test_stored_policies_secrets_and_calls_open(vault):
    home = with_stored_formats(vault)
    secrets = (FORMATS / "mcp-secrets.json").read_bytes()
    write_notes(config_dir(), {f"secrets/{home.data.name}.json": secrets})
    restore_database("mcp-calls.sql", home.data / "mcp-calls.sqlite")
    servers = Servers(home)
    files, library = servers.all()
    assert (files.call_seconds, files.calls_per_turn, files.tools_off) == (5, 3, ("erase",))
    assert servers.secrets.values(library.name, library.launch) == {
        "library.Authorization": "Bearer example"
    }
    assert CallLog(home).latest() == [LoggedCall(1784538000, "files", "list", "chat", "completed")]
    servers.set_policy("files", approval="deny")
    policies = json.loads((vault / ".echoink/resources/policies.json").read_bytes())["policies"]
    assert policies["echoink://vault/mcp/files"]["network"] is False
