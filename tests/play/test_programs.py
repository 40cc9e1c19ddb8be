"""Solvers in other languages. The small programs here are Python scripts."""

import functools
import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main
from minesweeper_np.core.stencils import box_sum, dilate
from tests.cli.test_simulate_stopped import is_running, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and /proc")

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
small = functools.partial(ms.simulate, shape=(6, 7), mines=5, games=60, seed=1)
LINES = """
import os, sys, time
open(f"{os.getpid()}.pid", "w").close()
for count, heading in enumerate(sys.stdin):
    rows, cols, mines, draw = map(int, heading.split())
    cells = "".join(sys.stdin.readline().strip() for _ in range(rows))
    print("thinking about", draw, file=sys.stderr, flush=True)
    if count == 3:
        %s
    covered = [cell for cell, mark in enumerate(cells) if mark == "?"]
    print(*divmod(covered[draw %% len(covered)], cols), flush=True)
"""
CODINGAME = """
import os
open(f"{os.getpid()}.pid", "w").close()
marks = [input().split() for _ in range(16)]
assert marks == [["?"] * 30] * 16
print("15 8", flush=True)
while True:
    marks = [mark for _ in range(16) for mark in input().split(" ")]
    assert len(marks) == 480 and "." in marks and set(marks) <= set(".12345678?")
    row, col = divmod(marks.index("?"), 30)
    print(col, row, 29, 15, flush=True)
"""


def draws(context):
    return (context.random() * 2**32).astype(np.int64)


def nth_cell(masks, numbers):
    counts = masks.reshape(len(masks), -1).cumsum(axis=1)
    return (counts > (numbers % np.maximum(counts[:, -1], 1))[:, None]).argmax(axis=1)


@ms.batched
def lines_twin(views, mines, context):
    return nth_cell(views == 9, draws(context))


