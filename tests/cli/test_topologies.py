"""Other topologies in commands and files. No such file comes back as a square board."""

import io
import json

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
