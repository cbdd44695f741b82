import anyio
import pytest

from echoink_tui.capture.capturer import Capturer, Job
from echoink_tui.capture.shelf import Shelf
from echoink_tui.store.home import find_home
from tests.capture.site import running_site


@pytest.fixture
def site():
    with running_site() as site:
        yield site


@pytest.fixture
def capture(vault):
    def run(source, network=None, again=False):
        job = Job(str(source))
        capturer = Capturer(Shelf(find_home(vault)), network)
        anyio.run(lambda: capturer.run([job], lambda job: None, again=again))
        return job

    return run
