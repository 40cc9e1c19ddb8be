"""Other topologies in commands and files. No such file comes back as a square board."""

import io
import json
from pathlib import Path

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main

BOARD = ["--rows", "6", "--cols", "7", "--mines", "5", "--seed", "3"]
NAMES = ["torus", "hex", "hex-torus", "steps:0,3/1,-1"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(capsys, *arguments):
    assert main(list(arguments)) != 0
    return capsys.readouterr().err


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("format", "count"), [("txt", 3), ("csv", 3), ("tsv", 1), ("coordinates", 1)]
)
def test_layouts_state_their_topology(capsys, name, format, count):
    chosen = ["--topology", name]
    assert main(["generate", *BOARD, *chosen, "-n", str(count), "--to", format, "-o", "a"]) == 0
    layouts = ms.generate(count, (6, 7), 5, seed=3, topology=name)
    assert np.array_equal(ms.read_layouts("a", topology=name), layouts)
    ms.write_layout("b", layouts, format=format, topology=name)
    for file in "ab":
        for other in "square", "cross":
            with pytest.raises(ms.FormatError, match=f"has the topology '{name}'"):
                ms.read_layouts(file, topology=other)
    assert main(["stats", "a", "--json", *chosen]) == 0
    found = [each["bbbv"] for each in json.loads(capsys.readouterr().out)["layouts"]]
    assert found == ms.board_stats(layouts, topology=name).bbbv.tolist()


@pytest.mark.parametrize("format", ["npy", "npz", "json", "mbf", "link", "tatham"])
def test_a_format_that_cannot_state_it_is_refused(capsys, tmp_path, format):
    error = refusal(capsys, "generate", *BOARD, "--topology", "hex", "--to", format, "-o", "a")
    assert f"the {format} format cannot hold the topology 'hex'" in error
    with pytest.raises(ms.FormatError, match="cannot hold the topology"):
        ms.write_layout("a", np.eye(3), format=format, topology="hex")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", NAMES)
def test_nothing_that_is_printed_or_saved_is_read_as_square(capsys, name):
    game = ms.Game((6, 7), 5, seed=3, topology=name)
    game.reveal(2, 2)
    texts = [str(game), str(ms.Game((99, 200), 5, topology=name))]
    for command in ["reveal", "2", "2", "--save", "a.game"], ["generate"]:
        for form in [], ["--json"]:
            assert main([*command, *BOARD, "--topology", name, *form]) == 0
            texts.append(capsys.readouterr().out)
    assert texts[2].endswith(f"{game}\n")
    for read in ms.read_position, ms.read_layout:
        for source in "a.game", *map(io.StringIO, texts):
            with pytest.raises(ms.FormatError, match=f"has the topology '{name}'"):
                read(source)
    assert np.array_equal(ms.read_layout("a.game", topology=name), game.layout)
    for command in (
        "solve a.game",
        "convert a.game b.txt",
        "stats a.game",
        "reveal 0 0 --layout a.game",
    ):
        assert f"has the topology '{name}'" in refusal(capsys, *command.split())


def test_the_page_refuses_a_saved_game_of_hexagons(capsys):
    pytest.importorskip("starlette")
    ms.Game.from_layout(np.eye(4), topology="hex").save("a.game")
    error = refusal(capsys, "play", "--layout", "a.game", "--no-browser", "--port", "0")
    assert "has the topology 'hex'" in error


def test_random_statistics_leave_zini_out(capsys):
    command = ["stats", *BOARD, "-n", "20", "--topology", "torus"]
    assert main(command) == 0
    assert "of 6 x 7 torus" in (text := capsys.readouterr().out)
    assert "ZiNi" not in text
    assert "ZiNi is only for the square" in refusal(capsys, *command, "--zini")


def test_render_draws_what_draw_does(capsys, tmp_path):
    pytest.importorskip("matplotlib")
    game = ms.Game.from_layout(np.eye(4), topology="hex")
    game.save("a.game")
    ms.write_layout("a.txt", game.layout, topology="hex")
    for board, arguments in (game, ["a.game"]), (game.layout, ["a.txt", "--topology", "hex"]):
        assert main(["render", *arguments, "-o", "a.png"]) == 0
        ms.save_picture("b.png", board, topology="hex")
        assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    error = refusal(capsys, "render", "a.game", "-o", "a.png", "--topology", "torus")
    assert "the game's topology is 'hex', not 'torus'" in error


@pytest.mark.parametrize("name", NAMES)
def test_positions_read_back_and_are_solved(capsys, name):
    on = {"topology": name}
    for seed in range(8):
        game = ms.Game((6, 7), 9, seed=seed, **on)
        for cell in (2, 2), (5, 0), (0, 5):
            game.reveal(*cell)
            assert np.array_equal(ms.read_position(io.StringIO(str(game)), **on)[0], game.view())
    assert main(["reveal", "2", "2", *BOARD, "--topology", name, "--save", "a.game"]) == 0
    Path("a.out").write_text(capsys.readouterr().out)
    game = ms.Game.load("a.game")
    for ending in "txt", "csv", "tsv", "json", "cnf", "opb":
        assert main(["convert", "a.out", f"a.{ending}", "--position", "--topology", name]) == 0
        capsys.readouterr()
        assert f"has the topology '{name}'" in refusal(capsys, "solve", f"a.{ending}")
    for ending in "game", "out", "txt", "csv", "tsv", "json":
        options = ["--topology", name, "--mines", str(game.mines), "--json"]
        assert main(["solve", f"a.{ending}", *options]) == 0
        chances = json.loads(capsys.readouterr().out)["probabilities"]
        assert np.allclose(chances, ms.probabilities(game.view(), game.mines, **on))
    assert "cannot hold" in refusal(capsys, "convert", "a.game", "a.mine", "--topology", name)
    with pytest.raises(ms.FormatError, match="a window"):
        ms.read_position(io.StringIO(str(ms.Game((99, 200), 5, **on))), **on)


def test_a_formula_and_a_review_follow_the_steps(capsys):
    ms.write_position("a.opb", [[9, 9, 9], [9, 1, 9], [9, 9, 9]], topology="cross")
    assert Path("a.opb").read_text().endswith("\n+1 x2 +1 x4 +1 x5 +1 x7 = 1 ;\n")
    Path("a.txt").write_text(".*.\n...\n...\n")
    Path("moves.txt").write_text("1 1\nflag 1 0\nchord 1 1\n")
    assert main(["review", "a.txt", "--moves", "moves.txt", "--topology", "cross", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["topology"], found["lost_by"]) == ("cross", "needless guess")
    assert found["moves"][1]["risk"] == pytest.approx(3 / 4)
