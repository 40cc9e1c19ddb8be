"""Every position of some games, kept as one number per cell: for how many turns it was covered.

A cell opens once and stays open, so that number and the layout give the view after any turn. The
memory therefore follows the games, and not their many more positions.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints, Words
from minesweeper_np.core.codes import COVERED
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.stencils import count_neighbours
from minesweeper_np.play.table import Player, Table


@dataclass(frozen=True)
class History:
    """Some games, and their positions in order of game and then of play."""

    indices: Words  # of each game
    layouts: Bools
    numbers: Bytes
    covered_for: Array  # on each cell of each game, the number of positions in which it is covered
    game: Ints  # of each position
    move: Ints  # its place among the positions of its game
    has_safe_cell: Bools  # true where the strategy went on by a proof; false says nothing

    def views(self, positions: Ints) -> Bytes:
        """What the player saw in some of the positions."""
        games, moves = self.game[positions], self.move[positions].astype(np.uint16)
        covered = self.covered_for.take(games, axis=0) > moves[:, None, None]
        views: Bytes = self.numbers.take(games, axis=0)
        np.maximum(views, covered.view(np.uint8) * np.uint8(COVERED), out=views)
        return views


def record(player: Player, table: Table, deal: Deal) -> History:
    """Play the games of `table` to their end. A position is what any move but the last leaves."""
    count, indices, table.is_watched = len(table), table.indices, True
    first = table.start(deal)
    layouts = table.batch.layouts
    covered_for = np.zeros(layouts.shape, dtype=np.uint16)
    opened, positions = np.zeros((2, count), dtype=np.int64)  # so far, in each game
    proved = [np.empty((2, 0), dtype=np.int64)]
    for turn in chain([first], player(table)):
        now = table.batch.opened
        moved = (now > opened[table.places]).nonzero()[0]
        if turn.guessed is False and turn is not first:
            proved.append(np.array([table.places[moved], positions[table.places[moved]] - 1]))
        boards = moved[table.playing()[moved]]
        opened[table.places] = now
        positions[games := table.places[boards]] += 1
        covered_for[games] += table.batch.view(boards) == COVERED
    game, starts = np.arange(count).repeat(positions), positions.cumsum() - positions
    has_safe_cell = np.zeros(len(game), dtype=bool)
    games, moves = np.concatenate(proved, axis=1)
    has_safe_cell[starts[games] + moves] = True
    move = np.arange(len(game)) - starts[game]
    numbers = count_neighbours(layouts)
    return History(indices, layouts, numbers, covered_for, game, move, has_safe_cell)
