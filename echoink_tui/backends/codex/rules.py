"""Commands that the user once allowed for good in Codex run unasked, outside its sandbox.

No parameter turns those rules off, but of the rules that match, the strictest wins. So such a
thread opens in a folder of ours, whose project rules ask again for each; its turns then name the
real working folder.
"""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from echoink_tui.store.paths import cache_dir, private_dir, write_private

_ASKING = """\
def ask_again(pattern, decision = "allow", **_others):
    if decision == "allow":
        prefix_rule(pattern = pattern, decision = "prompt")

"""


def folder_that_asks_again(environment: Mapping[str, str]) -> Path | None:
    """None if the user has no such rules."""
    home = Path(environment.get("CODEX_HOME") or Path.home() / ".codex")
    texts = [path.read_text("utf-8", "replace") for path in sorted(home.glob("rules/*.rules"))]
    copies = [_ASKING + re.sub(r"\bprefix_rule\b", "ask_again", t) for t in texts if t.strip()]
    if not copies:
        return None
    digest = hashlib.sha256("".join(copies).encode()).hexdigest()[:16]
    rules = private_dir(cache_dir(), "policies", digest, ".codex", "rules")
    for number, copy in enumerate(copies):
        write_private(rules / f"{number}.rules", copy.encode())
    return rules.parents[1]
