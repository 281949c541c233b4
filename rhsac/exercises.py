"""Grade the book's exercises. Their answers are in ``answers/``, so that no notebook holds one."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rhsac.errors import InputError

CORRECT, WRONG, UNANSWERED = "Correct.", "Not yet.", "Not answered yet."


def _check_cut_off_beats_relevance(feature: NDArray[np.float64]) -> bool:
    healthy, tumour = feature[:5], feature[5:]
    correct_counts = np.array([(healthy <= cut).sum() + (tumour > cut).sum() for cut in feature])
    has_same_range = healthy.min() == tumour.min() and healthy.max() == tumour.max()
    return bool(has_same_range and max(correct_counts.max(), 10 - correct_counts.min()) >= 8)


#: Predicates for the exercises that have many correct answers.
RULES: dict[str, Callable[[NDArray[np.float64]], bool]] = {
    "a cut-off beats relevance": _check_cut_off_beats_relevance
}


@dataclass(frozen=True)
class AnswerKey:
    """What an exercise accepts: one table of a file in ``answers/``.

    ``answer`` is a number, bool or str, or a nested list of them; ints must match exactly.
    ``tolerance`` is relative to each float; for a zero, to the largest number in ``answer``, or 1.
    ``wrong`` lists likely mistakes, which the tests prove to be rejected. ``rule`` names a
    predicate in ``RULES``, if ``answer`` is only one of many.
    """

    answer: Any
    hint: str = ""
    tolerance: float = 0.01
    wrong: Sequence[Any] = ()
    rule: str = ""

    @property
    def is_numeric(self) -> bool:
        """Whether the answer consists of numbers or booleans, as opposed to names."""
        return np.asarray(self.answer).dtype.kind in "biuf"

    def compute_limits(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the lower and upper limit of each number in the answer."""
        expected = np.asarray(self.answer, dtype=float)
        scale = np.where(expected == 0, np.abs(expected).max() or 1, np.abs(expected))
        is_exact = np.asarray(self.answer).dtype.kind != "f"
        margin = scale * (1e-9 + (0 if is_exact else self.tolerance))
        return expected - margin, expected + margin

    def grade_answer(self, answer: Any) -> str:
        """Return the reply to ``answer``, which may be any object."""
        if _is_blank(answer):
            return UNANSWERED
        shape = np.shape(self.answer)
        try:
            values = np.asarray(answer, dtype=float if self.is_numeric else str).squeeze()
        except TypeError, ValueError, OverflowError:
            values = None
        if values is None or values.shape != np.squeeze(self.answer).shape:
            return f"{WRONG} The answer is {self.describe_shape()}. {self.hint}".strip()
        is_correct = self._is_correct(values.reshape(shape))
        return CORRECT if is_correct else f"{WRONG} {self.hint}".strip()

    def _is_correct(self, values: NDArray[Any]) -> bool:
        if self.rule:
            return bool(np.isfinite(values).all()) and RULES[self.rule](values)
        if not self.is_numeric:
            return np.array_equal(np.char.lower(np.char.strip(values)), np.char.lower(self.answer))
        low, high = self.compute_limits()
        return bool(((low <= values) & (values <= high)).all())

    def describe_shape(self) -> str:
        """Return the answer's shape in words, such as "a list of 2 numbers"."""
        expected = np.asarray(self.answer)
        kind = "truth value" if expected.dtype == bool else "number" if self.is_numeric else "name"
        if expected.ndim == 0:
            return f"one {kind}"
        lists = " of ".join(f"{count} lists" for count in expected.shape[:-1]) or "a list"
        return f"{lists} of {expected.shape[-1]} {kind}s"


def _is_blank(answer: Any) -> bool:
    if isinstance(answer, list | tuple):
        return any(map(_is_blank, answer))
    return answer is ... or answer is None


@cache
def load_answer_keys() -> dict[str, AnswerKey]:
    """Return every exercise's key, by label."""
    return {
        label: AnswerKey(**fields)
        for path in sorted(Path(__file__).with_name("answers").glob("*.toml"))
        for label, fields in tomllib.loads(path.read_text()).items()
    }


def check(answer: Any, expected: Any = ..., tolerance: float = 1e-6, *, exercise: str = "") -> None:
    """Print whether an answer is correct. A wrong one gets a hint, and never an error.

    Parameters
    ----------
    answer : number, str or list
        The answer, or ``...`` if there is none yet.
    expected : number, str or list
        The correct answer, for an exercise of your own.
    tolerance : float
        The relative tolerance around ``expected``.
    exercise : str
        The label of one of the book's exercises, in place of ``expected``.

    Examples
    --------
    >>> from rhsac.display import check
    >>> check(..., exercise="rough-b")
    Not answered yet.
    >>> check(0, 1 / 1001, tolerance=0.01)
    Not yet.
    """
    if (expected is ...) == (not exercise):
        raise InputError("check() takes either expected or exercise=LABEL.")
    if exercise and exercise not in load_answer_keys():
        nearest = get_close_matches(exercise, load_answer_keys(), 1, 0)[0]
        raise InputError(f"No exercise is labelled {exercise!r}. The nearest is {nearest!r}.")
    key = load_answer_keys()[exercise] if exercise else AnswerKey(expected, tolerance=tolerance)
    print(key.grade_answer(answer))
