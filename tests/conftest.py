import anyio
import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from echoink_tui.i18n import choose_language
from tests.support.agent import ScriptedAgent
from tests.support.home import living_in

pytest_plugins = ["tests.real.fixtures"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis also draws on the literals of whichever modules are loaded, which differs by worker.
providers._get_local_constants = Constants


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def home(tmp_path_factory):
    """Every test has a fresh HOME, in English, so none can touch the developer's own data."""
    folder = tmp_path_factory.mktemp("home")
    with living_in(folder):
        choose_language("auto")
        yield folder


@pytest.fixture
def vault(tmp_path):
    folder = tmp_path.resolve() / "vault"
    folder.mkdir()
    return folder


@pytest.fixture
def agent(tmp_path_factory):
    return ScriptedAgent(tmp_path_factory.mktemp("agent"))


@pytest.fixture
def assert_screen(snapshot):
    """Compares the running app with its stored picture. `--snapshot-update` stores it."""
    from pytest_textual_snapshot import SVGImageExtension, normalize_svg

    from tests.support.app import screen_text

    def picture(app):
        with app._context():
            return normalize_svg(app.export_screenshot(title="EchoInk"))

    async def compare(app, name=None):
        expected = snapshot(name=name, extension_class=SVGImageExtension)
        stored, _tainted = expected._recall_data(expected.index)
        shown = picture(app)
        # A frame may still be on its way, and cursors blink.
        with anyio.move_on_after(1 if expected.update_snapshots else 15):
            while shown != stored:
                await anyio.sleep(0.05)
                shown = picture(app)
        same = shown == expected
        assert same, f"The screen differs from its snapshot:\n{screen_text(app)}"

    return compare
