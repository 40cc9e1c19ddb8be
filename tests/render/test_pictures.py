import io
import tracemalloc
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.sparse import coo_array

import minesweeper_np as ms
from minesweeper_np.render import look
from tests.sample_boards import picture

pytest.importorskip("matplotlib")

from matplotlib.figure import Figure
from matplotlib.image import imread

from minesweeper_np.core.topology import as_topology
from minesweeper_np.render.overview import risk_colours
from minesweeper_np.render.pictures import as_scene

SIDE = 10**9


def pixels(figure):
    figure.canvas.draw()
    return np.asarray(figure.canvas.buffer_rgba())[..., :3] / 255


def colours_at(figure, *cells):
    """The colour in the middle of each (row, col), counted from the window's corner."""
    image = pixels(figure)
    x, y = figure.axes[0].transData.transform(np.array(cells)[:, ::-1]).T
    return image[(len(image) - y).astype(int), x.astype(int)]


def assert_colours(found, *wanted):
    assert np.allclose(found, [look.channels(colour) for colour in wanted], atol=0.01)


def huge(*mines):
    return coo_array((np.ones(len(mines)), tuple(np.transpose(mines))), shape=(SIDE, SIDE))


def test_cells_stand_where_the_view_has_them():
    figure = ms.draw(np.array([[0, 9, 0], [11, 0, 12]]))
    found = colours_at(figure, (0, 0), (0, 1), (1.1, 0.1), (1.35, 2.35))
    assert_colours(found, look.REVEALED_TILE, look.COVERED_TILE, look.INK, look.EXPLODED_TILE)


def test_every_form_of_a_layout_gives_one_picture():
    layout = picture("*.... ..*.. ....*")
    shown = np.where(layout, 11, ms.count_mines(layout))
    forms = (shown, layout, layout.astype(np.uint8), (layout * 1.0).tolist(), coo_array(layout))
    first, *others = (pixels(ms.draw(form, window=np.s_[1:, 1:4], title="")) for form in forms)
    assert all(np.array_equal(first, other) for other in others)


@pytest.mark.parametrize("mines", [".*. ... ...", "*... ...* ....", "..*.."])
def test_mines_on_the_rim_that_no_window_could_show_are_a_layout(mines):
    layout = picture(mines)
    assert np.array_equal(*(pixels(ms.draw(each)) for each in (layout, layout.astype(np.uint8))))


@pytest.mark.parametrize("topology", ["square", "hex-torus", "knight"])
def test_a_window_of_only_0_and_1_is_never_taken_for_a_layout(topology):
    layout = np.zeros((12, 12), dtype=bool)
    layout[5, 5] = True
    view = np.where(layout, np.uint8(9), ms.count_mines(layout, topology=topology))
    for window in (view[6:, 6:], view[:5], view[2:9, 6:]):
        if window.any():
            with pytest.raises(ms.MinesweeperError, match=r"layout or a window .*astype\(bool\)"):
                ms.draw(window, topology=topology)
    figure = ms.draw(view[6:, 6:], probabilities=np.zeros((6, 6)), topology=topology)
    assert not figure.axes[0].get_title("left")  # a layout's would count its mines


@pytest.mark.parametrize(
    "options", [{}, {"window": np.s_[:30, :30]}, {"window": np.s_[:300, :300]}], ids=str
)
def test_a_game_in_play_shows_no_hidden_mine(options):
    def walled_in(hidden):
        wall = [(20, k) for k in range(21)] + [(k, 20) for k in range(20)]
        game = ms.Game.from_layout(huge(*wall, hidden))
        game.reveal(99, 99)
        assert game.status == ms.Status.PLAYING
        return pixels(ms.draw(game, **options))

    assert np.array_equal(walled_in((2, 3)), walled_in((15, 9)))


