"""One game in every format, and what becomes of damaged files."""

import contextlib
import gzip
import json
from functools import partial

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main
from minesweeper_np.formats import is_recording, read_board
from tests.formats.pictures import assert_same, file, layout
from tests.formats.recordings import writers

BOARD = layout("*.*.. ..... .....")
EVENTS = [
    (0, "lc", 2, 4),
    (0, "lr", 2, 4),
    (300, "mv", 1, 1),
    (500, "rc", 0, 0),
    (550, "rr", 0, 0),
    (900, "mc", 1, 1),
    (950, "mr", 1, 1),  # a chord with too few flags
    (1200, "rc", 1, 0),
    (1250, "lc", 1, 0),
    (2340, "lr", 1, 0),
]
MOVES = (("reveal", 2, 4, 0), ("flag", 0, 0, 0.5), ("chord", 1, 0, 2.34))
WRITERS = {
    "new.avf": writers.avf,
    "old.avf": partial(writers.avf, version=45),
    **{f"{v}.rmv": partial(writers.rmv, version=v) for v in (1, 2)},
    **{f"{v}.evf": partial(writers.evf, version=v) for v in range(5)},
    "toggles.evf": partial(writers.evf, toggles=True),
    **{f"{y}.mvf": partial(writers.mvf, year=y.encode()) for y in "567"},
    "old.mvf": writers.old_mvf,
    "text.rawvf": writers.rawvf,
    "bare.rawvf": partial(writers.rawvf, header=""),
}
FILES = {name: write(BOARD, EVENTS, b"Ada") for name, write in WRITERS.items()}


@pytest.mark.parametrize("name", FILES)
def test_one_game_in_every_format_with_or_without_its_name(name):
    data = FILES[name]
    for content, called in (
        (data, name.upper()),
        (data, None),
        (gzip.compress(data), f"{name}.gz"),
    ):
        assert is_recording(file(content, called))
        found = ms.read_recording(file(content, called))
        assert_same(found.layout, BOARD)
        assert (found.moves, found.seconds, found.won, found.lost) == (MOVES, 2.34, True, False)
        assert (found.left, found.right, found.double, found.bbbv_solved) == (1, 1, 2, 2)
        assert (found.player, found.format) == ("Ada", name.partition(".")[2])
        assert_same(ms.read_layout(file(content, called)), BOARD)
    assert read_board(file(data, name)).click == (2, 4)


@pytest.mark.parametrize("name", [name for name in FILES if not name.endswith("rawvf")])
def test_every_cut_of_a_binary_file_is_refused_by_name(name):
    for end in range(1, len(FILES[name])):
        with pytest.raises(ms.FormatError, match=rf"^{name}: {name[-3:].upper()} .*cut short"):
            ms.read_layout(file(FILES[name][:end], name))


def test_a_cut_of_text_is_refused_where_it_can_be_told():
    data = writers.rawvf(BOARD, EVENTS, header="Time: 2.34")
    for end in range(1, data.index(b"2.340 lr") + 12):
        with pytest.raises(ms.FormatError, match="cut short"):
            ms.read_recording(file(data[:end], "a.rawvf"))


