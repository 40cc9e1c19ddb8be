"""A real server on a free loopback port, and real headless browsers."""

import os
import shutil
import threading
from contextlib import ExitStack, closing
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec

import pytest
from packaging.version import Version

from tests.web.boards import SMALL, FakeClock

# For each browser, the variable that may name its program, and the names to try otherwise.
PROGRAMS = {
    "chromium": (
        "MINESWEEPER_NP_BROWSER",
        "chromium chromium-browser google-chrome google-chrome-stable chrome",
    ),
    "firefox": ("MINESWEEPER_NP_FIREFOX", "firefox-esr firefox"),
}
CHROMIUM_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
)
MENU_ON_RELEASE = "--blink-settings=showContextMenuOnMouseUp=true"  # as on Windows
FIREFOX_SETTINGS = {
    "app.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
}
PATIENCE_SECONDS = 60  # a limit for a loaded machine; no test waits it out


def _unavailable(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


class RunningServer:
    def __init__(self, setup, port=0, **options):
        from minesweeper_np.web.app import create_app
        from minesweeper_np.web.server import address_of, listen, server_for

        listener = listen("127.0.0.1", port)
        self.address, self.port = address_of(listener), listener.getsockname()[1]
        self._server = server_for(create_app(setup, **options))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def stop(self, wait=True):
        self._server.should_exit = True
        if wait:
            self._thread.join(PATIENCE_SECONDS)


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def serve(clock):
    """Starts a server for a `Setup` or a layout, on the `clock` fixture unless given another."""
    from minesweeper_np.web.setups import Setup

    def start(board, **options):
        setup = board if isinstance(board, Setup) else Setup.of_layout(board)
        server = RunningServer(setup, **{"clock": clock, **options})
        servers.callback(server.stop, wait=False)
        return server

    with ExitStack() as servers:
        yield start


@pytest.fixture
def connect(serve):
    """Starts a server as `serve` does, and gives an HTTP client of it."""
    httpx = pytest.importorskip("httpx")

    def start(board=SMALL, **options):
        address = serve(board, **options).address
        # verify=False saves loading certificates, which plain HTTP has no use for.
        client = httpx.Client(
            base_url=address, trust_env=False, verify=False, timeout=PATIENCE_SECONDS
        )
        return clients.enter_context(client)

    with ExitStack() as clients:
        yield start


def _program(kind):
    variable, usual_names = PROGRAMS[kind]
    names = [os.environ[variable]] if os.environ.get(variable) else usual_names.split()
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        _unavailable(
            f"{kind} was not found (tried {', '.join(names)}): "
            f"install it, or give its path in {variable}"
        )
    return path


@pytest.fixture(scope="package")
def launch():
    """Gives the browser of a name, which is started when it is first asked for."""
    for module in ("playwright", "starlette", "uvicorn"):
        if find_spec(module) is None:
            _unavailable(f'the browser tests need {module}: run pip install ".[test]"')
    from playwright.sync_api import expect, sync_playwright

    @cache
    def start(name):
        if name == "firefox":  # this channel drives an ordinary Firefox, over WebDriver BiDi
            if os.environ.get("CI") != "true" and not os.environ.get(PROGRAMS[name][0]):
                pytest.skip(f"the tests in Firefox are slow: set {PROGRAMS[name][0]} to run them")
            if Version(version("playwright")) >= Version("1.64"):
                _unavailable('Firefox needs an older Playwright: run pip install ".[test]"')
            options = {"channel": "moz-firefox", "firefox_user_prefs": FIREFOX_SETTINGS}
            started = playwright.firefox.launch(executable_path=_program(name), **options)
        else:
            flags = [*CHROMIUM_FLAGS, *[MENU_ON_RELEASE] * (name == "menu-on-release")]
            started = playwright.chromium.launch(executable_path=_program("chromium"), args=flags)
        return stack.enter_context(closing(started))

    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with ExitStack() as stack:
        playwright = stack.enter_context(sync_playwright())
        yield start


@pytest.fixture
def browser_name():
    """A test that should run in other browsers too parametrizes this."""
    return "chromium"


@pytest.fixture
def browser(launch, browser_name):
    return launch(browser_name)


@pytest.fixture
def setup(launch):
    from minesweeper_np.web.setups import Setup

    return Setup


@pytest.fixture
def play(browser, serve):
    """Opens the page on a board, as a `Player`. An error in a script fails the test."""
    from tests.web.player import Player

    errors = []

    def start(board, *, frozen_time=False, **context_options):
        server = serve(board)
        context = browser.new_context(**{"reduced_motion": "reduce", **context_options})
        contexts.callback(context.close)
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.on("weberror", lambda error: errors.append(error.error))
        if frozen_time:
            context.clock.install(time=0)
            context.clock.pause_at(10**6)
        return Player(context.new_page(), server).visit()

    with ExitStack() as contexts:
        yield start
    assert errors == []
