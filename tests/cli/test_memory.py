from tests.support.cli import echoink, echoink_json


def test_records_are_added_found_resolved_and_deleted(vault):
    def memory(*words):
        return echoink_json("memory", *words, "--vault", vault)["records"]

    def texts(*words):
        return [record["text"] for record in memory(*words)]

    assert memory("list") == []
    memory("add", "我住在京都")
    memory("add", "The cat is Miso")
    [waiting] = memory("add", "The", "cat", "is", "Tofu")
    assert (waiting["state"], texts("search", "cats")) == ("waiting", ["The cat is Miso"])
    memory("confirm", waiting["id"])
    assert texts("list") == ["The cat is Tofu", "我住在京都"]
    memory("delete", waiting["id"])
    assert texts("list", "--all") == ["The cat is Miso", "我住在京都"]
    unknown = echoink("memory", "delete", waiting["id"], "--vault", vault)
    assert unknown.returncode == 1 and "There is no memory" in unknown.stderr


def test_a_damaged_index_names_the_way_out(vault):
    echoink("memory", "add", "Tea \x1b[2J[b]", "--vault", vault)
    (vault / ".echoink/memory/index.json").write_text('{"schemaVer')
    assert "echoink memory recover" in echoink("memory", "list", "--vault", vault).stderr
    assert echoink("memory", "recover", "--vault", vault).stdout.endswith("Tea [b]\n")
