import json

import pytest

from echoink_tui.harness.tools import PAGE_BYTES
from echoink_tui.store.privacy import PrivacySettings
from echoink_tui.store.settings import Settings
from tests.resources.support import called, mcp_client, tool_names
from tests.support.cli import ECHOINK, echoink
from tests.support.notes import write_notes

pytestmark = pytest.mark.anyio
NOTES = {
    "trips/Kyoto.md": "# Kyoto\n\nCherry trees bloom.\n\n## Food\n\nTofu. [[Nowhere]]\n",
    "Plan.md": "#work See [[Kyoto]].\n",
    "Secret.md": "---\ntags: [Private/health]\n---\nCherry allergy. [[Kyoto]] [[Clinic]]\n",
    ".obsidian/keys.md": "Cherry",
    "../outside.md": "Cherry",
}


def serving(vault):
    write_notes(vault, NOTES)
    return mcp_client(*ECHOINK, "mcp", "--vault", str(vault))


async def test_any_client_can_search_and_read(vault):
    echoink("memory", "add", "The cat is Miso", "--vault", vault)
    async with serving(vault) as client:
        assert {"search_notes", "read_note", "backlinks", "recall"} < {*await tool_names(client)}
        found = await called(client, "search_notes", query="cherry")
        assert found.startswith("## trips/Kyoto.md") and found.count("## ") == 1
        assert await called(client, "read_note", path="Plan.md") == NOTES["Plan.md"]
        section = await called(client, "read_note", path="[[Kyoto#Food]]")
        assert "Tofu" in section and "Cherry" not in section
        assert await called(client, "backlinks", path="Kyoto") == "Plan.md, line 1"
        assert await called(client, "outline", path="Kyoto") == "line 1: # Kyoto\nline 5: ## Food"
        assert await called(client, "recall", query="cat") == "- (current-state) The cat is Miso"
        health = await called(client, "health")
        assert "Nowhere" in health and "Secret" not in health and "Clinic" not in health
        assert "`query` as a JSON string" in await called(client, "search_notes", query=1)


async def test_it_serves_nothing_private_hidden_or_outside(vault):
    (vault / "out.md").symlink_to(vault.parent / "outside.md")
    (vault / "alias.txt").symlink_to("Secret.md")
    paths = ["Secret", "secret.md", "alias.txt", "out.md", "../outside.md", ".obsidian/keys.md"]
    paths += [str(vault.parent / "outside.md"), "trips/../Secret.md", "trips", "a\0b", ""]
    async with serving(vault) as client:
        for path in paths:
            assert (await called(client, "read_note", path=path)).startswith(
                "Error: There is no note"
            )
        Settings(vault).update(PrivacySettings, excluded_tags=("work",))
        assert (await called(client, "read_note", path="Plan.md")).startswith("Error")


async def test_a_long_note_comes_in_pages_and_a_new_one_at_once(vault):
    text = "樱花" * PAGE_BYTES
    async with serving(vault) as client:
        await called(client, "search_notes", query="zebra")
        write_notes(vault, {"Long.md": text, "New.md": "zebra"})
        assert await called(client, "read_note", path="New") == "zebra"
        assert "New.md" in await called(client, "search_notes", query="zebra")
        pages = [await called(client, "read_note", path="Long", page=n) for n in range(1, 8)]
    assert pages.pop() == "Error: There is no page 7. The pages are 1 to 6."
    assert "".join(page.partition("\n[Page")[0] for page in pages) == text


def test_noise_gets_an_error_and_the_server_goes_on(vault):
    lines = ["{", "[]", '{"id": 1, "method": "nope"}', "", '{"id": 2, "method": "ping"}']
    done = echoink("mcp", "--vault", vault, stdin="\n".join(lines) + "\n")
    codes = [json.loads(line).get("error", {}).get("code") for line in done.stdout.splitlines()]
    assert (done.returncode, codes) == (0, [-32700, -32600, -32601, None])
    assert [*vault.iterdir()] == []
