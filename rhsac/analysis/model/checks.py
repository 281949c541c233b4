"""Warnings that some or all of a model's predictions may be wrong."""

import pandas as pd

from rhsac.analysis.model.predictor import Model
from rhsac.analysis.model.shift import Shift
from rhsac.formatting import format_names


def measure_shift(model: Model, X: pd.DataFrame, group_count: int | None = None) -> Shift:
    """Return the shift of ``X`` from the study; NaN if the model has no training profile."""
    if model.profile is None:
        return Shift()
    return model.profile.measure_shift(model.classifier, model.values(X), group_count or len(X))


def list_warnings(
    model: Model, predictions: pd.DataFrame, shift: Shift, suggest_recalibration: bool = True
) -> list[str]:
    """Return a sentence for each reason to doubt the ``predictions``."""
    warnings, member_count, samples = [], len(model.members), predictions.index
    if not model.found:
        warnings.append("The analysis found nothing, so these classes may be mere guesses.")
    if shift.is_significant:
        advice = (
            " With some samples of known class, rhsac validate --recalibrate sets a new cut-off."
        )
        warnings.append(
            f"These samples are shifted: the model's features lie {shift.size:.1f} standard "
            "deviations from where any mix of the study's classes would put them (up to "
            f"{shift.limit:.1f} is expected). The scores may still rank the samples, but the "
            f"classes and probabilities are not to be trusted.{advice * suggest_recalibration}"
        )
    if (is_empty := 2 * predictions["filled"] > member_count).any():
        warnings.append(
            f"Most of the model's features have no value in {format_names(samples[is_empty])}. "
            "The training medians stand in, so the class given says little."
        )
    if model.panel and (is_incomplete := (predictions["filled"] > 0) & ~is_empty).any():
        warnings.append(
            f"A member of the panel has no value in {format_names(samples[is_incomplete])}, so the "
            "class given is less sure than its probability says."
        )
    outliers = samples[2 * predictions["outside"] > member_count]
    if len(outliers) and not (shift.is_significant and 20 * len(outliers) > len(samples)):
        warnings.append(
            "Most of the model's features lie outside the study's range in "
            f"{format_names(outliers)}. Check that the platform and normalisation are the study's."
        )
    return warnings
