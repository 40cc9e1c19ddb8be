"""The benchmark as two tasks of Inspect, which calls the models and keeps the logs.

The samples take the levels in turn, so a run with `--limit` has the first few of each level.
"""

from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from minesweeper_np.core.checks import as_int
from minesweeper_np.language import asking, messages
from minesweeper_np.language.text_game import LEAVING_REWARD, TextGame

VERSION = 1  # any change to a prompt, a board or a score of the defaults needs a new one
SEED = 2026
_BOARD = (8, 8), 14
_DIFFICULTIES: dict[str, Any] = {"1": 1, "2": 2, "3": 3, "4+": (4, None)}
_BOARDS = ((5, 5), 5), ((7, 7), 8), ((9, 9), 12)


def _task(samples: list[Sample], settings: dict[str, Any], **parts: Any) -> Task:
    """The leaderboard knows a log by `settings`, and compares those in which they are equal."""
    metadata = {"minesweeper_np": settings | {"version": VERSION}}
    return Task(samples, version=VERSION, metadata=metadata, **parts)


@scorer(metrics={"*": [mean(), stderr()]})
def exact_key() -> Scorer:
    """The score of a reply, beside that of a random cell."""

    async def score(state: TaskState, target: Target) -> Score:
        question, reply = state.metadata, state.output.completion
        value = {"score": asking.score(question, reply), "chance": question["chance"]}
        return Score(value=value, answer=messages.answer_in(reply), explanation=question["proof"])

    return score


@task
def questions(
    ask: str = "move", count: int = 100, seed: int = SEED, total: bool = True, form: str = "grid"
) -> Task:
    """`count` questions at each level of difficulty, of which each is from a game of its own."""
    levels = {"0": 0} if ask == "guess" else _DIFFICULTIES
    settings: dict[str, Any] = {"ask": ask, "seed": seed, "total": total, "form": form}
    asked = [
        asking.questions(count, *_BOARD, difficulty=d, per_game=1, index=n * 10**9, **settings)
        for n, d in enumerate(levels.values())
    ]
    samples = [
        Sample(
            question.pop("prompt"),
            target=question["answer"],
            id=f"difficulty {level}, {number}",
            metadata=question | {"level": f"difficulty {level}"},
        )
        for number, row in enumerate(zip(*asked, strict=True))
        for level, question in zip(levels, row, strict=True)
    ]
    return _task(samples, {"task": "questions", **settings}, scorer=exact_key())


@solver
def play() -> Solver:
    """Play a `TextGame`. It is stored at each turn, since a limit may stop the sample anywhere."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        game, earned = TextGame(**state.metadata["game"]), 0.0
        while True:
            for name in ("moves", "nonsense", "forfeited", "won"):
                state.store.set(name, getattr(game, name))
            state.store.set("reward", earned + (0 if game.done else LEAVING_REWARD))
            if game.done or state.completed:
                return state
            state = await generate(state)
            message, reward, _ = game.step(state.output.completion)
            earned += reward
            if not game.done:
                state.messages.append(ChatMessageUser(content=message))

    return solve


@scorer(metrics={"*": [mean(), stderr()]})
def without_luck() -> Scorer:
    """1 plus the rewards of a game, so that faultless play scores 1 whether it wins or not."""

    async def score(state: TaskState, target: Target) -> Score:
        counts = {name: int(state.store.get(name, 0)) for name in ("won", "nonsense")}
        return Score(value={"score": 1 + state.store.get("reward", LEAVING_REWARD), **counts})

    return score


@task
def games(count: int = 30, seed: int = SEED, form: str = "grid") -> Task:
    """`count` whole games on each of three boards, from an opening."""
    samples = []
    for index in range(as_int(count, "count", 1)):
        for shape, mines in _BOARDS:
            level = f"{shape[0]}x{shape[1]}, {mines} mines"
            game: dict[str, Any] = {"shape": shape, "mines": mines, "seed": seed, "index": index}
            game |= {"first_click": "opening", "form": form}
            metadata = {"level": level, "game": game}
            samples.append(
                Sample(TextGame(**game).prompt, id=f"{level}, {index}", metadata=metadata)
            )
    settings = {"task": "games", "seed": seed, "form": form}
    return _task(samples, settings, solver=play(), scorer=without_luck())
