"""Conversion of a fitted method and its classifier into a Model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rhsac.analysis.model.fingerprints import Fingerprints
from rhsac.analysis.model.linear import Cluster, LinearModel, Member, center_on_medians
from rhsac.analysis.model.matching import select_feature_values
from rhsac.analysis.model.predictor import Model
from rhsac.analysis.model.shift import TrainingProfile
from rhsac.arrays import FloatArray, IndexArray
from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.methods.base import Clusterer
from rhsac.model_selection.imputation import compute_medians, impute_medians


def measure_members(values: FloatArray, is_panel: bool = False) -> list[dict[str, Any]]:
    """Return each column's ``median``, ``low`` and ``high``; in a panel, of centred samples."""
    medians = compute_medians(values)
    observed = np.vstack([center_on_medians(values, medians) if is_panel else values, medians])
    limits = {"median": medians, "low": np.nanmin(observed, 0), "high": np.nanmax(observed, 0)}
    return pd.DataFrame(limits).to_dict("records")


def assemble_model(
    study: Study,
    clusters: list[Cluster],
    coefficients: tuple[FloatArray, FloatArray],
    method: str,
    found: bool,
    is_panel: bool = False,
    earlier_fingerprints: Sequence[Fingerprints] = (),
) -> Model:
    """Add to clusters, weights and intercepts what a model records of its training ``study``."""
    classes = sorted(set(study.y.tolist()))
    priors = [float((study.y == label).mean()) for label in classes]
    classifier = LinearModel(classes, study.positive, clusters, *coefficients, priors, is_panel)
    members, preprocessor = classifier.members["feature"], study.preprocessor
    if is_panel:
        preprocessor = preprocessor.restrict_to_panel(
            study.X.rename(columns=str), pd.Index(members)
        )
    values = select_feature_values(study.X, members.tolist())
    profile = TrainingProfile.fit(classifier, values, study)
    fingerprints = [Fingerprints.fit(study.X, members.unique().tolist(), values)]
    fingerprints += earlier_fingerprints
    return Model(method, bool(found), classifier, preprocessor, profile, fingerprints)


def _orient_outputs(effects: FloatArray, study: Study) -> tuple[list[Any], IndexArray]:
    """From (n_outputs, n_classes) effects, return each output's class and its sign in that class.

    The class is the positive one of two; of more, the one with the largest effect.
    """
    classes = sorted(set(study.y.tolist()))
    indices = np.abs(effects).argmax(axis=1)
    if len(classes) == 2:
        indices[:] = classes.index(study.positive)
    signs = np.where(effects[range(len(indices)), indices] < 0, -1, 1)
    return [classes[index] for index in indices], signs


def _compute_moments(outputs: FloatArray) -> tuple[FloatArray, FloatArray]:
    return outputs.mean(axis=0), np.where(np.ptp(outputs, axis=0) > 0, outputs.std(axis=0), 1)


def export_cluster_model(
    method: Any, weights: ArrayLike, intercepts: ArrayLike, study: Study, found: bool
) -> Model:
    """Return the model with class scores ``method.transform(X)[:, :k] @ weights + intercepts``.

    ``method`` was fitted to the imputed columns of ``study.X``, and ``weights`` has shape
    (k, n_classes). InputError is raised if the method's outputs are not signed means of features.
    """
    weights, values = np.asarray(weights, dtype=float), study.X.to_numpy(dtype=float)
    unsupported = InputError(
        f"{type(method).__name__} has a projection of its own, and a saved model holds only "
        "signed means of features, so it would predict otherwise. Choose another method, or keep "
        "the pipeline that rhsac.make_model gives."
    )
    transformer = getattr(method, "transformer_", method)
    if not hasattr(transformer, "features_used"):
        raise unsupported
    # Rows beyond the training range expose a projection that agrees only inside it.
    imputed = impute_medians(values)
    rows = np.vstack([imputed, 3 * imputed[:5] + 1, -2 * imputed[:5] - 1])
    table = pd.DataFrame(rows, columns=study.X.columns)
    outputs = np.asarray(method.transform(table if hasattr(method, "feature_names_in_") else rows))
    outputs = outputs[:, : len(weights)]
    mean, sd = _compute_moments(outputs[: len(values)])
    standardized = (outputs - mean) / sd
    class_means = pd.DataFrame(standardized[: len(values)]).groupby(study.y.to_numpy()).mean()
    labels, signs = _orient_outputs(class_means.to_numpy().T, study)
    ones = np.ones(values.shape[1])
    centers, scales = (
        getattr(transformer, "center_", 0 * ones),
        getattr(transformer, "scale_", ones),
    )
    feature_signs = getattr(transformer, "signs_", ones)
    kind, clusters = "cluster" if isinstance(transformer, Clusterer) else "feature", []
    for i, columns in enumerate(transformer.features_used()[: len(weights)]):
        members = []
        for j, limits in zip(columns, measure_members(values[:, columns]), strict=True):
            name, sign = str(study.X.columns[j]), int(signs[i] * feature_signs[j])
            members.append(Member(name, sign, float(centers[j]), float(scales[j]), **limits))
        moments = float(signs[i] * mean[i]), float(sd[i])
        clusters.append(Cluster(f"{kind} {i + 1}", labels[i], *moments, members))
    coefficients = (signs * sd)[:, None] * weights, mean @ weights + intercepts
    model = assemble_model(
        study, clusters, coefficients, " ".join(repr(transformer).split()), found
    )
    scores = model.scores(table)
    if scores.shape != outputs.shape or not np.allclose(scores, signs * standardized, atol=1e-6):
        raise unsupported
    return model


def export_panel_model(
    selected: ArrayLike, weights: ArrayLike, intercepts: ArrayLike, study: Study, found: bool
) -> Model:
    """Return the model whose class scores are ``X[:, selected] @ weights + intercepts``.

    ``weights`` has shape (n_members, n_classes), and each of its columns sums to zero.
    """
    weights, X = np.asarray(weights, dtype=float), study.X.iloc[:, np.asarray(selected)]
    if np.abs(weights.sum(axis=0)).max() > 1e-6 * np.abs(weights).max():
        raise InputError("A panel's weights must sum to zero in each class.")
    weights, values = weights - weights.mean(axis=0), X.to_numpy(dtype=float)
    medians = compute_medians(values)
    centered = center_on_medians(values, medians)
    mean, sd = _compute_moments(np.where(np.isnan(centered), medians, centered))
    labels, signs = _orient_outputs(weights - weights.mean(axis=1, keepdims=True), study)
    clusters = []
    for i, limits in enumerate(measure_members(values, is_panel=True)):
        member = Member(str(X.columns[i]), int(signs[i]), 0.0, 1.0, **limits)
        moments = float(signs[i] * mean[i]), float(sd[i])
        clusters.append(Cluster(f"feature {i + 1}", labels[i], *moments, [member]))
    coefficients = (signs * sd)[:, None] * weights, mean @ weights + intercepts
    method = f"Panel(n_features={len(clusters)})"
    return assemble_model(study, clusters, coefficients, method, found, is_panel=True)
