"""The `play` command."""

import json
import queue
import signal
import socket
import subprocess
import sys
import webbrowser
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest

from minesweeper_np.cli.main import main

pytest.importorskip("starlette")
uvicorn = pytest.importorskip("uvicorn")


def new_game(address):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
    connection.request("POST", "/api/games")
    state = json.load(connection.getresponse())
    connection.close()
    return state


@pytest.fixture
def first_game():
    """Runs the command, asks it for a game, and stops it as Ctrl+C does."""
    if sys.platform == "win32":
        pytest.skip("Ctrl+C cannot be sent to one process on Windows")

    def run(*options):
        command = [sys.executable, "-m", "minesweeper_np", "play", "--no-browser", "--port", "0"]
        with subprocess.Popen(
            [*command, *options], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                address = server.stdout.readline().strip()
                assert address.startswith("http://127.0.0.1:"), server.stderr.read()
                state = new_game(address)
                server.send_signal(signal.SIGINT)
                assert server.communicate(timeout=60) == ("", "")
                assert server.returncode == 0
            finally:
                server.kill()
        return state

    return run


def test_it_serves_the_chosen_board_until_interrupted(first_game):
    options = "--preset expert --seed 7 --index 2 --first-click opening --no-guess"
    state = first_game(*options.split())
    assert (state["seed"], state["index"]) == ("7", "2")
    assert state["board"] == {
        "rows": 16,
        "cols": 30,
        "mines": 99,
        "first_click": "opening",
        "no_guess": True,
        "given": False,
    }


def test_it_serves_a_given_layout(first_game, tmp_path):
    np.save(tmp_path / "board.npy", np.eye(3, 4, dtype=bool))
    board = first_game("--layout", str(tmp_path / "board.npy"))["board"]
    assert [board[name] for name in ("rows", "cols", "mines", "given")] == [3, 4, 3, True]


def test_it_opens_the_address_that_it_prints(monkeypatch, capsys):
    opened = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    monkeypatch.setattr(uvicorn.Server, "run", lambda self, sockets: None)
    assert main(["play", "--port", "0", "--no-browser"]) == 0
    capsys.readouterr()
    assert main(["play", "--port", "0"]) == 0
    assert opened.get(timeout=60) == capsys.readouterr().out.strip()
    assert opened.empty()


def test_a_busy_port_is_explained(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["play", "--no-browser", "--port", str(port)]) == 2
    assert f"port {port} is in use; choose another with --port" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--port 70000", "port must be from 0 to 65535"),
        ("--rows 3", "choose a board"),
        ("--rows 3 --cols 3 --mines 9", "from 0 to 8, got 9"),
        ("--rows 9 --cols 9 --mines 60 --no-guess --method repair", "repair"),
        ("--seed -1", "seed must be"),
        ("--layout board.txt --preset expert", "not both"),
        ("--layout board.txt --no-guess", "not both"),
        ("--layout no-such-board.txt", "no-such-board.txt"),
    ],
)
def test_bad_options_are_refused_before_it_listens(options, reason, capsys):
    assert main(["play", "--no-browser", "--port", "0", *options.split()]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert reason in printed.err


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert main(["play", "--no-browser", "--port", "0"]) == 2
    assert "pip install starlette uvicorn" in capsys.readouterr().err
