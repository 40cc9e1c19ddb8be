import io
import json
import os
import struct
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest

from minesweeper_np import FormatError, Game, MinesweeperError, Status
from minesweeper_np.formats.saved_game import is_saved_game
from minesweeper_np.render.text import view_text

SAMPLES = Path(__file__).parent / "saved_games"


def sample(name):
    return (SAMPLES / f"v1-{name}.game").read_bytes()


def load(data):
    return Game.load(io.BytesIO(data), clock=lambda: 0.0)


def parts(data):
    """The header and the arrays' bytes, read as docs/saving.md describes them."""
    end = 24 + int.from_bytes(data[12:16], "little")
    return json.loads(data[24:end]), data[end:-4]


def sealed(header, arrays, version=1):
    """A file with a true size and checksum, whatever it claims."""
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    sizes = struct.pack("<IIQ", version, len(text), 28 + len(text) + len(arrays))
    data = b"\x89MSG\r\n\x1a\n" + sizes + text + arrays
    return data + struct.pack("<I", zlib.crc32(data))


def facts(game):
    names = "shape mines status opened mines_left elapsed seed index first_click storage"
    return [game.view().tolist(), *(getattr(game, name) for name in names.split())]


@pytest.mark.parametrize("storage", ["dense", "sparse"])
@pytest.mark.parametrize("seed", range(8))
def test_a_game_saved_before_every_move_goes_on_as_it_would_have(storage, seed, tmp_path):
    rng, now, path = np.random.default_rng(seed), [0.0], tmp_path / "a.game"
    shape = tuple(rng.integers(3, 9, 2).tolist())

    def new_game():
        options = {"storage": storage, "clock": lambda: now[0]}
        if seed % 2:
            return Game.from_layout(np.random.default_rng(seed).random(shape) < 0.15, **options)
        return Game(shape, 3, seed=2**64 - 1 - seed, index=seed, **options)

    game, twin = new_game(), new_game()
    for move in rng.choice(["flag", "reveal", "chord", "reset"], 16, p=[0.3, 0.45, 0.1, 0.15]):
        twin.save(path)
        twin = Game.load(path, clock=lambda: now[0] + 1000)
        now[0] += 0.5
        cell = () if move == "reset" else rng.integers(shape)
        assert getattr(twin, move)(*cell) == getattr(game, move)(*cell)
        assert facts(twin) == facts(game)


def test_a_huge_game_is_about_the_size_of_its_mines(tmp_path):
    game = Game((10**9, 10**9), 10_000, seed=1)
    game.flag(5, 5)
    game.reveal(0, 0)
    game.save(tmp_path / "a.game")
    assert (tmp_path / "a.game").stat().st_size < 8 * 10_000 + 1000
    assert Game.load(tmp_path / "a.game").opened == 10**18 - 10_001


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "a.game"
    path.write_bytes(sample("dense"))
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"a\.game"):
        Game((3, 3), 1).save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == sample("dense")


def test_version_1_dense():
    game = load(sample("dense"))
    assert view_text(game.view()).split() == ["F1..1#", "#1.12#", "#112##", "#####F"]
    assert (game.status, game.elapsed, game.mines_left) == (Status.PLAYING, 12.5, 2)
    assert np.argwhere(game.layout).tolist() == [[0, 0], [1, 5], [2, 4], [3, 2]]


def test_version_1_sparse():
    game = load(sample("sparse"))
    corner = game.view(slice(-4, None), slice(-4, None))
    assert view_text(corner).split() == ["....", ".122", ".2F#", ".2##"]
    assert (game.status, game.opened, game.elapsed) == (Status.PLAYING, 10**18 - 4, 12.5)
    game.reveal(10**9 - 1, 10**9 - 1)
    assert game.status == Status.WON


def test_version_1_unplaced():
    game, twin = load(sample("unplaced")), Game((9, 9), 10, seed=7, index=3, first_click="opening")
    twin.flag(0, 8)
    assert (game.layout, game.status, game.elapsed) == (None, Status.READY, 0)
    assert game.reveal(4, 4) == twin.reveal(4, 4)
    assert np.array_equal(game.view(), twin.view())


def test_version_2():
    game = load((SAMPLES / "v2-hex-torus.game").read_bytes())
    assert (game.topology, game.status, game.mines_left) == ("hex-torus", Status.PLAYING, 2)
    assert view_text(game.view()).split() == ["F1...1", "1121.1", "1##1..", "2#1..."]