def test_labels_far_out_are_exact_and_do_not_collide():
    row, col = 987_654_321, 999_999_990
    figure = ms.draw(huge((row, col)), window=np.s_[row - 3 : row + 4, -25:])
    ax = figure.axes[0]

    def place_of(number, axis):
        return {text.get_text(): text.get_position()[axis] for text in labels[axis]}[f"{number:,}"]

    labels = ax.get_xticklabels(), ax.get_yticklabels()
    assert_colours(colours_at(figure, (place_of(row, 1) + 0.1, place_of(col, 0) + 0.1)), look.INK)
    boxes = [text.get_window_extent() for text in labels[0]]
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))
    assert 0 <= labels[1][0].get_window_extent().x0 < boxes[-1].x1 <= figure.bbox.width


def test_probabilities_colour_covered_cells_and_the_move_is_marked():
    risks = np.array([[0, 0, 0.2, 1], [0, 0, 0.001, 0.7]])
    view = np.array([[1, 9, 9, 10], [1, 0, 9, 9]])
    figure = ms.draw(view, probabilities=risks, window=np.s_[:, 1:], move=(1, 2))
    found = colours_at(figure, (1.33, 0), (1.5, 1), (0.33, 0), (0.33, 1), (0, 2.35), (1.33, 1))
    assert_colours(found[:3], look.REVEALED_TILE, look.INK, look.LIGHT_BLUE)
    assert np.allclose(found[3:], risk_colours(np.array([0.2, 1, 0.001])), atol=0.01)


def test_more_risk_is_always_darker():
    lightness = risk_colours(np.linspace(0.01, 1, 40)) @ [0.2126, 0.7152, 0.0722]
    assert (np.diff(lightness) < 0).all()


@pytest.mark.parametrize("turned", [False, True])
def test_an_overview_sets_the_largest_opening_apart(turned):
    layout = np.zeros((4501, 700), bool)  # more than one strip
    layout[600:700] = True
    cells = np.array([(300, 50), (650, 50), (800, 650), (4490, 50)])
    figure = ms.draw(layout.T if turned else layout)
    found = colours_at(figure, *(cells[:, ::-1] if turned else cells))
    assert_colours(found, look.ORANGE, look.REVEALED_TILE, look.BLUE, look.BLUE)
    assert "2,660,000 zeros" in figure.axes[0].get_legend().get_texts()[0].get_text()


def test_an_overview_of_probabilities():
    view, risks = np.full((200, 3000), 9), np.full((200, 3000), 0.3)
    view[:100, :1000], risks[:, 2000:] = 0, 0.9
    found = colours_at(ms.draw(view, probabilities=risks), (50, 500), (150, 500), (50, 2500))
    assert_colours(found[:1], look.REVEALED_TILE)
    assert np.allclose(found[1:], risk_colours(np.array([0.3, 0.9])), atol=0.02)


def test_a_lone_mine_shows_on_a_huge_board():
    mine = 3906250 * 200 + 1953125, 1953125 * 21
    found = colours_at(ms.draw(huge(mine)), mine, mine[::-1])
    assert found[0].sum() < found[1].sum() - 0.3


def test_the_memory_of_an_overview_does_not_follow_the_board():
    def peak(rows):
        scene = as_scene(np.broadcast_to(np.arange(200) % 9 == 0, (rows, 200)))
        tracemalloc.start()
        scene.zoomed_out(np.s_[0:rows, 0:200], None)
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    assert peak(131_072) < 1.3 * peak(32_768)


@pytest.mark.parametrize("shape", [(1, 1), (100, 100), (3, 5000), (SIDE, SIDE)], ids=str)
def test_the_notebook_picture_is_capped(shape):
    image = imread(io.BytesIO(ms.Game(shape, 0)._repr_png_()))
    assert 20 < min(image.shape[:2]) <= max(image.shape[:2]) <= 900


def test_sampling_on_given_axes():
    figure = Figure((6, 3))
    left, right = figure.subplots(1, 2)
    assert ms.draw(picture("*. .."), ax=right) is figure
    assert (left.has_data(), right.has_data()) == (False, True)
    assert figure.get_size_inches().tolist() == [6, 3]


