"""Questions, their keys, and the score of a reply."""

import json
import random

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np import language
from tests.language.players import perfect, reply_of, total_in, view_in
from tests.language.sat import wrong_keys

ASKS = ["move", "safe", "mines", "guess"]
KINDS = [(ask, True) for ask in ASKS] + [(ask, False) for ask in ASKS[:3]]
TWO_SAFE = {"ask": "safe", "safe": [[1, 2], [10, 4]]}


def asked(ask, count=30, **options):
    return language.questions(count, (5, 6), 6, ask=ask, seed=1, **options)


@pytest.mark.parametrize("form", ["grid", "json"])
@pytest.mark.parametrize(("ask", "total"), KINDS)
def test_the_prompt_is_enough_and_blind_answers_do_not_pay(ask, total, form):
    for question in asked(ask, 20, total=total, form=form):
        prompt = question["prompt"]
        assert total_in(prompt) == (6 if total else None)
        assert language.score(question, perfect(prompt, prompt)) == 1
        assert language.score(question, question["answer"]) == 1
        covered = np.argwhere(view_in(prompt) == 9)
        for blind in (reply_of(covered), reply_of([]), prompt):
            assert language.score(question, blind) == 0
        each = [language.score(question, reply_of([cell])) for cell in covered]
        assert question["chance"] == pytest.approx(np.mean(each))


@pytest.mark.parametrize(("ask", "total"), KINDS)
def test_the_keys_are_those_of_a_sat_solver(ask, total):
    questions = asked(ask, 60, total=total, proofs=False)
    assert wrong_keys(questions) == []
    assert wrong_keys([questions[0] | {"safe": [[9, 9]]}])


def test_any_safest_guess_is_right_and_no_other():
    for question in asked("guess"):
        view = view_in(question["prompt"])
        cells = np.argwhere(view == 9)
        safest = ms.grade([view] * len(cells), 6, cells).verdict == ms.Verdict.SAFEST_GUESS
        assert [language.score(question, reply_of([cell])) for cell in cells] == safest.tolist()


@pytest.mark.parametrize("total", [True, False])
def test_the_difficulty_and_the_proof_use_only_what_the_prompt_says(total):
    mines = 6 if total else None
    for question in asked("move", 8, difficulty=(3, None), total=total):
        proof = ms.explain(view_in(question["prompt"]), mines)
        assert question["proof"] == str(proof)
        assert question["difficulty"] == proof.difficulty >= 3
    for question in asked("mines", total=total):
        proof = ms.explain(view_in(question["prompt"]), mines, question["certain_mines"][0])
        assert question["proof"] == str(proof)


def test_fewer_questions_are_the_first_of_more_and_all_are_plain():
    many = asked("mines", 80, total=False)
    assert asked("mines", 5, total=False) == many[:5] == json.loads(json.dumps(many))[:5]
    (fresh,) = language.questions(1, (9, 9), 10)
    assert language.questions(1, (9, 9), 10, seed=int(fresh["seed"])) == [fresh]


def test_labels_stand_over_their_columns_on_a_wide_board():
    (question,) = language.questions(1, (11, 12), 20, seed=1)
    labels, *rows = question["prompt"].split("\n\n")[1].splitlines()
    assert labels.split() == [str(col) for col in range(12)]
    assert {len(row) for row in rows} == {len(labels)}


