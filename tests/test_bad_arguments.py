"""Every argument of every public function, class and method, given each kind of bad value.

A call starts from good arguments, and one of them at a time is spoilt. A new public name fails
`test_every_public_name_has_an_entry` until it is listed here.
"""

import inspect
import os
import pickle
import sys
from contextlib import suppress
from functools import cache

import numpy as np
import pytest

import minesweeper_np as ms

LAYOUT = np.array([[0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 1]], dtype=bool)
VIEW = np.array([[0, 0, 0, 0], [1, 1, 1, 1], [9, 9, 9, 9]], dtype=np.uint8)
RECORDING = b"""RawVF_Version: Rev5
Width: 2
Height: 1
Mines: 1
Board:
0*
Events:
0.00 start
0.00 lc 1 1 (8 8)
0.10 lr 1 1 (8 8)
"""
JUNK = [None, "False", b"x", -1, 0, 1.5, float("nan"), [], [[None]], {"a": 1}, (1, 2, 3), print]
PATHS = {"path", "source", "checkpoint"}

# The good value of a required argument, by its name.
GOOD = {
    **dict.fromkeys(["row", "col", "top", "left", "seed"], 0),
    **dict.fromkeys(["rows", "cols", "cells", "spots", "indices", "actions"], np.array([0])),
    **dict.fromkeys(["start", "click"], (0, 0)),
    **dict.fromkeys(["count", "size", "games", "number"], 1),
    "positions": np.array([0]),
    "shape": (3, 4),
    "mines": 2,
    "layout": LAYOUT,
    "layouts": LAYOUT[None],
    "mask": ~LAYOUT[None],
    "masks": LAYOUT.reshape(-1),
    "view": VIEW,
    "views": VIEW[None],
    "board": VIEW,
    "moves": np.array([[0, 0]]),
    "strategy": "simple",
    "strategies": ["simple", "random"],
    "function": len,
    "path": "file",
}
RUN = {"shape": (3, 4), "mines": 2, "games": 2, "seed": 1, "workers": 1}


@cache
def result():
    return ms.simulate("simple", **RUN)


@cache
def comparison():
    return ms.compare(GOOD["strategies"], **RUN)


@cache
def data_set():
    return ms.positions(4, (5, 5), 4, seed=1, workers=1)


def game():
    return ms.Game.from_layout(LAYOUT, view=VIEW)


def saved(value, path):
    value.save(path)
    return {"path": path}


def letters():
    return {"board": [["E", "M"]]}


def written(write, board):
    write("board.txt", board)
    return {"source": "board.txt"}


def recording_file():
    with open("game.rawvf", "wb") as file:
        file.write(RECORDING)
    return {"source": "game.rawvf"}


# Each function or class that users call. `dict` means that GOOD serves all its arguments.
CALLED = {
    **dict.fromkeys(
        """Batch Game advise analyze batched best_move board_stats certain_cells count_mines
        difficulty draw explain generate guessing label_openings list_layouts log_layouts
        needs_guess one_hot probabilities sample_layouts set_threads symmetries
        win_chance win_chances""".split(),  # noqa: SIM905
        dict,
    ),
    "Comparison": lambda: {"results": [result(), result()]},
    "Topology": lambda: {"offsets": [(0, 1), (0, -1)]},
    "compare": lambda: RUN,
    "deduce": lambda: {"start": (0, 0)},
    "grade": dict,
    "agent": lambda: {"kind": type("Agent", (), {})},
    "draw_win_rates": lambda: {"win_rates": [[0.5]]},
    "result_from_moves": lambda: {"moves": [[(0, 0)]], "shape": (3, 4), "mines": 2, "seed": 1},
    "rollouts": lambda: {"moves": [(2, 0)], "seed": 1},
    "sweep_starts": dict,
    "positions": lambda: {"shape": (5, 5), "mines": 4, "seed": 1, "workers": 1},
    "program": lambda: {"command": [sys.executable]},  # nothing starts until a game is played
    "read_layout": lambda: written(ms.write_layout, LAYOUT),
    "read_layouts": lambda: written(ms.write_layout, LAYOUT),
    "read_position": lambda: written(ms.write_position, VIEW),
    "read_recording": recording_file,
    "replay": lambda: {"shape": (3, 4), "mines": 2},
    "review": lambda: {"moves": [(0, 0)]},
    "save_picture": lambda: {"path": "board.png"},
    "simulate": lambda: RUN,
    "sweep": lambda: RUN | {"mines": [1, 2]},
    "updateBoard": letters,
    "update_board": letters,
    "write_layout": lambda: {"path": "board.txt"},
    "write_position": lambda: {"path": "board.txt"},
}