def test_files_are_valid_and_repeatable(tmp_path):
    for name in ("a.svg", "b.svg", "c.png", "d.pdf"):
        ms.save_picture(tmp_path / name, picture("*. .."))
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert np.allclose(imread(tmp_path / "c.png")[..., :3], pixels(ms.draw(picture("*. .."))))
    assert (tmp_path / "d.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"board": "board.txt"}, "a Game, a view or a layout"),
        ({"board": np.zeros((2, 3, 3), bool)}, "2-D"),
        ({"board": [[13]]}, "13"),
        ({"window": np.s_[5:9, :]}, "5:9 : holds no cell"),
        ({"window": np.s_[::2, :]}, "step 1"),
        ({"window": 3}, "two slices"),
        ({"probabilities": [[0.5]]}, "shape"),
        ({"probabilities": [[0.5, np.nan]]}, "nan"),
        ({"probabilities": [[0.5, 50]]}, "50"),
        ({"move": (0, -1)}, "-1"),
        ({"overview": "yes"}, "yes"),
        ({"board": np.zeros((1, 300), bool), "overview": False}, "or a window"),
        ({"title": 3}, "title"),
        ({"ax": 3}, "axes"),
    ],
)
def test_bad_input_leaves_the_old_picture(options, cause, tmp_path):
    path = tmp_path / "old.png"
    path.write_bytes(b"old")
    with pytest.raises(ms.MinesweeperError, match=cause):
        ms.save_picture(path, **{"board": [[9, 9]], **options})
    assert path.read_bytes() == b"old"


def test_a_proof_frames_its_clues_and_what_they_decide():
    view = np.full((1, 200), 9, np.uint8)
    view[0, 150:154] = 0, 1, 9, 1
    proof = ms.explain(view, None, (0, 154))
    figure = ms.draw(view, proof=proof, window=np.s_[:, 148:156])
    edges = [(0.44, col - 148) for col in (151, 152, 154)]
    assert_colours(colours_at(figure, *edges), look.ORANGE, look.FLAG_RED, look.BLUE)
    overview_key = ms.draw(view, proof=proof).axes[0].get_legend().get_texts()
    assert "clue" in [text.get_text() for text in overview_key]
    with pytest.raises(ms.MinesweeperError, match="proof must be"):
        ms.draw(view, proof=str(proof))
    with pytest.raises(ms.MinesweeperError, match="col must be"):
        ms.draw(view[:, :9], proof=proof)


def test_hexagons_are_drawn_as_hexagons_one_width_apart():
    figure = ms.draw(np.full((3, 4), 9, np.uint8), topology="hex")
    tiles = figure.axes[0].collections[-1]
    centres = tiles.get_offset_transform().transform(tiles.get_offsets())
    distances = np.linalg.norm(centres - centres[5], axis=1)
    assert np.flatnonzero(np.isclose(distances, 40, atol=0.5)).tolist() == [1, 2, 4, 6, 8, 9]
    corners = tiles.get_transform().transform(tiles.get_paths()[0].vertices[:-1])
    assert np.allclose(np.linalg.norm(corners, axis=1), [0.92 * 40 / 3**0.5] * 6, atol=0.3)


@pytest.mark.parametrize("name", ["torus", "hex-torus", "knight"])
def test_windows_and_overviews_follow_the_topology(name):
    layout = np.random.default_rng(0).random((110, 130)) < 0.1
    counts = np.where(layout, ms.Cell.MINE, ms.count_mines(layout, topology=name))
    scene = as_scene(layout, as_topology(name))
    assert np.array_equal(scene.read(np.s_[0:9, 5:20]), counts[0:9, 5:20])
    legend = ms.draw(layout, topology=name).axes[0].get_legend()
    size = ms.label_openings(layout, topology=name).sizes.max()
    assert legend.get_texts()[0].get_text() == f"largest opening ({size:,} zeros)"