@ms.batched
def examples_twin(views, mines, context):
    covered = views == 9
    found = covered & dilate(~covered & (box_sum(covered) == views))
    safe = (covered ^ found) & dilate(~covered & (box_sum(found) == views))
    stuck = ~safe.any(axis=(1, 2))
    safe.reshape(len(safe), -1)[stuck, nth_cell(covered ^ found, draws(context))[stuck]] = True
    return safe


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty working folder. No process that left its id there may outlive the test."""
    monkeypatch.chdir(tmp_path)
    yield
    wait_for(lambda: not any(map(is_running, started())))


def started():
    return [int(path.stem) for path in Path().glob("*.pid")]


def script(source=LINES % "pass", **options):
    Path("solver.py").write_text(source)
    return ms.program([sys.executable, "-S", "solver.py"], **options)


def games(result):
    return result.won.tolist(), result.opened.tolist()


@pytest.mark.parametrize("tool", ["cc", "node"])
def test_the_examples_play_the_games_of_their_twin(tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    if tool == "cc":
        subprocess.run(["cc", "-Wall", "-o", "solver", EXAMPLES / "solver.c"], check=True)
    solver = ms.program("./solver" if tool == "cc" else ["node", EXAMPLES / "solver.js"])
    result, twin = small(solver, review=True), small(examples_twin, review=True)
    assert games(result) == games(twin)
    assert 10 < result.wins < 60
    assert (result.adjusted == twin.adjusted).all()


@pytest.mark.parametrize("workers", [None, 2])
def test_each_worker_has_one_process(workers):
    assert games(small(script(), games=600, workers=workers)) == games(small(lines_twin, games=600))
    assert len(started()) == (workers or 1)
    assert not any(map(is_running, started()))


def test_an_executor_is_left_with_no_process():
    with ThreadPoolExecutor(2) as threads:
        assert games(small(script(), executor=threads)) == games(small(lines_twin))
        assert not any(map(is_running, started()))


def test_requests_and_errors_larger_than_a_pipe_do_not_block():
    solver = script(LINES % "print('x' * 10**6, file=sys.stderr)")
    large = {"shape": (300, 300), "mines": 40_000, "games": 6}
    assert games(small(solver, **large)) == games(small(lines_twin, **large))


def test_a_replay():
    moves, twin = (list(ms.replay(s, (6, 7), 5, seed=1, index=4)) for s in (script(), lines_twin))
    assert [move.cells for move in moves] == [move.cells for move in twin]


def test_a_codingame_bot_has_one_process_per_game():
    @ms.batched
    def twin(views, mines, context):
        return (views == 9).reshape(len(views), -1).argmax(axis=1)

    bot = script(CODINGAME, protocol="codingame")
    expert = {"shape": (16, 30), "mines": 99, "games": 5, "first_click": "opening"}
    there = small(bot, **expert, start=(8, 15), workers=2)
    assert games(there) == games(small(twin, **expert, start=(8, 15)))
    assert len(started()) == 5
    with pytest.raises(ms.MinesweeperError, match="16 rows by 30 columns"):
        small(bot, **expert | {"first_click": "safe"})


def test_a_run_starts_where_its_bot_asks(caplog):
    bot = script(CODINGAME, protocol="codingame")
    expert = {"shape": (16, 30), "mines": 99, "seed": 1, "first_click": "opening"}
    comparison = ms.compare(["simple", bot], games=2, **expert)
    assert [result.settings.start for result in comparison.results] == [(8, 15)] * 2
    assert next(ms.replay(bot, **expert)).cells == [(8, 15)]
    assert caplog.text == ""
    ms.simulate(bot, games=2, start=(3, 3), checkpoint="run", **expert)
    assert caplog.text.count("--start 8 15") == 1
    assert ms.simulate(bot, games=2, checkpoint="run", **expert).settings.start == (3, 3)


def test_bots_that_ask_for_no_one_start_are_refused():
    expert = {"shape": (16, 30), "mines": 99, "games": 2, "first_click": "opening"}
    Path("other.py").write_text(CODINGAME.replace("15 8", "2 1"))
    other = ms.program([sys.executable, "-S", "other.py"], protocol="codingame")
    with pytest.raises(ms.MinesweeperError, match=r"--start 8 15, and .* --start 1 2"):
        ms.compare([script(CODINGAME, protocol="codingame"), other], **expert)
    fickle = CODINGAME.replace('"15 8"', "len(os.listdir()), 8")
    with pytest.raises(ms.MinesweeperError, match=r"varies.* --start 8 \d"):
        ms.simulate(script(fickle, protocol="codingame"), **expert)


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_a_javascript_bot_has_readline():
    Path("bot.js").write_text("""
    for (let turn = 0; ; turn++) {
      const cell = Array.from({ length: 16 }, () => readline().split(" ")).flat().indexOf("?");
      console.log(turn ? `${cell % 30} ${Math.floor(cell / 30)}` : "15 8");
    }""")
    expert = {"shape": (16, 30), "mines": 99, "games": 2, "first_click": "opening"}
    bot, twin = (
        ms.program(["node", "bot.js"], protocol="codingame"),
        script(CODINGAME, protocol="codingame"),
    )
    assert games(small(bot, **expert)) == games(small(twin, **expert))


def test_what_follows_a_blank_line_is_shown():
    with pytest.raises(ms.StrategyError, match=r"went on with:\nWarning: no model"):
        small(script(LINES % r"print('\nWarning: no model')"))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("sys.exit(7)", "exited with status 7"),
        ("os.kill(os.getpid(), 9)", "ended by signal 9"),
        ("time.sleep(600)", "no answer within the timeout of 2 s"),
        ("print('hello')", "answered 'hello', which is no move"),
        ("print()", "answered '', which is no move"),
        ("print(1, 2, 3)", "no move"),
        ("print(6, 0)", "no move"),
        ("print(-1, 0)", "no move"),
        ("while True: print('1 ' * 999, end='')", "without ending the line"),
    ],
)
def test_a_failure_gives_the_game_the_position_and_the_last_words(fault, message):
    solver = script(LINES % fault, timeout=2 if "sleep" in fault else 60)
    with pytest.raises(ms.StrategyError, match=f"in game 13, .*{message}") as caught:
        small(solver, mines=20, index=10)
    view = next(ms.replay(lines_twin, (6, 7), 20, seed=1, index=13)).view
    position = "\n".join("".join(map(str, row)) for row in view).replace("9", "?")
    assert f"\n{position}\nIts standard error ended with:\nthinking about" in str(caught.value)


def test_a_crash_is_named_although_a_child_keeps_the_output_open():
    crash = ms.program(["sh", "-c", "sleep 600 & echo $! > $!.pid; exit 7"], timeout=1)
    with pytest.raises(ms.StrategyError, match="exited with status 7"):
        small(crash)


@pytest.mark.parametrize("source", ["echo 0 0\n", "#!/no/such/interpreter\n"])
def test_a_script_without_its_interpreter(source):
    Path("solver").write_text(source)
    Path("solver").chmod(0o755)
    with pytest.raises(ms.StrategyError, match="names an installed interpreter"):
        small(ms.program("./solver"))


def test_a_program_that_makes_no_progress():
    solver = script((LINES % "pass").replace("covered[draw % len(covered)]", "0"))
    with pytest.raises(ms.StrategyError, match=r"(?s)opened nothing.*The position"):
        small(solver, games=2)


def test_a_rebuilt_program_does_not_resume():
    first = small(script(), checkpoint="run")
    assert small(script(), checkpoint="run", games=70).resumed == first.games
    with pytest.raises(ms.MinesweeperError, match=r"not resumed: the program"):
        small(script(LINES % "None"), checkpoint="run", games=70)


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("workers", [None, 2])
def test_a_stop_leaves_no_process_not_even_a_child_of_the_program(workers, stop):
    script(LINES % "os.fork(); open(f'{os.getpid()}.pid', 'w').close(); time.sleep(600)")
    code = (
        "import signal, sys, minesweeper_np as ms\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        "solver = ms.program([sys.executable, '-S', 'solver.py'], timeout=600)\n"
        f"ms.simulate(solver, (6, 7), 9, games=60, workers={workers})"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as process:
        try:
            wait_for(lambda: len(started()) == 2 * (workers or 1))
            process.send_signal(getattr(signal, stop))
            assert (b"Interrupted" in process.communicate(timeout=60)[1]) == (stop == "SIGINT")
        finally:
            process.kill()


def test_the_command_line_takes_a_path_with_arguments_and_no_shell(capsys):
    source = LINES % "assert sys.argv[1:] == ['$HOME', ';', 'a b']"
    Path("my solver").write_text(f"#!{sys.executable} -S\n{source}")
    os.chmod("my solver", 0o755)
    solver, boards = (
        "'./my solver' $HOME ; 'a b'",
        ["--rows=6", "--cols=7", "--mines=5", "--seed=1"],
    )
    assert main(["compare", "greedy", solver, *boards, "--games", "60", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["results"][1]["wins"] == small(lines_twin).wins
    assert main(["simulate", "--strategy", solver, *boards, "--replay", "4"]) == 0
    assert main(["simulate", "--strategy", "'./my solver'", *boards, "--workers", "1"]) == 2
    first, heading, *rest = capsys.readouterr().err.splitlines()
    assert "Replay it by adding --seed 1 --replay" in first
    assert (heading, rest[-1]) == ("The position, with 5 mines:", "AssertionError")


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ([], {}, "must name a program"),
        (3, {}, "must be the path"),
        ("./missing", {}, "was not found"),
        ("./", {}, "is a folder"),
        ("python solver.py", {}, "as a list"),
        ("./solver.py", {}, "not executable"),
        (sys.executable, {"protocol": "json"}, "protocol must be"),
        (sys.executable, {"timeout": 0}, "timeout must be"),
        (sys.executable, {"timeout": float("nan")}, "timeout must be"),
    ],
)
def test_bad_arguments(command, options, message):
    script()
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.program(command, **options)


def test_an_executable_that_is_given_a_script_still_counts_in_the_digest(tmp_path):
    solver, script = tmp_path / "own-solver", tmp_path / "settings.lua"
    script.write_text("depth = 2")
    digests = set()
    for build in ("first", "second"):
        solver.write_text(f"#!/bin/sh\n# {build}\n")
        solver.chmod(0o755)
        digests.add(ms.program([solver, script]).identity())
    assert len(digests) == 2


@pytest.mark.parametrize("extra", ["0 0", "debugging"])
def test_a_line_after_an_answer_never_costs_another_game(extra):
    ending = f'cols), end="\\n{extra}\\n" if draw % 20 == 0 else "\\n",'
    solver = script((LINES % "pass").replace("cols),", ending))
    with pytest.raises(ms.StrategyError, match="more lines than it was asked for"):
        small(solver, on_error="forfeit")
