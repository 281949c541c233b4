"""Compare the saved model, on its own folds, with panels, other methods and clinical fields."""

from typing import Any

import pandas as pd

from rhsac.analysis.fitting.classifiers import PanelGrid
from rhsac.analysis.fitting.clinical import score_clinical_models
from rhsac.analysis.fitting.evaluator import ModelEvaluator
from rhsac.analysis.fitting.final_model import fit_cluster_model
from rhsac.analysis.fitting.tuning import HeldOutScores
from rhsac.arrays import FloatArray
from rhsac.evaluation.metrics.accuracy import compute_accuracy, compute_auc, compute_auc_difference
from rhsac.methods.registry import get_entry, names

PANEL_SIZES = (3, 5, 10, 20)
#: The most repeats for a compared model. Few suffice, since shared folds cancel most of the noise.
SIZE_REPEAT_COUNT, METHOD_REPEAT_COUNT = 5, 2
DIFFERENCE_COLUMNS = ["difference", "difference_low", "difference_high"]


def _summarize_scores(
    evaluator: ModelEvaluator, scores: FloatArray, baseline_scores: FloatArray
) -> dict[str, Any]:
    """Return the accuracy of ``scores``, and their AUC minus that of ``baseline_scores``."""
    predictions, positive = evaluator.tabulate_predictions(scores), evaluator.study.positive
    baseline = evaluator.tabulate_predictions(baseline_scores[: len(scores)])
    difference = compute_auc_difference(predictions, baseline, positive)
    summary = compute_accuracy(predictions, positive).summary
    return {**summary, **dict(zip(DIFFERENCE_COLUMNS, difference, strict=True))}


def compare_sizes(evaluator: ModelEvaluator, saved_feature_count: int) -> pd.DataFrame:
    """Return the held-out AUC of each size of panel, of the method, and of Ridge."""
    panel_size, method_name = evaluator.choices.panel, get_entry(evaluator.choices.method).name
    eligible_count, panel_scores = evaluator.full_training_set.eligible.sum(), {}
    if sizes := tuple(size for size in PANEL_SIZES if size <= eligible_count):
        scores = evaluator.evaluate_untuned(PanelGrid(sizes), "Panels", SIZE_REPEAT_COUNT)
        panel_scores = dict(zip(sizes, scores, strict=True))
    held_out = evaluator.evaluate_tuned(method_name, SIZE_REPEAT_COUNT)
    method_size, saved_key = saved_feature_count, (method_name, saved_feature_count)
    if panel_size is not None:
        panel_scores[panel_size] = evaluator.evaluate_tuned("Panel").scores
        method_size = len(fit_cluster_model(evaluator, held_out, found=True).members)
        saved_key = ("Panel", panel_size)
    ridge = evaluator.make_grid("Ridge")
    [ridge_scores] = evaluator.evaluate_untuned(ridge, "Ridge on all", SIZE_REPEAT_COUNT)
    models = {("Panel", size): panel_scores[size] for size in sorted(panel_scores)}
    models[method_name, method_size] = held_out.scores
    models["Ridge", evaluator.samples.X.shape[1]] = ridge_scores
    rows = []
    for key, scores in models.items():
        auc = compute_auc(evaluator.tabulate_predictions(scores), evaluator.study.positive)
        rows.append((*key, *auc, key == saved_key))
    columns = ["model", "n_features", "auc", "auc_low", "auc_high", "saved"]
    return pd.DataFrame(rows, columns=columns)


def compare_methods(evaluator: ModelEvaluator, saved: HeldOutScores) -> pd.DataFrame:
    """Evaluate every method in the registry against the ``saved`` model."""
    rows = []
    for name in names():
        scores = evaluator.evaluate_tuned(name, METHOD_REPEAT_COUNT).scores
        rows.append({"method": name, **_summarize_scores(evaluator, scores, saved.scores)})
    return pd.DataFrame(rows)


def compare_clinical_models(
    evaluator: ModelEvaluator, terms: FloatArray, held_out: HeldOutScores
) -> pd.DataFrame:
    """Evaluate the miRNAs, alone and with the clinical ``terms``, against those terms alone."""
    codes = evaluator.samples.codes
    baseline = score_clinical_models(terms, codes, held_out, with_mirnas=False)
    models = {
        "Fields alone": baseline,
        "miRNAs alone": held_out.scores,
        "Fields and miRNAs": score_clinical_models(terms, codes, held_out, with_mirnas=True),
    }
    table = pd.DataFrame(
        {"model": name, **_summarize_scores(evaluator, scores, baseline)}
        for name, scores in models.items()
    )
    table.loc[0, DIFFERENCE_COLUMNS] = float("nan")
    return table
