"""Train the network of "best" from seeds: `python -m benchmarks.fitting.guesses FOLDER`.

It plays games in rounds, describes their rival guesses, and trains on them all. Each step is kept
in FOLDER, so the command can be stopped and started again. The whole takes about half an hour of
processor time, 4 GB of memory and 1.5 GB of disk.

The weights are written to FOLDER/weights.npz. The games are the same everywhere, but the rounding
of the training depends on the processor, so another machine gives slightly different weights.
"""

import argparse
import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from benchmarks.fitting.guesses.examples import Examples, describe_rivals
from benchmarks.fitting.guesses.labels import label
from benchmarks.fitting.guesses.playouts import Playouts, play_out
from benchmarks.fitting.guesses.training import Trainer
from minesweeper_np.solver.guesses.network import GRAIN

FIRST_SEED = 1000  # each round has the next
ROUNDS, EPOCHS = 300, 7
# The rounds go through these in turn: the shape, the mines, the first click and the games.
BOARDS = [
    ((16, 30), 99, "safe", 1024),
    ((16, 30), 99, "opening", 1024),
    ((16, 16), 48, "opening", 1024),
    ((16, 30), 99, "safe", 1024),
    ((20, 30), 130, "opening", 512),
    ((9, 9), 14, "safe", 2048),
    ((16, 30), 99, "safe", 1024),
    ((16, 30), 99, "opening", 1024),
    ((16, 16), 40, "safe", 1024),
    ((30, 40), 240, "opening", 256),
]


def _keep(path, value):
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(pickle.dumps(value))
    unfinished.replace(path)
    return value


def _kept(path, make):
    """What an earlier start of this program left at `path`, or else what `make` gives now."""
    return pickle.loads(path.read_bytes()) if path.exists() else _keep(path, make())


def play_round(folder, number):
    """The playouts of a round, without their views, and its examples."""
    shape, mines, *others = BOARDS[number % len(BOARDS)]

    def make():
        games = play_out(shape, mines, *others, seed=FIRST_SEED + number)
        return games._replace(views=games.views[:0, 0, 0]), describe_rivals(games, mines)

    return _kept(folder / f"round-{number}.pickle", make)


def _joined(kind, parts, counted_in):
    """The parts end to end. `counted_in` names each field of indices, and the field it indexes."""
    fields = {}
    for name in kind._fields:
        arrays = [getattr(part, name) for part in parts]
        if name in counted_in:
            firsts = np.cumsum([0, *(len(getattr(part, counted_in[name])) for part in parts[:-1])])
            arrays = [each + low * (each >= 0) for each, low in zip(arrays, firsts, strict=True)]
        is_half = arrays[0].dtype == np.float16
        fields[name] = np.concatenate(arrays, dtype=np.float32 if is_half else None)
    return kind(**fields)


def _label_rounds(rounds):
    areas = [np.prod(BOARDS[number % len(BOARDS)][0]) for number in range(len(rounds))]
    games = _joined(
        Playouts, rounds, dict.fromkeys(["leads_to", "roots", "rival_leads_to"], "rules")
    )
    areas = np.repeat(areas, [len(each.rules) for each in rounds])
    return label(games, areas, np.random.default_rng(FIRST_SEED))


def train(folder, rounds, epochs, workers):
    """The trained network."""
    with ProcessPoolExecutor(workers) as pool:
        played = (pool.map if workers > 1 else map)(partial(play_round, folder), range(rounds))
        games, examples = zip(*tqdm(played, "games", rounds, unit="round"), strict=True)
    labels = _kept(folder / f"labels-{rounds}.pickle", partial(_label_rounds, games))
    examples = _joined(Examples, examples, {"guesses": "safeties", "outcomes": "chances"})
    trainer, path = Trainer(examples, labels), folder / f"training-{rounds}-{epochs}.pickle"
    adam = _kept(path, partial(trainer.start, epochs, np.random.default_rng(FIRST_SEED)))
    for epoch in tqdm(range(adam.taken // trainer.batches, epochs), "training", unit="epoch"):
        trainer.run_epoch(adam, np.random.default_rng([FIRST_SEED, epoch]))
        _keep(path, adam)
    return trainer.network(adam.layers)


def main(arguments=None):
    """Train, and write the weights as whole numbers of grains."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--workers", type=int, default=1, help="processes that play the games")
    args = parser.parse_args(arguments)
    args.folder.mkdir(parents=True, exist_ok=True)
    network = train(args.folder, args.rounds, args.epochs, args.workers)
    grains = {name: (each / GRAIN).astype(np.int32) for name, each in network._asdict().items()}
    np.savez_compressed(args.folder / "weights.npz", **grains)


if __name__ == "__main__":
    main()
