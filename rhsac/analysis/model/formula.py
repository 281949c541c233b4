"""A model as spreadsheet formulas."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter

from rhsac.analysis.model.linear import LinearModel
from rhsac.errors import InputError


@dataclass(frozen=True, repr=False)
class Formula:
    """A model for a spreadsheet that has names in row 1, and a sample in each row below.

    Attributes
    ----------
    columns : dict
        The feature that goes in each column, from ``"B"`` on.
    scores : dict
        Formulas for row 2, by class. With two classes there is one, the positive class's.
    cut_off : float or None
        With two classes, a sample is positive if its score is above this.
    rule : str
        How to go from the scores to a class, in words.
    """

    columns: dict[str, str]
    scores: dict[Any, str]
    cut_off: float | None
    rule: str

    def __str__(self) -> str:
        columns = ", ".join(f"{letter} {name}" for letter, name in self.columns.items())
        scores = [f"Score for {label}: {text}" for label, text in self.scores.items()]
        return "\n".join([f"Columns: {columns}", *scores, self.rule])

    def __repr__(self) -> str:
        wrapper = textwrap.TextWrapper(100, max_lines=3, placeholder=" ...")
        return "\n".join(map(wrapper.fill, str(self).splitlines()))


def build_formula(model: LinearModel, cell_scale: str) -> Formula:
    """Write the weight of each feature to four figures, for cells of ``"log"`` or ``"ct"`` values.

    Rounding keeps a panel's zero sum, and the score of a sample at the training medians.
    """
    if cell_scale not in ("log", "ct"):
        raise InputError(f"values must be 'log' or 'ct'; got {cell_scale!r}.")
    if cell_scale == "ct" and not model.is_panel:
        raise InputError("Only a panel works on raw Ct values. Analyse with --panel N.")
    if len(model.pairwise_rules) > 1:
        raise InputError("This model decides by pairwise votes, which no formula gives.")
    # The scores are linear, so a unit step from the medians gives each feature's weight.
    medians = model.members.groupby("feature", sort=False)["median"].first()
    steps = medians.to_numpy() + np.eye(len(medians) + 1, len(medians))
    scores = model.compute_class_scores(
        steps[:, medians.index.get_indexer(model.members["feature"])]
    )
    if is_binary := len(model.classes) == 2:
        index = model.classes.index(model.positive)
        scores = scores[:, [index]] - scores[:, [1 - index]]
    sign = -1 if cell_scale == "ct" else 1
    weights = sign * (scores[:-1] - scores[-1])
    decimals = max(3 - int(np.floor(np.log10(np.abs(weights).max() or 1))), 3)
    rounded = weights.round(decimals)
    if model.is_panel:
        rounded[np.abs(weights).argmax(axis=0), np.arange(weights.shape[1])] -= rounded.sum(axis=0)
    constants = (scores[-1] - sign * medians.to_numpy() @ rounded).round(decimals)
    columns = {get_column_letter(number): name for number, name in enumerate(medians.index, 2)}
    sums = []
    for class_weights in rounded.T:
        terms = zip(class_weights, columns, strict=True)
        text = "".join(f"{weight:+.{decimals}f}*{letter}2" for weight, letter in terms)
        sums.append(f"={text.lstrip('+')}")
    if is_binary:
        cut_off, negative = float(-constants[0]), model.classes[1 - index]
        rule = f"A score above {cut_off:.{decimals}f} means {model.positive}, and any other "
        return Formula(columns, {model.positive: sums[0]}, cut_off, f"{rule}{negative}.")
    parts = zip(model.classes, sums, constants, strict=True)
    formulas = {label: f"{text}{constant:+.{decimals}f}" for label, text, constant in parts}
    return Formula(columns, formulas, None, "The class with the highest score is the answer.")
