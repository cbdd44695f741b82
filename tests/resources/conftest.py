import pytest

from tests.resources.support import Kitchen


@pytest.fixture
def kitchen(vault):
    return Kitchen(vault)
