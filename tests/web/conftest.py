"""A real server on a free loopback port, and a real headless Chromium."""

import os
import shutil
import threading
from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from tests.web.boards import FakeClock

BROWSER_SETTING = "MINESWEEPER_NP_BROWSER"
BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
BROWSER_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
)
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


@pytest.fixture(scope="package")
def browser():
    for module in ("playwright", "starlette", "uvicorn"):
        if find_spec(module) is None:
            _unavailable(f'the browser tests need {module}: run pip install ".[test]"')
    names = [os.environ[BROWSER_SETTING]] if os.environ.get(BROWSER_SETTING) else BROWSER_NAMES
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        _unavailable(
            f"no browser was found (tried {', '.join(names)}): "
            f"install Chromium, or give its path in {BROWSER_SETTING}"
        )
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=BROWSER_FLAGS)
        yield chromium
        chromium.close()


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