# How to get an instance of each class. All its public methods are walked.
INSTANCES = {
    "Advice": lambda: ms.advise(VIEW, 2),
    "Analysis": lambda: ms.analyze(VIEW[None], 2),
    "Batch": lambda: ms.Batch(1, (3, 4), 2, seed=1),
    "BoardStats": lambda: ms.board_stats(LAYOUT),
    "Comparison": comparison,
    "Deduced": lambda: ms.deduce(LAYOUT, (0, 0)),
    "Game": game,
    "Grades": lambda: ms.grade(VIEW, 2, (2, 0)),
    "Positions": data_set,
    "Proof": lambda: ms.explain(VIEW, 2),
    "Recording": lambda: ms.read_recording(recording_file()["source"]),
    "Result": result,
    "Review": lambda: ms.review(LAYOUT, [(0, 0), (2, 1)]),
    "ReviewedMove": lambda: ms.review(LAYOUT, [(0, 0)]).moves[0],
    "Step": lambda: ms.explain(VIEW, 2).steps[0],
    "Symmetry": lambda: ms.symmetries((3, 4))[1],
}
METHODS = {
    "Comparison.load": lambda: saved(comparison(), "results.json"),
    "Comparison.save": lambda: {"path": "results.json"},
    "Game.from_board": letters,
    "Game.from_state": lambda: dict(zip(("header", "arrays"), game().to_state(), strict=True)),
    "Game.load": lambda: saved(game(), "saved.game"),
    "Positions.load": lambda: saved(data_set(), "data.npz"),
    "Positions.save": lambda: {"path": "data.npz"},
    "Result.load": lambda: saved(result(), "result.json"),
    "Result.load_all": lambda: saved(result(), "result.json"),
    "Result.save": lambda: {"path": "result.json"},
    "Symmetry.views": lambda: {"views": LAYOUT},  # it turns any array, so it refuses masks
    "Result.save_all": lambda: {"path": "result.json", "results": [result()]},
}
NO_ARGUMENTS = {"Cell", "GIVE_UP", "PRESETS", "Status", "Verdict"}


def methods_of(name):
    for method in vars(getattr(ms, name)):
        if not method.startswith("_") and callable(getattr(getattr(ms, name), method)):
            yield f"{name}.{method}"


CALLS = [*CALLED, *(method for name in INSTANCES for method in methods_of(name))]


class Call:
    """A public callable with good arguments, of which any can be replaced."""

    def __init__(self, name):
        self.name = name
        self.parameters = {
            key: parameter
            for key, parameter in inspect.signature(self._function()).parameters.items()
            if parameter.kind is not parameter.VAR_KEYWORD and not key.startswith("_")
        }
        required = [key for key, each in self.parameters.items() if each.default is each.empty]
        self.good = {key: GOOD[key] for key in required if key in GOOD}
        self.good |= (CALLED | METHODS).get(name, dict)()

    def _function(self):
        owner, _, method = self.name.partition(".")
        return getattr(INSTANCES[owner](), method) if method else getattr(ms, owner)

    def __call__(self, **changes):
        return self._function()(**self.good | changes)

    def fault(self, key, value, *, must_refuse=True):
        """What is wrong with the answer to this value, if anything."""
        try:
            self(**{key: value})
        except (ms.MinesweeperError, FileNotFoundError):
            return None
        except Exception as error:
            return f"{key}={value!r:.30} raises {error!r:.100}"
        return f"{key}={value!r:.30} is accepted" if must_refuse else None


def faults_of(call, key, descriptor):
    parameter, good = call.parameters[key], call.good.get(key)
    yield call.fault(key, object(), must_refuse=key != "title")  # any object has a text
    for value in JUNK:
        # These would start a real run, or might be taken for standard input.
        if not (key in ("games", "workers") and value is None) and not (
            key in PATHS and value == 0
        ):
            yield call.fault(key, value, must_refuse=False)
    if isinstance(parameter.default, bool) or key == "progress":
        yield call.fault(key, "False")
    if key in PATHS:
        yield call.fault(key, descriptor)
        os.fstat(descriptor)  # raises if it has been closed
    if isinstance(good, np.ndarray):
        if good.ndim > 1 and key != "moves":
            huge = np.broadcast_to(good.flat[0], (*good.shape[:-2], 10**6, 10**6))
            yield call.fault(key, huge)
        if good.dtype != VIEW.dtype:
            yield call.fault(key, np.ma.array(good, mask=True))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    with suppress(ImportError):
        import matplotlib.pyplot as plt

        plt.close("all")


def test_every_public_name_has_an_entry():
    errors = {name for name in ms.__all__ if inspect.isclass(getattr(ms, name))}
    errors = {name for name in errors if issubclass(getattr(ms, name), BaseException)}
    assert set(ms.__all__) - errors == {*CALLED, *INSTANCES, *NO_ARGUMENTS}


@pytest.mark.filterwarnings("ignore:More than 20 figures")
@pytest.mark.parametrize("name", CALLS)
def test_bad_arguments_raise_a_minesweeper_error(name):
    call = Call(name)
    call()
    with open("own file", "w+") as file:
        faults = [fault for key in call.parameters for fault in faults_of(call, key, file.fileno())]
    assert not any(faults), "\n".join(filter(None, faults))


@pytest.mark.parametrize("name", CALLS)
def test_masked_cells_of_a_view_are_covered(name):
    """Under the mask lie numbers that cannot be true, so reading them would change the answer."""
    call = Call(name)
    for key, good in call.good.items():
        if isinstance(good, np.ndarray) and good.dtype == VIEW.dtype and good.ndim > 1:
            masked = np.ma.array(np.minimum(good, 8), mask=good == ms.Cell.COVERED)
            seeded = {"seed": 1} if "seed" in call.parameters else {}
            answers = [answer_of(call, {key: each, **seeded}) for each in (good, masked, [*masked])]
            assert answers[0] == answers[1] == answers[2]


def answer_of(call, changes):
    answer = call(**changes)
    if "path" in call.good:
        with open(call.good["path"], "rb") as file:
            return file.read()
    if hasattr(answer, "images"):  # Matplotlib's axes
        return [image.get_array().tobytes() for image in answer.images]
    return pickle.dumps(answer) if isinstance(answer, np.ndarray) else repr(answer)


def test_huge_nested_lists_are_refused_before_they_are_copied():
    for call in (ms.Game.from_layout, ms.Game.from_board, ms.count_mines):
        for huge in ([[0] * 10**5] * 10**5, np.broadcast_to("E", (10**6, 10**6))):
            with pytest.raises(ms.MinesweeperError, match=r"dense limit|rows of letters"):
                call(huge)
