"""Each check in the book accepts its answer and rejects near misses, and no handout holds one."""

import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rhsac
from rhsac.display import check
from rhsac.exercises import CORRECT, UNANSWERED, WRONG, load_answer_keys
from rhsac.publish import sources
from rhsac.publish.handouts import Handouts
from rhsac.sphinxext.course import ANSWER_PATTERN
from tests.near_misses import generate_near_misses

BOOK = Handouts(sources.ROOT)
CELLS = {
    match["label"]: match[0]
    for notebook in BOOK.notebooks.values()
    for cell in notebook.cells
    if (match := ANSWER_PATTERN.search(cell.source))
}


@pytest.mark.parametrize("label", CELLS)
def test_each_check_accepts_its_answer_and_rejects_near_misses(label, capsys):
    def get_reply(answer):
        exec(CELLS[label].replace("...", "typed", 1), {"check": check, "typed": answer})
        return capsys.readouterr().out.strip()

    key = load_answer_keys()[label]
    assert key.hint
    assert get_reply(...) == UNANSWERED
    assert get_reply(key.answer) == get_reply(np.array(key.answer)) == CORRECT
    misses = list(generate_near_misses(key))
    assert misses
    for miss in misses:
        assert get_reply(miss) == f"{WRONG} {key.hint}", miss
    for invalid_answer in (
        "what?",
        [],
        [[1], [1, 2]],
        {1: 2},
        np.nan,
        np.inf,
        10**400,
        len,
        pd.DataFrame(),
    ):
        assert get_reply(invalid_answer).startswith(WRONG)


def test_each_key_belongs_to_one_exercise():
    files = Path(rhsac.__file__).parent.glob("answers/*.toml")
    labels = [label for path in files for label in tomllib.loads(path.read_text())]
    assert sorted(labels) == sorted(CELLS)


@pytest.mark.parametrize("page", list(filter(BOOK.has_solutions, BOOK.notebooks)))
def test_no_handout_holds_an_answer_or_its_code(page):
    student = BOOK.convert_page(page, student=True)
    for cell in BOOK.convert_page(page).cells:
        # Only the student's own cell may set the answer or check it.
        if cell.cell_type == "code":
            remaining_code = ANSWER_PATTERN.sub("", cell.source)
            assert not re.search(r"^\s*answer =|\bcheck\(", remaining_code, re.MULTILINE), (
                cell.source
            )
    for cell in student.cells:
        assert set(cell.metadata) <= {"tags", "jupyter"}
        if cell.cell_type == "code":
            assert not cell.outputs
            assert not re.search(r"\bsolution\b|answer_keys", cell.source)


def test_an_exercise_with_many_answers_accepts_any_of_them(capsys):
    labels = np.repeat(["healthy", "tumour"], 5)
    random, verdicts = np.random.RandomState(0), []
    for feature in random.randint(3, size=(300, 10)):
        scores = [np.mean((feature > cut) == (labels == "tumour")) for cut in (0, 1)]
        is_correct = (
            rhsac.relevance(feature, labels) == 0 and np.abs(np.array(scores) - 0.5).max() > 0.29
        )
        check(feature, exercise="dependency-zero")
        assert (capsys.readouterr().out.strip() == CORRECT) == is_correct, feature
        verdicts.append(is_correct)
    assert any(verdicts)


@pytest.mark.parametrize(
    ("answer", "expected", "reply"),
    [
        (0, 1 / 1001, WRONG),
        (0.001, 1 / 1001, CORRECT),
        ([0.9, 0.005], [0.9, 0], CORRECT),
        ([0.9, 0.05], [0.9, 0], WRONG),
        (40_001, 40_000, WRONG),
        (pd.Series([0.5]), 0.5, CORRECT),
        (" s04", "S04", CORRECT),
        ([1, ...], [1, 2], UNANSWERED),
        (1, [1, 1], f"{WRONG} The answer is a list of 2 numbers."),
    ],
)
def test_a_custom_exercise_is_graded_against_expected(capsys, answer, expected, reply):
    check(answer, expected, tolerance=0.01)
    assert capsys.readouterr().out.strip() == reply


def test_a_check_requires_expected_or_a_known_exercise():
    with pytest.raises(rhsac.InputError, match="The nearest is 'rough-b'"):
        check(1, exercise="rough-bb")
    with pytest.raises(rhsac.InputError, match="either"):
        check(1)
