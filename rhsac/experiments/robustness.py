"""Other normalisations of the paper's prostate arrays, and their samples and errors by slide."""

from collections.abc import Sequence

import pandas as pd

from rhsac.data.catalog.builder import load_raw_series
from rhsac.data.study import Study
from rhsac.evaluation.nested import NestedError


def build_normalisations(study: Study) -> dict[str, pd.DataFrame]:
    """Return the study's values under each normalisation, by name, with ``study.X`` first.

    Only ``prostate_raw`` is normalised by this library, so any other study has one entry.
    """
    if study.name != "prostate_raw":
        return {"as prepared": study.X}
    return {
        "quantile": study.X,
        "median": load_raw_series(study.name, "median").X,
        "none": load_raw_series(study.name, "none").X,
    }


def count_samples(study: Study) -> pd.DataFrame:
    """Return ``n_samples`` for each ``scan_date``, ``slide`` and ``label``, in that order."""
    samples = study.samples[["scan date", "slide"]].set_axis(["scan_date", "slide"], axis=1)
    return samples.assign(label=study.y).value_counts().sort_index().reset_index(name="n_samples")


def count_errors(study: Study, splits: Sequence[NestedError]) -> pd.DataFrame:
    """Return ``n_samples`` and ``n_errors``, a mean over ``splits``, by ``slide`` and ``label``."""
    errors = sum(split.predictions["wrong_share"] for split in splits) / len(splits)
    samples = pd.DataFrame({"slide": study.samples["slide"], "label": study.y, "error": errors})
    by_slide = samples.groupby(["slide", "label"], as_index=False)
    return by_slide.agg(n_samples=("error", "size"), n_errors=("error", "sum"))
