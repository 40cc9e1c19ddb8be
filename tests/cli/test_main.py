"""What holds for every command: nothing is destroyed or left behind, and names stay text."""

import argparse
import json
import os
import signal
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import COMMANDS, main
from minesweeper_np.cli.sources import INPUTS, OUTPUTS
from tests.cli.test_simulate_stopped import is_running, wait_for

LAYOUT = "*..\n...\n..*\n"
RUN = "simulate --preset beginner --games 5 --seed 1 --workers 1"
PROGRAM = [sys.executable, "-m", "minesweeper_np"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses signals, links and /dev")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(ms.__file__).parent.parent))
    Path("b.txt").write_text(LAYOUT)


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_file_argument_is_known_as_an_input_or_an_output(command):
    parser = argparse.ArgumentParser()
    import_module(f"minesweeper_np.cli.{command}").add_arguments(parser)
    kinds = ("FILE", "PATH", "IN", "OUT", "PICTURE")
    files = {action.dest for action in parser._actions if action.metavar in kinds}
    assert files <= {*INPUTS, *OUTPUTS, "checkpoint"}


@on_linux
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("convert b.txt ./b.txt --to csv", "is being read"),
        ("convert b.txt link.png --to csv", "is being read"),
        ("reveal 0 1 --layout b.txt --save b.txt", "is being read"),
        ("render b.txt -o link.png", "is being read"),
        ("stats *.txt --plot link.png", "is being read"),
        ("solve link.png --plot link.png", "is being read"),
        ("simulate --layouts b.txt --start 0 1 --checkpoint b.txt", "is being read"),
        (f"{RUN} -o run.json", "is a checkpoint"),
        ("generate --preset beginner -o run.json", "is a checkpoint"),
        (f"{RUN} -o new.json --checkpoint ./new.json", "is also the checkpoint"),
        (f"{RUN} -o new.csv --plot to-new.png", "is also the file of --output"),
        ("reveal 0 1 --layout b.txt --save nowhere/game", "cannot be written"),
    ],
)
def test_an_output_destroys_nothing(capsys, line, message):
    Path("link.png").symlink_to("b.txt")
    Path("to-new.png").symlink_to("new.csv")
    ms.simulate("simple", (4, 4), 2, games=3, checkpoint="run.json")
    before = contents()
    assert main(line.split()) == 2
    out, err = capsys.readouterr()
    assert (out, contents()) == ("", before)
    assert message in err


def test_python_keeps_a_checkpoint_too():
    result = ms.simulate("simple", (4, 4), 2, games=3, checkpoint="run.json")
    before = contents()
    for save in (result.save, ms.Game((3, 3), 1).save):
        with pytest.raises(ms.MinesweeperError, match="is a checkpoint"):
            save("run.json")
    assert contents() == before


def test_a_saved_game_may_be_saved_over_itself():
    assert main(["reveal", "0", "1", "--layout", "b.txt", "--save", "game"]) == 0
    assert main(["reveal", "0", "2", "--layout", "game", "--save", "game"]) == 0
    assert ms.Game.load("game").view()[0, 2] == 0


@on_linux
def test_redirected_streams_are_not_destroyed():
    def shell(line):
        return subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *PROGRAM], capture_output=True)

    Path("log").write_text("earlier\n")
    assert shell("convert b.txt /dev/stdout --to txt >> log").returncode == 0
    assert b"is being read" in shell("convert - b.txt --to csv < b.txt").stderr
    assert b"is also standard output" in shell("convert b.txt log --to txt >> log").stderr
    assert (Path("log").read_text(), Path("b.txt").read_text()) == (f"earlier\n{LAYOUT}", LAYOUT)


def test_patterns_are_expanded(capsys):
    Path("old [1]").mkdir()
    for name in ("a.txt", "old [1]/c.txt"):
        Path(name).write_text(LAYOUT)
    assert main(["stats", "[ab].txt", "old [1]/*.txt", "--json"]) == 0
    names = [Path(each["source"]).name for each in json.loads(capsys.readouterr().out)["layouts"]]
    assert names == ["a.txt", "b.txt", "c.txt"]
    assert main(["stats", "*.avf"]) == 2
    assert "*.avf" in capsys.readouterr().err


@on_linux
@pytest.mark.parametrize(
    "line", ["stats {}.txt", "stats {}.gone", "positions --preset beginner --count 1 -o {}.npz"]
)
def test_a_name_stays_text_in_any_encoding(monkeypatch, line):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    Path("张\x1b[2J.txt").write_text(LAYOUT)
    done = subprocess.run([*PROGRAM, *line.format("张\x1b[2J").split()], capture_output=True)
    assert rb"\u5f20\x1b[2J" in done.stdout + done.stderr
    assert b"Traceback" not in done.stderr


def stopped(command, is_ready, *names):
    """The exit status of a command whose process group gets these signals."""
    process = subprocess.Popen(command, start_new_session=True, stdout=subprocess.DEVNULL)
    try:
        wait_for(is_ready)
        for name in names:
            os.killpg(process.pid, getattr(signal, name))
        return process.wait(60)
    finally:
        process.kill()


def has_draft():
    return any(path.stat().st_size for path in Path().glob(".*.tmp"))


@on_linux
def test_a_stopped_command_leaves_no_draft_and_obeys_nohup():
    line = "generate --preset expert --seed 1 -n 1e7 -o b.txt"
    assert stopped(["nohup", *PROGRAM, *line.split()], has_draft, "SIGHUP", "SIGTERM") == 143
    assert contents() == {Path("b.txt"): LAYOUT.encode()}


@on_linux
def test_a_stopped_script_leaves_no_draft_and_dies_of_its_signal():
    script = (
        "import time; from minesweeper_np.core.atomic import replacing\n"
        "with replacing('b.txt') as file: file.write(bytes(1 << 16)); time.sleep(60)"
    )
    assert stopped([sys.executable, "-c", script], has_draft, "SIGTERM") == -signal.SIGTERM
    assert contents() == {Path("b.txt"): LAYOUT.encode()}


@on_linux
@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_closed_terminal_ends_a_users_program(workers):
    Path("bot.sh").write_text("touch $$.pid; exec sleep 60")
    heeding = "import signal, sys; signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
    script = f"{heeding}from minesweeper_np.cli.main import main; sys.exit(main())"
    line = ["simulate", "--preset", "beginner", "--strategy", "sh bot.sh", "--workers", workers]
    command = [sys.executable, "-c", script, *line]
    assert stopped(command, lambda: any(Path().glob("*.pid")), "SIGHUP") == 129
    wait_for(lambda: not any(is_running(path.stem) for path in Path().glob("*.pid")))
