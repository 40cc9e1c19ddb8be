"""`explain` and `difficulty`, against the independent checker."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.solver.proofs.proof import explain_stack
from tests.reference import COVERED, FLAG
from tests.solver.brute import picture, scattered, small_positions
from tests.solver.played import patchwork, played_positions
from tests.solver.proofs.checker import Board, check


@pytest.fixture(scope="module")
def expert():
    return played_positions(1500, (16, 30), 99)


def test_the_checker_refuses_wrong_and_padded_proofs():
    view = picture("1.1..")
    first, second = ms.explain(view, None).steps
    padded = replace(first, clues=((0, 0), (0, 2)))
    for steps in [(second,), (first, first, second), (padded, second)]:
        with pytest.raises(AssertionError):
            check(ms.Proof((0, 3), False, steps, True), view, None)


@pytest.mark.parametrize(("shape", "mines", "count"), [((16, 30), 99, 1200), ((9, 9), 20, 1200)])
def test_proofs_from_play_are_sound_with_nothing_spare(shape, mines, count):
    views = played_positions(count, shape, mines)
    proofs, grades = explain_stack(views, mines), ms.difficulty(views, mines)
    assert grades.tolist() == [proof.difficulty if proof else 0 for proof in proofs]
    assert ((grades > 0) == ms.certain_cells(views, mines)[0].any(axis=(1, 2))).all()
    assert set(grades) > {0, 1, 2, 3, 4}
    for view, proof in zip(views, proofs, strict=True):
        if proof:
            assert proof.minimal
            assert not proof.is_mine
            check(proof, view, mines)


def test_any_certain_cell_has_a_proof(expert):
    safe, mined = ms.certain_cells(expert[:300], 99)
    cells = [np.argwhere(either)[-1] if either.any() else (0, 0) for either in safe | mined]
    for index, proof in enumerate(explain_stack(expert[:300], 99, cells)):
        if (safe | mined)[index].any():
            assert (proof.cell, proof.is_mine) == (tuple(cells[index]), mined[index][proof.cell])
            check(proof, expert[index], 99)


@pytest.mark.parametrize("shape", [(1, 9), (2, 7), (4, 5), (6, 2)])
def test_the_difficulty_is_the_least_possible(shape):
    views, totals = small_positions(np.random.default_rng(shape), 30, shape)
    for index, view in enumerate(views):
        mines, trust = None if index % 3 == 0 else int(totals[index]), index % 5 == 0
        if not ms.analyze(view, mines, trust_flags=trust).consistent:
            with pytest.raises(ms.InconsistentPosition):
                ms.explain(view, mines, trust_flags=trust)
            continue
        board = Board(view, mines, trust)
        least, is_mine = board.least_difficulties()
        safe, mined = ms.certain_cells(view, mines, trust_flags=trust)
        for cell in board.covered:
            proof = ms.explain(view, mines, cell, trust_flags=trust)
            assert bool(proof) == (safe | mined)[cell]
            if proof:
                check(proof, view, mines, trust)
                assert min(proof.difficulty, 4) == least.get(cell, 4)
        easiest = min((least[cell] for cell in least if not is_mine[cell]), default=4 * safe.any())
        assert min(ms.difficulty(view, mines, trust_flags=trust), 4) == easiest


def test_the_words_name_every_clue_and_the_cell(expert):
    for view, proof in zip(expert[:400], explain_stack(expert[:400], 99), strict=True):
        for step in proof.steps if proof else ():
            named = re.findall(r"[Tt]he (\d) at \((\d+), (\d+)\)", str(step))
            assert all(view[int(row), int(col)] == int(digit) for digit, row, col in named)
            assert {(int(row), int(col)) for _, row, col in named} == set(step.clues)


def test_two_numbers_in_words():
    assert str(ms.explain(picture("... 11."), None, (0, 2))) == (
        "(0, 2) is certainly safe. The 1 at (1, 0) needs 1 mine among (0, 0) and (0, 1). "
        "The 1 at (1, 1) needs 1 mine, and it touches all of those cells. "
        "So that mine must be there, and its other cells (0, 2) and (1, 2) are safe."
    )


def test_flags():
    view = picture(".1F")
    assert ms.explain(view, 1) is None
    assert ms.explain(view, 1, trust_flags=True).cell == (0, 0)
    flag = ms.explain(view, 1, (0, 2), trust_flags=True)
    assert (flag.is_mine, flag.steps) == (True, ())
    assert "trusted" in str(flag)
    assert ms.explain(picture("F0."), 0).cell == (0, 2)
    assert not ms.explain(picture("F0."), 0, (0, 0)).is_mine


def test_a_window_proves_only_what_the_board_does():
    views, layouts = scattered(np.random.default_rng(0), 60, (9, 9), 0.25, 0.45)
    windows = views[:, 2:7, 1:6]
    grades = ms.difficulty(windows, None, cut_edges=True)
    assert grades.max() > 1
    for view, window, layout, grade in zip(views, windows, layouts, grades, strict=True):
        proof = ms.explain(window, None, cut_edges=True)
        assert grade == (proof.difficulty if proof else 0)
        if proof:
            moved = proof.shifted(2, 1)
            assert window[proof.cell] == COVERED
            assert not layout[moved.cell]
            assert str(moved.cell) in str(moved.steps[-1])
            assert moved.shifted(-2, -1) == proof
            seen = np.full_like(view, COVERED)
            seen[2:7, 1:6] = window
            check(moved, seen, None)


@pytest.mark.parametrize("has_total", [False, True])
def test_a_large_board_is_read_in_windows(has_total):
    view, total = patchwork(110)
    mines, rng = total if has_total else None, np.random.default_rng(0)
    certain = np.logical_or(*ms.certain_cells(view, mines))
    near = (view == COVERED) & (ms.count_mines(view < COVERED) > 0)
    cells = [*rng.permutation(np.argwhere(certain))[:25], *np.argwhere(near & ~certain)[::400]]
    proofs = [ms.explain(view, mines, cell) for cell in [*cells, None]]
    wholes = [*explain_stack([view] * len(cells), mines, cells), *explain_stack([view], mines)]
    for proof, whole in zip(proofs, wholes, strict=True):
        assert bool(proof) == bool(whole)
        if proof:
            assert min(proof.difficulty, 4) == min(whole.difficulty, 4)
            check(proof, view, mines)


def test_a_far_contradiction_is_not_read_and_a_near_one_is_named():
    view = np.full((3000, 3000), COVERED, np.uint8)
    view[2000, 1000], view[0, 0] = 0, 8
    assert ms.explain(view, 10**6, (2000, 1001)).clues == ((2000, 1000),)
    view[2001, 1001] = 8
    with pytest.raises(ms.InconsistentPosition, match=r"at \(200\d, 100\d\)"):
        ms.explain(view, 10**6, (2000, 1001))


def test_a_long_chain_is_followed_to_its_end():
    view = np.tile(np.uint8([1, COVERED]), (1, 5100))
    proof = ms.explain(view, None, (0, 10_199))
    assert (len(proof.steps), proof.difficulty, proof.minimal) == (5100, 1, True)


def test_a_search_past_its_budget_gives_a_sound_proof_that_says_so():
    # Mines and safe cells take turns round a ring, and only the whole ring clears (2, 1).
    covered, layout = np.zeros((5, 401), dtype=bool), np.ones((5, 401), dtype=bool)
    covered[::4, 1::2] = covered[1::2, ::400] = covered[2, 1] = True
    layout[::4] = layout[:, ::400] = layout[2, 1] = False
    layout[0, 1::4] = layout[4, 3::4] = layout[3, 0] = layout[1, 400] = True
    view = np.where(covered, COVERED, np.where(layout, ms.Cell.MINE, ms.count_mines(layout)))
    proof = ms.explain(view, None, (2, 1))
    assert (proof.is_mine, proof.minimal) == (False, False)
    assert set(proof.clues) == set(map(tuple, np.argwhere(view < COVERED).tolist()))


def test_past_the_budget_the_total_is_used_in_one_step():
    proof = ms.explain(picture(".1." * 400 + "."), 400)
    assert (proof.cell, proof.is_mine, proof.minimal) == ((0, 1200), False, False)
    assert [(len(step.clues), step.uses_total) for step in proof.steps] == [(400, True)]
    assert str(proof).endswith("A shorter proof may exist.")


def test_a_position_too_tangled_to_solve_still_gives_its_easy_proofs():
    views = [picture("... 11."), picture("... .1.")]
    assert ms.explain(views[0], None, max_states=1).difficulty == 2
    with pytest.raises(ms.TooComplex):
        ms.explain(views[1], None, max_states=1)
    with pytest.raises(ms.TooComplex, match="position 2"):
        ms.difficulty([picture("0.. ..."), *views], None, max_states=1)


def test_advice_carries_the_proof_of_its_move(expert):
    for view in np.where(expert[:20] == COVERED, FLAG, expert[:20]):
        if not (advice := ms.advise(view, 99)).candidates:
            assert (advice.proof.cell, advice.reason) == (advice.move, str(advice.proof))
            assert json.loads(json.dumps(advice.proof.as_dict()))["text"] == advice.reason


@pytest.mark.parametrize(
    ("cell", "message"),
    [((0, 0), "already revealed"), ((0, 2), "col must be"), (1, "cell must be")],
)
def test_bad_cells(cell, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.explain([[1, 9]], 1, cell)
