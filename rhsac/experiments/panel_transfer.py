"""The pairs of cohorts between which the book transfers a panel."""

from dataclasses import replace

import numpy as np

from rhsac.data.catalog.recipes import ALL_RECIPES
from rhsac.data.study import Study
from rhsac.errors import Unavailable
from rhsac.evaluation.resampling import encode_samples, folds

#: The cohort that a panel is built on, and the one that asks the same question on another platform.
PARTNERS = {
    "breast_er": "tcga_brca_er",
    "tcga_brca_er": "breast_er",
    "tcga_prad_tumour": "prostate_raw",
}


def get_partner(name: str) -> str:
    """Return a study's partner, or ``""``. Raise Unavailable instead of a large download."""
    partner = PARTNERS.get(name, "")
    if partner and ALL_RECIPES[partner].needs_large_download:
        raise Unavailable(
            f"The raw arrays of its partner {partner} are not on this computer. "
            f"To download them, run: rhsac inspect {partner}"
        )
    return partner


def two_platforms(study: Study, seed: int) -> tuple[Study, Study]:
    """Split a study in two, and shift each feature of the second half by about one log2 unit."""
    _, codes, groups = encode_samples(study.y, study.groups, study.X)
    in_first = folds(codes, groups, 2, seed) == 0
    first, second = (
        Study(study.X[rows], study.y[rows], None if study.groups is None else study.groups[rows])
        for rows in (in_first, ~in_first)
    )
    offsets = np.random.RandomState(seed).normal(size=study.X.shape[1])
    return first, replace(second, X=second.X + offsets, name="its other half, shifted")