@pytest.mark.parametrize(
    "reply",
    [
        "<answer>(1, 2), (10, 4)</answer>",
        "(0, 0) is a mine. <ANSWER>\n(10,4)\n(1,2)\n(1,2)\n</ANSWER> I hope (3, 3) is too.",
        "<answer>(0, 0)</answer> No, wait. <answer>[[1, 2], [10, 4]]</answer>",
        "<answer>(1, 2), (10, 4)</answer> is my reply, in <answer> tags.",
        "<answer>(1, 2) and (10, 4)",
        "<answer>(0, 0)</answer> No, wait. <answer>(1, 2), (10, 4)",
        "<answer>(1, 2), (10, 4)</answer> since (0, 0) is a mine.</answer>",
        "<answer>(1, 2), (10, 4)</answer> is in <answer> tags, and (0, 0) is a mine.",
        "<answer>__Row 1, column 2__ and _row 10_, _column 4_</answer>",
        "Final answer:\n- Cell (1, 2)\n- Cell (10, 4)",
        "<answer>1,2; 10,4</answer>",
        "<answer>1 2\n10 4</answer>",
        "<answer>r1c2, R10C4</answer>",
        "<answer>Row 1, Column 2 and column 4, row 10.</answer>",
        "<answer>(row=1, col=2), (row: 10, column: 4)</answer>",
        '<answer>```json\n[{"row": 1,\n  "col": 2}, {"col": 4, "row": 10}]\n```</answer>',
        "<answer>\uff081\uff0c2\uff09\uff0c\uff0810\uff0c4\uff09</answer>",
        "<answer>(**1**, **2**), ('10', '4')</answer>",
        "<think><answer>(0, 0)</answer></think>(1, 2), (10, 4)",
        r"Since (0, 0) is a mine, $\boxed{\left(1,\,2\right),\ (10, 4)}$",
        "**Final answer:** (1, 2), (10, 4), because (0, 0) is a mine.",
        "The 1 at (0, 0) is full. So these are safe:\n1. (1, 2)\n2. (10, 4)",
        "The 1 at (0, 0) is full, so:\n- (1, 2)\n- (10, 4)\n\nI hope that answers it.",
        "To answer, I look at (0, 0). It is full, so (1, 2) and (10, 4) are safe.",
        [{"role": "assistant", "content": "<answer>(1, 2), (10, 4)</answer>"}],
        {"content": [{"type": "text", "text": "<answer>(1, 2), (10, 4)</answer>"}]},
    ],
)
def test_the_ways_to_write_a_right_answer(reply):
    assert language.score(TWO_SAFE, reply) == 1


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("<answer>(1, 2)</answer>", 0.5),
        ("<answer>(1, 2), (10, 4), (0, 0)</answer>", 0),
        ("<answer>(2, 1), (4, 10)</answer>", 0),
        ("<answer>(-1, 2)</answer>", 0),
        ("<answer>(1, 2.5)</answer>", 0),
        ("(1, 2), (10, 4) <answer>none</answer>", 0),
        ("<think>Perhaps (1, 2), (10, 4)", 0),
    ],
)
def test_part_of_an_answer_and_wrong_ones(reply, expected):
    assert language.score(TWO_SAFE, reply) == expected


def test_no_reply_raises():
    rng = random.Random(1)
    bits = [*"()[],.- \n\\\0\ud800\u0663\u00b2", "1", "2", "row", "col", "<answer>", "</answer>"]
    replies = ["".join(rng.choices(bits, k=30)) for _ in range(1000)]
    replies += [None, 7, b"(1, 2)", [], [[]], {}, f"({'9' * 9000}, 1)", "(1, 2" * 5000, "r " * 9000]
    replies += ["(1, 2) " + "1. " * 5000, "1, " * 5000, "flag" + "!" * 9000]
    assert all(0 <= language.score(TWO_SAFE, reply) <= 1 for reply in replies)


def test_reward_takes_columns_and_ignores_the_trainers_keywords():
    mixed = [question for ask in ASKS for question in asked(ask, 2, chat=True)]
    columns = {name: [question[name] for question in mixed] for name in mixed[0]}
    replies = [[{"role": "assistant", "content": answer}] for answer in columns["answer"]]
    replies[1::2] = ["no idea"] * 4
    assert language.reward(replies, trainer_state=object(), **columns) == [1, 0] * 4
    assert mixed[0]["prompt"] == [{"role": "user", "content": asked("move", 1)[0]["prompt"]}]


def test_a_key_of_tensors_scores_as_one_of_lists():
    key = pytest.importorskip("torch").tensor(TWO_SAFE["safe"])
    assert language.score(TWO_SAFE | {"safe": key}, "(1, 2), (10, 4)") == 1


def test_hugging_face_joins_questions_in_any_order():
    datasets = pytest.importorskip("datasets")
    lists = [asked("guess", 3), asked("safe", 3, total=False), asked("mines", 3)]
    for parts in (lists, lists[::-1]):
        whole = [question for part in parts for question in part]
        joined = datasets.concatenate_datasets([*map(datasets.Dataset.from_list, parts)])
        assert joined.to_list() == datasets.Dataset.from_list(whole).to_list() == whole


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ask": "all"}, "ask"),
        ({"form": "xml"}, "form"),
        ({"count": 0}, "count"),
        ({"total": "False"}, "total"),
        ({"ask": "guess", "total": False}, "depends on the total"),
        ({"ask": "guess", "difficulty": 2}, "no cell is safe"),
        ({"shape": (2, 3), "mines": 1, "max_games": 50}, "such questions, and 9 were asked for"),
        ({"mines": 0, "total": False, "max_games": 50}, "held 0 such questions"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        language.questions(**{"count": 9, "shape": (5, 5), "mines": 4, "seed": 1} | options)
