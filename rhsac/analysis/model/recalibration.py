"""A new cut-off and probabilities for a model in another cohort, and their held-out accuracy."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rhsac.analysis.model.export import assemble_model, measure_members
from rhsac.analysis.model.linear import build_prediction_table
from rhsac.analysis.model.predictor import Model
from rhsac.arrays import FloatArray, IndexArray
from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.evaluation.metrics.accuracy import Accuracy, compute_accuracy
from rhsac.evaluation.resampling import folds
from rhsac.model_selection.calibration import calibrate_scores
from rhsac.model_selection.cross_validation import Split, cross_validate, make_fold_splits

FOLD_COUNT, REPEAT_COUNT = 10, 10
#: The independent samples that each class needs for a new cut-off.
MIN_CLASS_SIZE = 3


def tabulate_held_out(
    model: Model, scores: FloatArray, y: pd.Series, groups: IndexArray, priors: ArrayLike
) -> pd.DataFrame:
    """Return the table for compute_accuracy, from (n_repeats, n_samples, n_classes) scores."""
    samples = pd.DataFrame({"sample": range(len(y)), "group": groups, "label": y.to_numpy()})
    predictions = [build_prediction_table(s, model.classes, model.positive, priors) for s in scores]
    return pd.concat(samples.join(table).assign(repeat=i) for i, table in enumerate(predictions))


def recalibrate_model(
    model: Model, study: Study, groups: IndexArray, names: Mapping[str, str], found: bool
) -> tuple[Model, Accuracy]:
    """Return the model with the study's names, preparation, ranges, priors and cut-off.

    The members and their relative weights stay. ``study.y`` holds the model's classes, and
    ``names`` maps each member to its column there. The accuracy is cross-validated.
    """
    classifier, study = model.classifier, replace(study, positive=model.positive)
    columns = [names[name] for name in classifier.members["feature"]]
    values = study.X.rename(columns=str)[columns].to_numpy(dtype=float)
    codes = pd.Index(model.classes).get_indexer(study.y)
    held_out = _cross_validate_cutoff(model, classifier.compute_class_scores(values), codes, groups)
    table = tabulate_held_out(model, held_out, study.y, groups, np.bincount(codes))
    limits, clusters = iter(measure_members(values, model.panel)), []
    for cluster in classifier.clusters:
        members = [replace(m, feature=names[m.feature], **next(limits)) for m in cluster.members]
        clusters.append(replace(cluster, members=members))
    scores = replace(classifier, clusters=clusters).compute_class_scores(values)
    slope, offsets = calibrate_scores(scores, codes)
    coefficients = slope * classifier.weights, slope * classifier.intercepts + offsets
    recalibrated = assemble_model(
        study, clusters, coefficients, model.method, found, model.panel, model.fingerprints
    )
    return recalibrated, compute_accuracy(table, model.positive)


def _cross_validate_cutoff(
    model: Model, scores: FloatArray, codes: IndexArray, groups: IndexArray
) -> FloatArray:
    """Return each sample's scores as calibrated without it, in each repeat."""
    for code, label in enumerate(model.classes):
        if (group_count := len(set(groups[codes == code]))) < MIN_CLASS_SIZE:
            raise InputError(
                f"--recalibrate needs at least {MIN_CLASS_SIZE} independent samples of each of the "
                f"model's classes, and {label!r} has {group_count}."
            )

    def calibrate_split(split: Split) -> FloatArray:
        slope, offsets = calibrate_scores(scores[split.train], codes[split.train])
        return slope * scores[split.test] + offsets

    fold_indices = np.array(
        [folds(codes, groups, FOLD_COUNT, seed) for seed in range(REPEAT_COUNT)]
    )
    return cross_validate(calibrate_split, make_fold_splits(fold_indices)).assemble_held_out()