@pytest.mark.parametrize("name", FILES)
def test_damage_gives_only_a_format_error(name):
    rng = np.random.default_rng(0)
    for trial in range(120):
        data = bytearray(FILES[name])
        for start in rng.integers(len(data), size=rng.integers(1, 4)):
            data[start : start + rng.choice([0, 1, 1, 1, 4])] = [
                rng.choice([0, 255, trial, 45, 57])
            ]
        with contextlib.suppress(ms.FormatError):
            assert ms.read_recording(file(bytes(data), name if trial % 4 else None)).seconds >= 0


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.avf", writers.avf(BOARD, EVENTS, b"", version=60), "version 0.60 is unknown"),
        ("a.rmv", writers.rmv(BOARD, EVENTS, b"", version=3), "version 3 is unknown"),
        ("a.evf", writers.evf(BOARD, EVENTS, b"", version=5), "version 5 is unknown"),
        ("a.mvf", writers.mvf(BOARD, EVENTS, b"", year=b"9"), "version is unknown"),
        ("a.txt", writers.rawvf(BOARD, EVENTS, header="RawVF_Version: 9"), "'9' is unknown"),
        ("a.rmv", writers.rmv(BOARD, EVENTS, b"", mode=2), "cheat mode"),
        ("a.evf", writers.evf(BOARD, EVENTS, b"", mode=12), "recursive chords"),
        ("a.mvf", writers.mvf(BOARD, EVENTS, b"", mode=4), "cheat mode"),
        ("a.txt", writers.rawvf(BOARD, EVENTS, header="Level: Marathon"), "Marathon"),
        ("a.txt", writers.rawvf(BOARD, EVENTS, header="Mode: cheat"), "cheat mode"),
        ("a.evf", FILES["4.evf"][:-6] + bytes([100]), "100 is no known code"),
        ("a.txt", b"*.\n..\n", "no recorded game"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unknown_versions_and_other_rules_are_refused(name, data, cause):
    with pytest.raises(ms.FormatError, match=rf"^{name}: .*{cause}"):
        ms.read_recording(file(data, name))


def test_early_flags_and_question_marks_are_read():
    found = ms.read_recording(file(writers.rmv(BOARD, EVENTS, b"", flags=[(0, 2)])))
    assert (found.moves[0], found.right) == (("flag", 0, 2, 0), 2)
    marking = EVENTS[:2] + [(500, "rc", 0, 0), (500, "rr", 0, 0)] * 3
    for marks, toggles in ((False, 3), (True, 2)):
        found = ms.read_recording(file(writers.avf(BOARD, marking, b"", marks=marks)))
        assert len(found.moves) == 1 + toggles


@pytest.mark.parametrize("write", [writers.rmv, writers.evf])
@pytest.mark.parametrize("mode", range(4, 11))
def test_modes_that_only_lay_the_mines_otherwise_are_read(write, mode):
    assert ms.read_recording(file(write(BOARD, EVENTS, b"", mode=mode))).moves == MOVES


def marked(times, last):
    """The first click, so many right clicks on (0, 1), and a left click on the cell `last`."""
    marks = [(500, "rc", 0, 1), (500, "rr", 0, 1)] * times
    return [*EVENTS[:2], *marks, (900, "lc", *last), (900, "lr", *last)]


@pytest.mark.parametrize("summary", [0, 128])
@pytest.mark.parametrize("settings", [0, 128])
@pytest.mark.parametrize("times", [3, 4])  # 3 wins only with question marks, and 4 only without
def test_question_marks_in_evf_are_as_the_end_of_the_game_shows(times, settings, summary):
    board, events = layout("*.*.. *.... ....."), marked(times, (0, 1))
    events[2:2] = [(100, "lc", 2, 0), (100, "lr", 2, 0)]
    data = writers.evf(board, events, b"", summary=summary, settings=settings)
    assert ms.read_recording(file(data)).won


@pytest.mark.parametrize(("settings", "toggles"), [(0, 3), (128, 2)])
def test_question_marks_in_evf_follow_the_setting_where_both_would_fit(settings, toggles):
    found = ms.read_recording(file(writers.evf(BOARD, marked(3, (0, 0)), b"", settings=settings)))
    assert (found.lost, len(found.moves)) == (True, 2 + toggles)


@pytest.mark.parametrize(
    ("data", "stated", "replayed"),
    [
        (writers.evf(BOARD, EVENTS[:5], b"", summary=128), "won", "unfinished"),
        (writers.rmv(BOARD, marked(0, (0, 0)), b""), "won", "lost"),
        (writers.rmv(BOARD, EVENTS, b"", end=15), "lost", "won"),
        (writers.rawvf(BOARD, EVENTS) + b"2.34 boom", "lost", "won"),
        (writers.rawvf(BOARD, EVENTS[:5]) + b"0.55 won", "won", "unfinished"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_result_that_the_events_do_not_give_is_refused_but_not_its_mines(data, stated, replayed):
    with pytest.raises(ms.FormatError, match=f"the game was {stated}, but .* is {replayed}"):
        ms.read_recording(file(data))
    assert_same(ms.read_layout(file(data)), BOARD)


@pytest.mark.parametrize(
    ("write", "stored", "name"),
    [
        (writers.evf, "Zoë".encode(), "Zoë"),
        (writers.rawvf, "扫雷".encode(), "扫雷"),
        (writers.avf, "扫雷".encode("gbk"), "扫雷"),
        (writers.avf, "Müller".encode("cp1252"), r"M\xfcller"),
        (writers.rmv, b"=1+1\x1b[2J", "=1+1 [2J"),
    ],
)
def test_a_name_is_printable_text(write, stored, name):
    assert ms.read_recording(file(write(BOARD, EVENTS, stored))).player == name


def test_the_commands_take_a_recording_for_a_layout(tmp_path, capsys):
    (path := tmp_path / "game.evf").write_bytes(FILES["4.evf"])
    assert main(["convert", str(path), "-"]) == 0
    assert capsys.readouterr().out == "*.*..\n.....\n.....\n"
    assert main(["stats", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["layouts"][0]["bbbv"] == 2
    assert main(["reveal", "--layout", str(path), "2", "4"]) == 0
    assert main(["simulate", "--layouts", str(path), "--start", "2", "4"]) == 0
