"""One kill of each kind. `python -m benchmarks kills --kills 200` is the full run."""

import pytest

from tests.sturdy.killing import kill_once
from tests.sturdy.scenes import SCENES


@pytest.mark.parametrize("kind", SCENES)
def test_after_a_kill_the_vault_is_whole_and_nothing_acknowledged_is_lost(vault, agent, kind):
    aim = SCENES[kind].AIMS[0]
    assert kill_once(kind, 0, vault, agent, aim) == aim
