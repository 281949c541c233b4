"""External validation: a saved model applied to another labelled cohort, refitting nothing."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rhsac.analysis.model.checks import list_warnings, measure_shift
from rhsac.analysis.model.classes import match_classes
from rhsac.analysis.model.fingerprints import flag_training_copies
from rhsac.analysis.model.matching import FeatureMatch
from rhsac.analysis.model.new_samples import prepare_cohort
from rhsac.analysis.model.predictor import Model, read_model
from rhsac.analysis.model.recalibration import recalibrate_model, tabulate_held_out
from rhsac.analysis.validation_report import RECALIBRATED_COLUMNS, Validation
from rhsac.arrays import BoolArray, IndexArray
from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.evaluation.metrics.accuracy import (
    PROBABILITY_PREFIX,
    Accuracy,
    compute_accuracy,
    compute_auc,
)
from rhsac.evaluation.metrics.fold_change import compute_fold_change
from rhsac.evaluation.reruns import join_reruns
from rhsac.formatting import format_count, format_names
from rhsac.output.atomic import PathLike


def validate(
    model: Model | PathLike,
    study: Study,
    *,
    recalibrate: bool = False,
    classes: Mapping[Any, Any] | None = None,
) -> Validation:
    """Test a model in another labelled cohort, refitting nothing.

    Features are matched by name and through miRBase. The ranking (AUC) and the cut-off (errors) are
    judged apart, since between platforms the one often holds and the other seldom does.

    Parameters
    ----------
    model : Model or path
        A model, or the directory or file that holds one.
    study : Study
        The other cohort, on any scale.
    recalibrate : bool, default False
        Also fit a new cut-off and probabilities to this cohort, and cross-validate their error.
    classes : dict, optional
        The model's name for classes that the cohort names otherwise. Of two classes, the controls
        are paired unasked.

    Returns
    -------
    Validation
        With ``summary``, ``held_out``, ``members``, ``accuracy``, ``cautions`` and, if it was asked
        for, the ``recalibrated`` model. In Jupyter it displays as its report.

    Raises
    ------
    InputError
        If the cohort lacks a member, or it cannot be told which class is which.

    Examples
    --------
    >>> import rhsac
    >>> whole = rhsac.simulate(80, 40, effect=2)
    >>> first, second = (rhsac.Study(whole.X[i::2], whole.y[i::2]) for i in (0, 1))
    >>> validation = rhsac.validate(rhsac.analyze(first).model, second)
    >>> bool(validation.summary.at[0, "auc_low"] > 0.5)
    True
    """
    model = model if isinstance(model, Model) else read_model(model)
    if not isinstance(study, Study):
        raise InputError("validate takes a Study. Read the cohort with rhsac.load first.")
    X, match, notes = prepare_cohort(study, model.preprocessor, model.features)
    class_pairs = match_classes(model, sorted(set(study.y.tolist())), classes or {})
    if renamed := [
        f"{old!r} as {new!r}" for old, new in class_pairs.items() if str(old) != str(new)
    ]:
        notes.insert(0, f"Took the cohort's {', '.join(renamed)}.")
    y = study.y.map(class_pairs)
    stated_groups = np.arange(len(y)) if study.groups is None else pd.factorize(study.groups)[0]
    groups = join_reruns(study.X, stated_groups)
    if (group_count := len(set(groups))) < len(set(stated_groups)):
        notes.append(f"Samples that look like reruns count as one, which leaves {group_count:,}.")

    predictions, shift = model.predict(X), measure_shift(model, X, group_count)
    held_out, accuracy = _evaluate_model(model, X, predictions, y, groups)
    warnings = list_warnings(model, predictions, shift, suggest_recalibration=not recalibrate)
    is_copy = flag_training_copies(model.fingerprints, study, model.values(X))
    if is_copy is None:
        reason = "too few features are shared" if model.fingerprints else "the model is of format 1"
        notes.append(f"Copies of training samples could not be looked for, since {reason}.")
    elif is_copy.any():
        warnings.insert(0, _describe_copies(is_copy, study, held_out, model.positive))

    summary = {"n_samples": len(y), **accuracy.summary}
    summary |= {"shift": shift.size, "shifted": shift.is_significant}
    summary["copies"] = np.nan if is_copy is None else int(is_copy.sum())
    recalibrated = None
    if recalibrate:
        is_ranked = bool(accuracy.summary["auc_low"] > 0.5)
        recalibrated, new_accuracy = recalibrate_model(
            model, replace(study, y=y), groups, match.pairs, is_ranked
        )
        summary |= new_accuracy.summary[RECALIBRATED_COLUMNS].add_prefix("recalibrated_").to_dict()
    by_sample = held_out.drop(columns="repeat").assign(
        sample=study.X.index,
        wrong=held_out["predicted"] != held_out["label"],
        filled=predictions["filled"].to_numpy(),
        outside=predictions["outside"].to_numpy(),
        copy=is_copy,
    )
    tables = {"summary": pd.DataFrame([summary]), "held_out": by_sample}
    tables |= {"members": _compare_members(model, X, y, match), **accuracy.tables}
    return Validation(model, study, accuracy, tables, warnings, notes, recalibrated)


def _evaluate_model(
    model: Model, X: pd.DataFrame, predictions: pd.DataFrame, y: pd.Series, groups: IndexArray
) -> tuple[pd.DataFrame, Accuracy]:
    """Return each sample's prediction beside its label, and the accuracy of those predictions."""
    priors = model.classifier.class_priors
    scores = model.class_scores(X)[None]
    held_out = tabulate_held_out(model, scores, y, groups, priors or np.ones(len(model.classes)))
    held_out["predicted"] = predictions["predicted"].tolist()
    accuracy = compute_accuracy(held_out, model.positive, cross_validated=False)
    if not priors:  # The scores rank the samples, but they are not log odds.
        summary, calibration = accuracy.summary.drop("brier"), accuracy.calibration[:0]
        accuracy = replace(accuracy, summary=summary, calibration=calibration)
        held_out = held_out.drop(columns=[f"{PROBABILITY_PREFIX}{c}" for c in model.classes])
    return held_out, accuracy


