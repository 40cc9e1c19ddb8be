"""`Game.deduce`: every certain move from any state of play.

Flags are the player's opinions, so they prove nothing. One that stands on a cell which is proved
safe is lifted. The work is done on a copy, so an interruption leaves the game as it was.
"""

from minesweeper_np.core.codes import COVERED, FLAG
from minesweeper_np.deduction.deducer import Deducer
from minesweeper_np.deduction.from_start import Show, progress_bar, run_shown
from minesweeper_np.deduction.sparse_boards import deduce_sparse
from minesweeper_np.engine.sparse.board import SparseBoard
from minesweeper_np.engine.storage import Storage


def deduced_board(
    board: Storage, level: str, max_states: int | None, progress: bool
) -> tuple[Storage, bool]:
    """A copy of `board` with every certainly safe cell open, and whether all was within budget."""
    board = board.copy()
    with progress_bar(board.shape[0] * board.shape[1], progress) as show:
        if isinstance(board, SparseBoard):
            return board, deduce_sparse(board, level, max_states, show)
        return board, _deduce_dense(board, level, max_states, show)


def _deduce_dense(board: Storage, level: str, max_states: int | None, show: Show) -> bool:
    whole = (slice(0, board.shape[0]), slice(0, board.shape[1]))
    # The view is made twice and never kept, since it would add a byte per cell to the peak.
    deducer = Deducer.of(board.layout()[None], board.view(whole)[None] >= COVERED)
    run_shown(deducer, level, max_states, show)
    covered, exact = deducer.covered_masks()[0], bool(deducer.exact()[0])
    del deducer
    flags = board.view(whole) == FLAG
    flags &= covered
    board.clear()
    board.resume(~covered, flags)
    return exact
