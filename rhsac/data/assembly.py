"""The last steps from a labelled RawTable to a Study, which recipes and users' files share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rhsac.data.core.feature_names import infer_species, is_mirna_name
from rhsac.data.core.non_detects import flag_non_detects
from rhsac.data.core.table import RawTable
from rhsac.data.preprocessing.preprocessor import Preprocessor
from rhsac.data.preprocessing.scale import SCALES
from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names


def assemble_study(
    table: RawTable,
    y: pd.Series,
    *,
    scale: str | None,
    reference: Sequence[str] = (),
    as_deposited: bool = False,
    species: str | None = None,
    **attributes: Any,
) -> Study:
    """Preprocess the values, and drop the features that are empty or are controls.

    ``as_deposited`` keeps the controls. ``attributes`` are further attributes of the Study.
    """
    preprocessor = Preprocessor.fit(table, scale, reference)
    if attributes.get("kind", "user") != "user":  # The recipe, not the user, named the scale.
        preprocessor = replace(preprocessor, scale_evidence=None)
    prepared = preprocessor.transform(table)
    X, raw, notes = prepared.X, prepared.raw.to_numpy(), list(prepared.notes)
    if as_deposited:
        inferred = preprocessor.inferred_scale
        suffix = f"; they seem to be {SCALES[inferred]}" if inferred else ""
        notes[-1] = f"The values are used as deposited{suffix}."
    if preprocessor.scale == "log":
        notes.append("A higher value was taken to mean more of the miRNA or gene.")
    is_empty = (flag_non_detects(raw) if preprocessor.scale == "ct" else np.isnan(raw)).all(axis=0)
    if is_empty.any():
        notes.append(f"Left out {format_count(int(is_empty.sum()), 'feature')} without any value.")
    is_control = X.columns.isin(() if as_deposited else preprocessor.controls) & ~is_empty
    if is_control.any():
        notes.append(f"Left out the controls and spike-ins {format_names(X.columns[is_control])}.")
    if (is_dropped := is_empty | is_control).all():
        raise InputError(f"{table.name} has no features left. {' '.join(notes)}")
    X = X.loc[:, ~is_dropped] if is_dropped.any() else X
    features = X.columns.tolist()
    non_mirnas = [name for name in features if not is_mirna_name(name)]
    if 0 < 2 * len(non_mirnas) < len(features):
        notes.append(f"Used as features, though not named like miRNAs: {format_names(non_mirnas)}.")
    if gap_count := int(np.isnan(X.to_numpy()).sum()):
        gaps = format_count(gap_count, "gap")
        notes.append(f"Kept {gaps}, to be filled from each set of training samples.")
    organisms = table.samples.get("organism", pd.Series()).dropna().unique()
    return Study(
        X=X,
        y=y,
        samples=table.samples,
        notes=notes,
        species=species or (organisms[0] if len(organisms) == 1 else infer_species(features)),
        preparation=preprocessor.to_dict(),
        quality=prepared.quality,
        raw=prepared.raw,
        **attributes,
    )