def test_only_a_game_that_is_not_square_needs_version_2(tmp_path):
    for topology, version in ("square", 1), ("torus", 2):
        Game((4, 4), 2, topology=topology).save(tmp_path / "a.game")
        data = (tmp_path / "a.game").read_bytes()
        assert (data[8], "topology" in parts(data)[0]["game"]) == (version, version == 2)


def test_version_1_finished():
    game = load(sample("finished"))
    assert view_text(game.view()).split() == ["*1..11", "11.12X", ".112*2", ".1*211"]
    assert (game.status, game.elapsed) == (Status.LOST, 12.5)


@pytest.mark.parametrize("name", ["dense", "sparse"])
def test_every_cut_and_every_changed_byte_is_noticed(name):
    data = sample(name)
    for place in range(1, len(data)):
        with pytest.raises(FormatError, match="cut short"):
            load(data[:place])
        with pytest.raises(FormatError, match="saved game"):
            load(data[:place] + bytes([data[place] ^ 1 << place % 8]) + data[place + 1 :])


def test_errors_name_the_file_and_the_cause(tmp_path):
    path, data = tmp_path / "a.game", sample("dense")
    for content, cause in [
        (b"", "empty"),
        (b"*..\n", "not a saved game"),
        (data + b"\n", "damaged"),
        (data.replace(b"\r\n", b"\n"), "copied as text"),
        (sealed(b"anything", b"", version=3), "version 3, which is newer.*upgrade"),
        (sealed(b"[" * 9999, b""), "not JSON"),
        (sealed([], b""), "does not describe a game"),
    ]:
        path.write_bytes(content)
        with pytest.raises(FormatError, match=rf"a\.game: .*{cause}"):
            Game.load(path)


@pytest.mark.parametrize(
    ("name", "game", "array", "cause"),
    [
        ("dense", {"shape": [10**6, 10**6]}, {}, "dense limit"),
        ("dense", {"shape": [30_000, 30_000]}, {}, "not a bitmap"),
        ("dense", {"shape": [30_000, 30_000]}, {"length": 112_500_000}, "not 112500000"),
        ("dense", {}, {"length": 10**12}, "too many"),
        ("sparse", {"shape": [10**10, 5]}, {}, "sparse limit"),
        ("sparse", {"mines": 10**12}, {}, "sparse limit"),
        ("sparse", {}, {"length": 10**12}, "not 8000000000000"),
        ("sparse", {}, {"deflated": True}, "too many"),
        ("sparse", {}, {"type": "object"}, "'object'"),
    ],
)
def test_false_claims_are_refused_before_the_memory_is_taken(name, game, array, cause):
    header, arrays = parts(sample(name))
    header["game"] |= game
    header["arrays"][0] |= array
    tracemalloc.start()
    try:
        with pytest.raises(FormatError, match=cause):
            load(sealed(header, arrays))
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


def test_inflating_stops_at_the_stated_length():
    header, _ = parts(sample("dense"))
    packed = zlib.compress(bytes(10**6))
    header["arrays"] = [header["arrays"][0] | {"bytes": len(packed)}]
    with pytest.raises(FormatError, match="does not end"):
        load(sealed(header, packed))


@pytest.mark.parametrize("name", ["dense", "sparse", "unplaced", "finished"])
def test_nonsense_in_any_field_is_a_format_error(name):
    header, arrays = parts(sample(name))
    for fields in (header["game"], *header["arrays"]):
        for key, value in fields.items():
            for nonsense in (-1, "x", [[]], 10**40, float("nan"), {"a": 1}):
                fields[key] = nonsense
                with pytest.raises(FormatError):
                    load(sealed(header, arrays))
            fields[key] = value


def test_what_is_not_a_file():
    assert is_saved_game(sample("dense")[:4])
    assert not any(map(is_saved_game, (b"", b"\x89PNG\r\n", b"PK\x03\x04")))
    for wrong in (3, sample("dense"), io.StringIO("text")):
        with pytest.raises(MinesweeperError, match="a path or a binary file"):
            Game.load(wrong)
    with pytest.raises(MinesweeperError, match="a path"):
        Game((3, 3), 1).save(3)
