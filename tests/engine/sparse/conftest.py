import pytest

from minesweeper_np.core import spans
from minesweeper_np.engine.sparse import (
    cell_set,
    dense_copies,
    flood,
    lone_mines,
    small_flood,
)


@pytest.fixture(params=["as shipped", "large-board paths"])
def any_tuning(request, monkeypatch):
    """Run a test again with the thresholds so low that small boards take the paths of huge ones."""
    if request.param == "as shipped":
        return
    monkeypatch.setattr(spans, "KEYS_AT_ONCE", 16)
    monkeypatch.setattr(small_flood, "RADIUS", 2)
    monkeypatch.setattr(flood, "FIRST_RADIUS", 1)
    monkeypatch.setattr(flood, "FEW_OBSTACLES", 0)
    monkeypatch.setattr(flood, "FIRST_SHARE", 2)
    monkeypatch.setattr(flood, "LATER_SHARE", 2)
    monkeypatch.setattr(lone_mines, "FEWEST_MINES", 1)
    monkeypatch.setattr(lone_mines, "MINES_AT_ONCE", 4)
    monkeypatch.setattr(lone_mines, "_mostly_crowded", lambda mines: False)
    monkeypatch.setattr(cell_set, "LEVEL_RATIO", 2)
    monkeypatch.setattr(cell_set, "SMALLEST_LEVEL", 0)
    monkeypatch.setattr(cell_set, "MOST_SINGLES", 2)
    monkeypatch.setattr(dense_copies, "ITEMS_A_SEARCH", 0)
    monkeypatch.setattr(dense_copies, "CELLS_AT_ONCE", 20)
