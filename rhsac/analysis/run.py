"""Run every step of an analysis, and assemble its result."""

import hashlib
import json
from contextlib import nullcontext
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from rhsac.analysis.choices import Choices
from rhsac.analysis.confounding.design import StudyDesign
from rhsac.analysis.confounding.verdict import Verdict, VerdictResult, determine_verdict
from rhsac.analysis.fitting import comparison
from rhsac.analysis.fitting.clinical import encode_clinical_fields
from rhsac.analysis.fitting.evaluator import ModelEvaluator
from rhsac.analysis.fitting.executor import CheckpointedExecutor
from rhsac.analysis.fitting.final_model import describe_model, fit_final_model
from rhsac.analysis.fitting.held_out_tables import summarize_by_batch, summarize_by_sample
from rhsac.analysis.fitting.tuning import HeldOutScores
from rhsac.analysis.model.new_samples import find_shared_features
from rhsac.analysis.quality import quality_check
from rhsac.analysis.result import Analysis, lock_analysis_directory
from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.evaluation.candidates import EncodedSamples
from rhsac.evaluation.metrics.accuracy import compute_accuracy
from rhsac.methods.registry import get_entry
from rhsac.output.atomic import PathLike
from rhsac.versions import get_versions


def analyze(
    study: Study,
    out: PathLike | None = None,
    choices: Choices | None = None,
    *,
    for_study: Study | PathLike | None = None,
    force: bool = False,
    n_jobs: int | None = -1,
    command: str = "",
    **options: Any,
) -> Analysis:
    """Test whether a study's classes can be told apart, how accurately, and by which features.

    Parameters
    ----------
    study : Study
        From :func:`load`.
    out : path, optional
        A new or empty directory for the report. An interrupted run resumes from its last fit.
    choices : Choices, optional
        The options from ``method`` to ``seed``, as one object.
    method : str, default "CompactRHSAC"
        The method that clusters or selects the features.
    max_k : int, default 10
        The most clusters, or selected features, that the classifier may use.
    panel : int, optional
        Make the model a :class:`Panel` of at most this many features.
    batch : str or list of str, optional
        Technical fields to adjust for, besides those that are recognised by their headings.
    adjust : str or list of str, optional
        Clinical fields, to see what the features add to them.
    compare : bool, default False
        Test every other method too.
    permutations : int, default 999
        How many times the labels are permuted.
    repeats : int, optional
        Of the cross-validation. By default 20 for up to 100 samples, falling to 2 for 1,000.
    seed : int, default 0
    for_study : Study or path, optional
        Choose only among the features that this other table measures too. Its labels are not read.
    force : bool, default False
        Write into a directory that is not empty. Only an earlier run's files are replaced.
    n_jobs : int, default -1
        The number of cores, or -1 for all. It never changes the result.
    command : str, optional
        A command line for the report to quote.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> import rhsac
    >>> analysis = rhsac.analyze(rhsac.load("simulated"), repeats=2)
    >>> analysis.found, len(analysis.held_out)
    (True, 60)
    """
    if not isinstance(study, Study):
        raise InputError(f"Expected a Study, as rhsac.load returns; got {type(study).__name__}.")
    if unknown := sorted(set(options) - set(Choices.__dataclass_fields__)):
        known = ", ".join(Choices.__dataclass_fields__)
        raise InputError(f"analyze has no option {unknown[0]!r}. Its options are {known}.")
    choices = replace(choices or Choices(), **options)
    with nullcontext() if out is None else lock_analysis_directory(out, force) as directory:
        study = replace(study, X=study.X.rename(columns=str))
        if for_study is not None:
            study = _restrict_to_shared_features(study, for_study)
        checkpoints = directory.work_directory / _hash_inputs(study, choices) if directory else None
        # The fits run in parallel, so BLAS threads within each would only contend.
        with threadpool_limits(1, "blas"):
            analysis = _run_steps(
                study, choices, CheckpointedExecutor(n_jobs, checkpoints), command
            )
        if directory:
            analysis._write_report(directory)
    return analysis


def _restrict_to_shared_features(study: Study, target: Study | PathLike) -> Study:
    shared = find_shared_features(study, target)
    note = (
        f"Only the {len(shared):,} of {study.X.shape[1]:,} features that another table also "
        "measures were used. None of its labels was read."
    )
    return replace(study, X=study.X[shared], notes=[*study.notes, note])


def _hash_inputs(study: Study, choices: Choices) -> str:
    """Hash everything that a fit depends on, so that no other run's checkpoints are reused."""
    inputs = json.dumps([study.checksum(), asdict(choices), get_versions()])
    return hashlib.sha256(inputs.encode()).hexdigest()[:16]


def evaluate_study(
    study: Study, design: StudyDesign, choices: Choices, executor: CheckpointedExecutor
) -> tuple[ModelEvaluator, HeldOutScores, VerdictResult]:
    """Cross-validate the requested model, and determine the verdict."""
    samples = EncodedSamples.from_arrays(study.X, study.y, design.groups)
    evaluator = ModelEvaluator(study, samples, design.confounders, choices, executor)
    held_out = evaluator.evaluate_tuned(
        "Panel" if choices.panel else get_entry(choices.method).name
    )
    mean_scores = held_out.scores.mean(axis=0)
    verdict_result = determine_verdict(design, mean_scores, choices.permutations, choices.seed)
    return evaluator, held_out, verdict_result


def _run_steps(
    study: Study, choices: Choices, executor: CheckpointedExecutor, command: str
) -> Analysis:
    design = StudyDesign.from_study(study, choices.batch)
    # Before any fit, so that an invalid field is refused at once.
    clinical_terms = encode_clinical_fields(study, choices.adjust) if choices.adjust else None
    evaluator, held_out, verdict_result = evaluate_study(study, design, choices, executor)
    found = verdict_result.verdict is Verdict.FOUND
    predictions = evaluator.tabulate_predictions(held_out.scores)
    accuracy = compute_accuracy(predictions, study.positive)
    model = fit_final_model(evaluator, held_out, found)
    errors = held_out.compute_grid_errors(design.codes)
    by_sample = summarize_by_sample(predictions, study)
    by_batch, within_batch_error = summarize_by_batch(by_sample["wrong_share"], study, design)
    summary = {
        **verdict_result.to_summary_columns(),
        **accuracy.summary,
        "within_batch_error": within_batch_error,
        **held_out.hyperparameters.to_dict("records")[held_out.final_index],
        "n_features": len(model.members),
        "selected_minimum": errors["balanced_error"].min(),
        "groups": len(np.unique(design.groups)),
        "repeats": len(evaluator.fold_indices),
    }
    scores = verdict_result.adjusted.scores
    tables = {
        "summary": pd.DataFrame([summary]),
        "held_out": by_sample,
        **accuracy.tables,
        "shuffles": pd.DataFrame({"shuffle": np.arange(len(scores)), "score": scores}),
        "quality": quality_check(study, choices.seed, design),
    }
    optional_tables = {
        "reruns": design.reruns,
        "batches": by_batch,
        "sample_quality": design.quality_metrics.rename_axis("sample"),
    }
    tables |= {name: table for name, table in optional_tables.items() if not table.empty}
    if clinical_terms is not None:
        tables["adjusted"] = comparison.compare_clinical_models(evaluator, clinical_terms, held_out)
    if found:
        tables |= describe_model(evaluator, held_out, model, errors)
        tables["sizes"] = comparison.compare_sizes(evaluator, len(model.members))
    if choices.compare:
        tables["comparison_nested"] = comparison.compare_methods(evaluator, held_out)
    return Analysis(study, choices, design, verdict_result, accuracy, model, tables, command)
