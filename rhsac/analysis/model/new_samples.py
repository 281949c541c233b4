"""New samples, matched to a model's features and prepared by its Preprocessor."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rhsac.analysis.model.matching import FeatureMatch, compute_feature_means, match_features
from rhsac.data.core.options import ReadOptions, Source
from rhsac.data.core.table import RawTable
from rhsac.data.loading import is_prepared_study, load
from rhsac.data.preprocessing.preprocessor import PreparedValues, Preprocessor
from rhsac.data.preprocessing.scale import SCALES
from rhsac.data.sources import drop_empty_samples, read_table
from rhsac.data.study import Study, get_raw_table
from rhsac.errors import InputError
from rhsac.formatting import format_names

#: A table measures a feature if at least this fraction of its samples have a value of their own.
_MIN_MEASURED_FRACTION = 0.2


def _list_required(preprocessor: Preprocessor, features: Sequence[str]) -> dict[str, float]:
    return dict.fromkeys(features, 0.0) | dict(preprocessor.required_features)


def _rename_features(table: RawTable, match: FeatureMatch, required: Mapping[str, Any]) -> RawTable:
    """Give the matched columns their required names, and free those names elsewhere."""
    names = {name: f"{name} (unmatched)" for name in required}
    names |= {column: name for name, column in match.pairs.items()}
    untested = None if table.untested is None else table.untested.rename(columns=names)
    return replace(table, values=table.values.rename(columns=names), untested=untested)


def load_new(
    source: Source,
    preparation: Mapping[str, Any],
    features: Sequence[str],
    *,
    scale: str | None = None,
    **options: Any,
) -> PreparedValues:
    """Read new, unlabelled samples, and prepare them exactly as a study's were.

    Parameters
    ----------
    source : str, path or DataFrame
        An accession, a file or a table.
    preparation : dict
        The model's ``preparation``, or the study's.
    features : list of str
        The features that are needed. They are matched by name, and then through miRBase;
        missing ones are an error.
    scale : str, optional
        The study's own scale, to confirm it for values that seem to be on another. A panel
        takes any scale.
    **options
        :func:`load`'s ``platform``, ``worksheet``, ``orientation``, ``decimal`` and ``measure``.

    Returns
    -------
    PreparedValues
        With ``X`` (the features in the order given, gaps kept), ``quality`` and ``notes``.
    """
    study_preprocessor, features = Preprocessor.from_dict(preparation), list(features)
    required = _list_required(study_preprocessor, features)
    table = drop_empty_samples(read_table(source, ReadOptions(features=list(required), **options)))
    is_ct = (scale or study_preprocessor.scale).lower().endswith("ct")
    match = match_features(required, compute_feature_means(table.values, is_ct))
    match.require_features(features, table.name)
    table = _rename_features(table, match, required).add_notes(*match.describe_matches(features))
    preprocessor = study_preprocessor.adapt_to_table(table, scale)
    prepared = preprocessor.transform(table)
    if preprocessor.scale != study_preprocessor.scale:
        prepared.notes.append(
            f"The study's values were {SCALES[study_preprocessor.scale]}. On another platform the "
            "scores may rank the samples well, but the cut-off seldom holds."
        )
    return replace(prepared, X=prepared.X[features])


def prepare_cohort(
    study: Study, preprocessor: Preprocessor, features: list[str]
) -> tuple[pd.DataFrame, FeatureMatch, list[str]]:
    """Return a loaded study's ``features`` as :func:`load_new` would, with the match and notes.

    If ``preprocessor`` does not apply to the study's raw values, its own preparation stands.
    """
    required, scale = _list_required(preprocessor, features), study.preprocessor.scale
    abundances = compute_feature_means(study.X)
    table = get_raw_table(study) if scale == preprocessor.scale != "log" else None
    raw_names = () if table is None else table.values.columns
    # The normalizer may need controls, which are only in the raw values. A member must be in X.
    available = {name: -np.inf for name in raw_names if name not in features} | abundances
    match = match_features(required, available, study.species)
    for name in features:
        if name in match.pairs and match.pairs[name] not in abundances:
            del match.pairs[name]
    match.require_features(features, study.title)
    notes = match.describe_matches(features)
    if scale != preprocessor.scale:
        notes.append(
            f"The model was fitted to {SCALES[preprocessor.scale]}, and these are "
            f"{SCALES[scale]}. They keep their own preparation."
        )
    elif table is not None:
        try:
            X = preprocessor.transform(_rename_features(table, match, required)).X
            return X[features].set_axis(study.X.index), match, notes
        except InputError as error:
            notes.append(f"The values keep their own normalisation, since: {error}")
    elif scale in ("counts", "ct"):
        notes.append("The values keep their own normalisation, since the raw ones are not at hand.")
    X = study.X.rename(columns=str)[[match.pairs[name] for name in features]]
    return X.set_axis(features, axis=1), match, notes


def find_shared_features(study: Study, other: Study | Source) -> list[Any]:
    """List the columns of ``study.X`` that ``other`` measures too. None of its labels is read.

    A feature counts if :func:`load_new` would find it there, and if it is not a gap, or one and the
    same value, in over 80% of the samples there.
    """
    required = compute_feature_means(study.X)
    if is_prepared_study(other):
        other = load(other)  # type: ignore[arg-type]
    if isinstance(other, Study):
        name, X, is_ct = other.title, other.X, False
    else:
        table = drop_empty_samples(read_table(other, ReadOptions(features=list(required))))
        name, X, is_ct = table.name, table.values, table.layout.scale == "ct"
    match = match_features(required, compute_feature_means(X, is_ct), study.species)
    tied_counts = np.maximum((X.min() == X).sum(), (X.max() == X).sum())
    measured_counts = X.count() - tied_counts.where(tied_counts > 2, 0)
    measured = set(X.columns[measured_counts >= _MIN_MEASURED_FRACTION * len(X)].map(str))
    shared = [column for column in study.X if match.pairs.get(str(column)) in measured]
    if len(shared) < 2:
        raise InputError(
            f"{name} measures {len(shared)} of the study's features. The study has names such as "
            f"{format_names(study.X.columns, 3)}, and it has {format_names(X.columns, 3)}. "
            f"{match.lookup_error}"
        )
    return shared
