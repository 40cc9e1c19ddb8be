"""How far the page's drawing falls behind a player who makes ten moves a second.

The browser's processor is slowed fourfold, to stand for a busy machine.
"""

import shutil
import threading

import numpy as np
import pytest

import minesweeper_np as ms
from benchmarks.conftest import duration
from minesweeper_np.web.app import create_app
from minesweeper_np.web.server import address_of, listen, server_for
from minesweeper_np.web.setups import Setup
from tests.web.conftest import CHROMIUM_FLAGS

MOVES = 60
SLOWDOWN = 4

# The lag of a move runs from when it was due until the frame that shows it has ended.
PLAY = """cells => {
    const start = performance.now();
    const frame = () => new Promise(requestAnimationFrame);
    return Promise.all(cells.map(async ([row, col], move) => {
        const cell = document.querySelector(`[data-row="${row}"][data-col="${col}"]`);
        await new Promise((due) => setTimeout(due, 100 * move));
        await new Promise((drawn) => {
            new MutationObserver(drawn).observe(cell, { attributeFilter: ["data-state"] });
            cell.click();
        });
        await frame();
        await frame();
        return (performance.now() - start - 100 * move) / 1000;
    }));
}"""


def safe_moves(layout):
    game, moves = ms.Game.from_layout(layout), []
    for cell in np.random.default_rng(0).permutation(np.argwhere(~layout)).tolist():
        if game.reveal(*cell):
            moves.append(cell)
    return moves[:MOVES]


def lags(browser, layout):
    listener = listen("127.0.0.1", 0)
    server = server_for(create_app(Setup.of_layout(layout)))
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()
    with browser.new_context(viewport={"width": 1920, "height": 1080}) as context:
        page = context.new_page()
        page.goto(address_of(listener))
        page.wait_for_selector('#board[aria-busy="false"]')
        context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
        seconds = page.evaluate(PLAY, safe_moves(layout))
    server.should_exit = True
    return f"{duration(np.median(seconds))} (at worst {duration(max(seconds))})"


def test_ten_moves_a_second(report):
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    (layout,) = ms.generate(1, *ms.PRESETS["expert"], seed=1)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        ours = lags(browser, layout)
    job = "the page: lag per move at ten moves a second on expert, in a browser slowed fourfold"
    report(job, ours)
