"""Both tasks through Inspect with scripted models, and the leaderboard of their logs."""

import hashlib
import re
from contextlib import chdir
from pathlib import Path

import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main
from tests.language.players import careless, mute, perfect

pytest.importorskip("inspect_ai")

import inspect_ai
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from minesweeper_np.language import tasks

# Inspect knows the tasks by name only in the installed package, on which CI runs this file.
BY_NAME = Path(ms.__file__).parents[1] != Path(__file__).parents[2]


def scripted(player):
    def reply(messages, *_):
        output = ModelOutput.from_content("mockllm", player(messages[0].text, messages[-1].text))
        output.usage = ModelUsage()  # or Inspect would download a table of tokens
        return output

    return get_model(f"mockllm/{player.__name__}", custom_outputs=reply, memoize=False)


def run(name, players, folder, task_args, **options):
    task = f"minesweeper_np/{name}" if BY_NAME else getattr(tasks, name)
    options |= {"task_args": task_args, "log_dir": str(folder), "display": "none"}
    with chdir(folder):
        logs = inspect_ai.eval(task, list(map(scripted, players)), **options)
    return {log.eval.model.removeprefix("mockllm/"): log for log in logs}


def means(log):
    return {score.name: score.metrics["mean"].value for score in log.results.scores}


def leaderboard(capsys, *words):
    status = main(["leaderboard", *map(str, words)])
    out, err = capsys.readouterr()
    return status, re.sub(" +", " ", out), err


def test_the_questions(tmp_path, capsys):
    logs = run("questions", [perfect, mute], tmp_path, {"count": 2})
    chance = means(logs["perfect"])["chance"]
    assert 0 < chance < 1
    assert means(logs["perfect"]) == {"score": 1, "chance": chance}
    assert means(logs["mute"]) == {"score": 0, "chance": chance}
    run("questions", [perfect], tmp_path, {"count": 3, "ask": "guess", "seed": 5}, epochs=2)
    status, out, _ = leaderboard(capsys, tmp_path, logs["mute"].location)
    assert status == 0
    assert out.count("mockllm/perfect 2 100.0%") == out.count("greedy 2 100.0%") == 4
    assert out.count("mockllm/mute 2 0.0%") == 4
    assert "mockllm/perfect 8 100.0%" in out
    assert "ask guess, seed 5" in out
    assert "mockllm/perfect #2 3 100.0%" in out


def test_the_games(tmp_path, capsys):
    logs = run("games", [perfect, careless, mute], tmp_path, {"count": 2})
    assert means(logs["perfect"])["score"] == 1 > means(logs["careless"])["score"]
    assert means(logs["mute"]) == pytest.approx({"score": -0.1, "won": 0, "nonsense": 3})
    for sample in logs["perfect"].samples:
        board = {name: value for name, value in sample.metadata["game"].items() if name != "form"}
        assert sample.store["won"] == ms.simulate("greedy", games=1, **board).wins
    status, out, _ = leaderboard(capsys, tmp_path, "--plot", tmp_path / "chart.svg")
    assert status == 0
    assert len(re.findall(r"perfect - greedy: \+0.00 points .* 0 games gained, 0 lost", out)) == 3
    assert out.count("mockllm/mute 0 0 0 0 0 2") == 3
    assert "mockllm/careless" in (tmp_path / "chart.svg").read_text()


def test_a_game_that_a_limit_stops_was_given_up(tmp_path, capsys):
    logs = run("games", [perfect], tmp_path, {"count": 1}, message_limit=3, limit=(2, 3))
    assert means(logs["perfect"])["score"] == 0
    run("games", [mute], tmp_path, {"count": 1})
    out = leaderboard(capsys, tmp_path)[1]
    assert "mockllm/perfect 0 0 0 0 1 0" in out
    assert out.count("mockllm/mute 1 0 ") == 3  # a trial run takes no boards from the others


def test_what_is_no_finished_log_is_named(tmp_path, capsys):
    def broken(prompt, message):
        raise RuntimeError("no model")

    run("games", [broken], tmp_path, {"count": 1}, limit=1)
    status, _, err = leaderboard(capsys, tmp_path)
    assert (status, "it is not finished" in err, "no finished log" in err) == (2, True, True)
    (tmp_path / "notes.eval").write_text("notes")
    assert "notes.eval is no log of Inspect" in leaderboard(capsys, tmp_path / "notes.eval")[2]
    assert "No such file" in leaderboard(capsys, tmp_path / "absent")[2]


def test_the_benchmark_changes_only_with_its_version():
    def digest(**options):
        samples = [*tasks.questions(**options).dataset, *tasks.games(**options).dataset]
        return hashlib.sha256(repr([(s.input, s.target) for s in samples]).encode()).hexdigest()

    assert (tasks.VERSION, digest()[:12]) == (1, "1bdf907de311")
    assert digest(count=1, seed=1) != digest(count=1)