def _compare_members(
    model: Model, X: pd.DataFrame, y: pd.Series, match: FeatureMatch
) -> pd.DataFrame:
    """Tabulate each member's log fold change in this cohort and in the training study."""
    members, values = model.members, model.levelled(X)
    table = members[["cluster", "higher_in", "feature"]].assign(
        matched=members["feature"].map(match.pairs),
        matched_by=members["feature"].map(match.rules).map(str),
        change_in_study=np.nan,
        change=np.nan,
    )
    for label in set(members["higher_in"]) & set(y):
        rows = (members["higher_in"] == label).to_numpy()
        table.loc[rows, "change"] = compute_fold_change(values, (y == label).to_numpy())[rows]
        if model.profile:
            means = model.profile.class_means * (members["sign"] * members["scale"]).to_numpy()
            index = model.classes.index(label)
            other_priors = np.delete(model.classifier.class_priors, index)
            other_means = np.average(np.delete(means, index, axis=0), axis=0, weights=other_priors)
            table.loc[rows, "change_in_study"] = (means[index] - other_means)[rows]
    return table


def _describe_copies(
    is_copy: BoolArray, study: Study, held_out: pd.DataFrame, positive: Any
) -> str:
    text = (
        f"{is_copy.sum():,} of the {format_count(len(is_copy), 'sample')} seem to be copies of "
        f"training samples, which inflates every figure: {format_names(study.X.index[is_copy])}."
    )
    if held_out[~is_copy]["label"].nunique() == held_out["label"].nunique():
        auc, low, high = compute_auc(held_out[~is_copy], positive, cross_validated=False)
        text += f" Without them the AUC is {auc:.2f} ({low:.2f} to {high:.2f})."
    return text
