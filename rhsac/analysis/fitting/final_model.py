"""Fit the saved model to all samples, and tabulate its members."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from rhsac.analysis.fitting import classifiers
from rhsac.analysis.fitting.evaluator import ModelEvaluator
from rhsac.analysis.fitting.tuning import HeldOutScores
from rhsac.analysis.model.export import export_cluster_model, export_panel_model
from rhsac.analysis.model.predictor import Model
from rhsac.arrays import IndexArray
from rhsac.evaluation.metrics.fold_change import compute_fold_change
from rhsac.evaluation.resampling import draw_bootstrap_rows
from rhsac.evaluation.stability import stability
from rhsac.methods.base import Method
from rhsac.methods.panel.estimator import find_substitutes
from rhsac.methods.registry import get_entry
from rhsac.model_selection.cross_validation import Split, cross_validate
from rhsac.pathways.findings import pathway_findings

BOOTSTRAP_COUNT = 50
MEMBER_COLUMNS = ["cluster", "higher_in", "feature", "sign"]
#: The report's name for each table of the pathway analysis that it includes.
_PATHWAY_TABLE_NAMES = {
    "pathways": "pathways",
    "names": "unmatched_names",
    "heat_map": "heat_map",
    "shuffled_sets": "shuffled_sets",
}
type Tables = dict[str, pd.DataFrame]


def _make_final_method(evaluator: ModelEvaluator, held_out: HeldOutScores) -> Method:
    k, parameter = held_out.hyperparameters.iloc[held_out.final_index]
    return get_entry(evaluator.choices.method).make(
        int(k), None if np.isnan(parameter) else parameter
    )


def fit_cluster_model(evaluator: ModelEvaluator, held_out: HeldOutScores, found: bool) -> Model:
    """Fit the method to all samples, with the size and cut-off that ``held_out`` selected."""
    samples = evaluator.full_training_set.samples
    method = _make_final_method(evaluator, held_out).fit(samples.X, samples.codes)
    outputs = method.transform(samples.X)
    ks = np.array([outputs.shape[1]])
    [weights], [intercepts] = classifiers.fit_discriminants(outputs, samples.codes, ks)
    weights, intercepts = held_out.calibrate_weights(weights, intercepts, samples.codes)
    return export_cluster_model(method, weights, intercepts, evaluator.study, found)


def fit_final_model(evaluator: ModelEvaluator, held_out: HeldOutScores, found: bool) -> Model:
    """Fit the requested model: the method's, or a panel."""
    if evaluator.choices.panel is None:
        return fit_cluster_model(evaluator, held_out, found)
    [panel] = classifiers.PanelGrid((evaluator.choices.panel,)).fit(evaluator.full_training_set)
    weights, intercepts = map(classifiers.expand_binary_columns, (panel.coef_.T, panel.intercept_))
    weights, intercepts = held_out.calibrate_weights(weights, intercepts, evaluator.samples.codes)
    return export_panel_model(panel.selected_, weights, intercepts, evaluator.study, found)


def describe_model(
    evaluator: ModelEvaluator, held_out: HeldOutScores, model: Model, errors: pd.DataFrame
) -> Tables:
    """Tabulate the members' fold changes and stability, and their substitutes or pathways."""
    study, members = evaluator.study, model.members[MEMBER_COLUMNS]
    adjusted_values = study.X.where(study.X.isna(), evaluator.full_training_set.samples.X)
    column = "log2_fold_change" if study.preprocessor.log_base == 2 else "log_fold_change"
    members[column] = [
        compute_fold_change(adjusted_values[[feature]], study.y == label)[0]
        for label, feature in zip(members["higher_in"], members["feature"], strict=True)
    ]
    if model.panel:
        tables = _describe_panel(evaluator, members["feature"])
    else:
        method = _make_final_method(evaluator, held_out)
        tables = _describe_method(evaluator, method, adjusted_values)
        scores = pd.concat([study.y.rename("label"), model.scores(study.X)], axis=1)
        tables["scores"] = scores.rename_axis("sample")
        final_parameter = errors.loc[[held_out.final_index], "parameter"]
        tables["errors"] = errors[errors["parameter"].isin(final_parameter)]
    shares = tables["stability"].set_index("feature").filter(["member_share", "seed_share"])
    return {
        "members": members.join(shares, on="feature").fillna(dict.fromkeys(shares, 0)),
        **tables,
    }


def _describe_method(evaluator: ModelEvaluator, method: Method, values: pd.DataFrame) -> Tables:
    study = replace(evaluator.study, groups=evaluator.samples.groups)
    seed, n_jobs = evaluator.choices.seed, evaluator.executor.n_jobs
    result = stability(
        method,
        values,
        study.y,
        positive=study.positive,
        n_bootstraps=BOOTSTRAP_COUNT,
        groups=evaluator.samples.groups,
        random_state=seed,
        n_jobs=n_jobs,
    )
    features, (rule, selected) = result.numbered(), result.chosen()
    pathways = pathway_findings(study, selected, method=method, random_state=seed, n_jobs=n_jobs)
    index = result.indices()["index_members"].iloc[-1]
    summary = {"index_members": index, "set_used": rule, "set_size": len(selected)}
    tables = {
        "stability": features.assign(chosen=features["feature"].isin(selected)),
        "pathway_summary": pd.DataFrame([{**summary, **pathways.summary}]),
    }
    for name in sorted(_PATHWAY_TABLE_NAMES.keys() & pathways.tables):
        tables[_PATHWAY_TABLE_NAMES[name]] = pathways.tables[name]
    return tables


def _select_panel_members(evaluator: ModelEvaluator, size: int, split: Split) -> IndexArray:
    training, _ = classifiers.prepare_split(evaluator.samples, evaluator.confounders, split)
    return classifiers.PanelGrid((size,)).fit(training)[0].selected_


def _describe_panel(evaluator: ModelEvaluator, members: pd.Series) -> Tables:
    training, features = evaluator.full_training_set, evaluator.study.X.columns
    samples, seed = training.samples, evaluator.choices.seed
    resamples = draw_bootstrap_rows(samples.codes, samples.groups, BOOTSTRAP_COUNT, seed)
    selections = cross_validate(
        partial(_select_panel_members, evaluator, len(members)),
        [Split(train=rows, test=rows[:0]) for rows in resamples],
        partial(evaluator.executor.map_tasks, "Stability"),
    ).predictions
    shares = features[np.concatenate(selections)].value_counts() / BOOTSTRAP_COUNT
    member_indices = features.get_indexer(members)
    substitutes = find_substitutes(samples.X, samples.codes, member_indices, training.eligible)
    for column in ("member", "stand_in"):
        substitutes[column] = features[substitutes[column].to_numpy(dtype=int)]
    stability_table = shares.rename_axis("feature").reset_index(name="member_share")
    return {"stability": stability_table, "stand_ins": substitutes}
