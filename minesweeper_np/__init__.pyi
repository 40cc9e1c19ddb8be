# The one list of the public names. Type checkers read it, and so does `__init__.py`.

from minesweeper_np.boards.generation import generate as generate
from minesweeper_np.boards.no_guess import needs_guess as needs_guess
from minesweeper_np.boards.statistics import (
    BoardStats as BoardStats,
    board_stats as board_stats,
    label_openings as label_openings,
)
from minesweeper_np.core.codes import PRESETS as PRESETS, Cell as Cell, Status as Status
from minesweeper_np.core.errors import (
    FormatError as FormatError,
    InconsistentPosition as InconsistentPosition,
    MinesweeperError as MinesweeperError,
    MissingExtra as MissingExtra,
    TooComplex as TooComplex,
    TooManyLayouts as TooManyLayouts,
)
from minesweeper_np.core.topology import Topology as Topology, count_mines as count_mines
from minesweeper_np.datasets.data_set import Positions as Positions
from minesweeper_np.datasets.sampling import (
    TooFewPositions as TooFewPositions,
    positions as positions,
)
from minesweeper_np.datasets.transforms import (
    Symmetry as Symmetry,
    one_hot as one_hot,
    symmetries as symmetries,
)
from minesweeper_np.deduction.from_start import Deduced as Deduced, deduce as deduce
from minesweeper_np.engine.batch.games import Batch as Batch
from minesweeper_np.engine.dense.packed_flood import set_threads as set_threads
from minesweeper_np.engine.letters import update_board as update_board, updateBoard as updateBoard
from minesweeper_np.formats import (
    Recording as Recording,
    read_layout as read_layout,
    read_layouts as read_layouts,
    read_position as read_position,
    read_recording as read_recording,
    write_layout as write_layout,
    write_position as write_position,
)
from minesweeper_np.game import Game as Game
from minesweeper_np.play.functions import agent as agent, batched as batched, guessing as guessing
from minesweeper_np.play.grades import Grades as Grades, Verdict as Verdict, grade as grade
from minesweeper_np.play.programs import program as program
from minesweeper_np.play.table import GIVE_UP as GIVE_UP, StrategyError as StrategyError
from minesweeper_np.render.figures import draw_win_rates as draw_win_rates
from minesweeper_np.render.pictures import draw as draw, save_picture as save_picture
from minesweeper_np.reviews.elsewhere import result_from_moves as result_from_moves
from minesweeper_np.reviews.game_review import Review as Review, review as review
from minesweeper_np.reviews.moves import ReviewedMove as ReviewedMove
from minesweeper_np.runs.comparison import Comparison as Comparison
from minesweeper_np.runs.first_moves import rollouts as rollouts, sweep_starts as sweep_starts
from minesweeper_np.runs.replays import replay as replay
from minesweeper_np.runs.result import Result as Result
from minesweeper_np.runs.simulate import (
    Interrupted as Interrupted,
    compare as compare,
    simulate as simulate,
    sweep as sweep,
)
from minesweeper_np.solver.advice import Advice as Advice, advise as advise, best_move as best_move
from minesweeper_np.solver.analysis import (
    Analysis as Analysis,
    analyze as analyze,
    certain_cells as certain_cells,
    log_layouts as log_layouts,
    probabilities as probabilities,
)
from minesweeper_np.solver.guesses.endgame import (
    win_chance as win_chance,
    win_chances as win_chances,
)
from minesweeper_np.solver.layouts import (
    list_layouts as list_layouts,
    sample_layouts as sample_layouts,
)
from minesweeper_np.solver.proofs.difficulty import difficulty as difficulty
from minesweeper_np.solver.proofs.proof import explain as explain
from minesweeper_np.solver.proofs.steps import Proof as Proof, Step as Step

__version__: str
