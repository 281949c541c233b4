"""The one transformation from raw values to log values, for a study and for new samples alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rhsac.data.core.feature_names import find_control_features
from rhsac.data.core.non_detects import flag_non_detects
from rhsac.data.core.strings import find_name
from rhsac.data.core.table import DuplicateRule, RawTable
from rhsac.data.preprocessing.ct import CtNormalizer, DetectionLimitNormalizer
from rhsac.data.preprocessing.duplicates import choose_duplicate_rule, merge_duplicate_features
from rhsac.data.preprocessing.normalizers import (
    CountsNormalizer,
    DeltaCtNormalizer,
    IntensityNormalizer,
    LogNormalizer,
)
from rhsac.data.preprocessing.panel import PanelNormalizer
from rhsac.data.preprocessing.quality import measure_haemolysis
from rhsac.data.preprocessing.scale import (
    MAX_CT,
    SCALES,
    detect_inverted_scale,
    infer_scale,
    parse_scale,
)
from rhsac.errors import InputError

#: Values are rounded: the last bit of a logarithm differs between computers, and can change a
#: cluster.
DECIMALS = 6
_NORMALIZER_TYPES: Mapping[str, Any] = {
    "counts": CountsNormalizer,
    "intensity": IntensityNormalizer,
    "log": LogNormalizer,
    "ct": CtNormalizer,
    "delta-ct": DeltaCtNormalizer,
}

type Normalizer = (
    CountsNormalizer
    | IntensityNormalizer
    | LogNormalizer
    | DeltaCtNormalizer
    | CtNormalizer
    | DetectionLimitNormalizer
    | PanelNormalizer
)


@dataclass(frozen=True, eq=False)
class PreparedValues:
    """Log values, each sample's quality metrics, what was done, and the raw values behind them."""

    X: pd.DataFrame
    quality: pd.DataFrame
    notes: list[str]
    raw: pd.DataFrame


@dataclass(frozen=True)
class Preprocessor:
    """Merges duplicate features and normalizes each sample by itself. It never sees a label."""

    scale: str = "log"
    normalizer: Normalizer = LogNormalizer()
    #: What the study's values appeared to be, or None if they were ambiguous.
    inferred_scale: str | None = "log"
    #: Why ``scale`` was chosen, for the note.
    scale_evidence: str | None = None
    controls: tuple[str, ...] = ()
    duplicate_rule: DuplicateRule | None = "mean"
    #: The base of the prepared logarithms, if it is known.
    log_base: int | None = None

    @classmethod
    def fit(cls, table: RawTable, scale: str | None, reference: Sequence[str] = ()) -> Self:
        """Fit to a table. ``scale`` and ``reference`` are the options of :func:`rhsac.load`."""
        inferred_scale, evidence = infer_scale(table)
        log_base = 2 if scale and scale.lower() == "log2" else table.layout.log_base
        if scale:
            scale, evidence = parse_scale(scale), "you said so"
        elif inferred_scale:
            scale = inferred_scale
        elif reference:
            scale, evidence = "ct", "reference assays were named"
        else:
            raise InputError(
                f"The scale of the values in {table.name} cannot be told: {evidence}. "
                f"Name it with --scale: {', '.join(SCALES)}."
            )
        if reference and scale != "ct":
            raise InputError(f"--reference is for Ct values, and these are {SCALES[scale]}.")
        duplicate_rule = choose_duplicate_rule(table, scale)
        table = merge_duplicate_features(table, scale, duplicate_rule)
        names = table.values.columns
        is_control = names.isin([*table.layout.controls, *find_control_features(names.tolist())])
        normalizer: Normalizer
        match scale:
            case "counts":
                normalizer = CountsNormalizer.fit(table, is_control)
            case "intensity":
                normalizer = IntensityNormalizer.fit(table)
            case "ct":
                normalizer = CtNormalizer.fit(table, is_control, reference)
            case "delta-ct":
                normalizer = DeltaCtNormalizer()
            case _:
                normalizer = LogNormalizer(log_base)
        controls, log_base = tuple(names[is_control]), log_base if scale == "log" else 2
        return cls(scale, normalizer, inferred_scale, evidence, controls, duplicate_rule, log_base)

    def suggest_options(
        self, table: RawTable, scale: str | None, reference: Sequence[str]
    ) -> tuple[str | None, Sequence[str]]:
        """Return another cohort's ``scale`` and ``reference``, with this study's for those unset.

        The scale is taken over if the values of both are ambiguous, and the reference assays if
        every sample of the cohort detects them.
        """
        cohort_scale = parse_scale(scale) if scale else infer_scale(table).scale
        if not reference and cohort_scale in ("ct", None):
            assays = [find_name(name, table.values.columns) for name in self.named_reference]
            is_absent = flag_non_detects(table.values.to_numpy())
            if all(assays) and not is_absent[:, table.values.columns.isin(assays)].any():
                reference = self.named_reference
        if cohort_scale is None and self.inferred_scale is None:
            scale = self.scale
        return scale, reference

    def transform(self, table: RawTable) -> PreparedValues:
        """Prepare every column of a table. The notes follow the table's own."""
        table = merge_duplicate_features(table, self.scale, self.duplicate_rule)
        values, quality, note = self.normalizer.transform(table)
        quality |= measure_haemolysis(table, values, is_ct=self.scale == "ct")
        raw = table.values
        if self.scale == "log":
            X = raw.copy(deep=False)
        else:
            X = pd.DataFrame(values.round(DECIMALS, out=values), raw.index, raw.columns, copy=False)
        reason = f", because {self.scale_evidence}" if self.scale_evidence else ""
        return PreparedValues(
            X,
            pd.DataFrame(quality, index=raw.index, dtype=float).round(DECIMALS),
            [*table.notes, f"The values were taken to be {SCALES[self.scale]}{reason}. {note}"],
            raw,
        )

    @property
    def required_features(self) -> Mapping[str, float]:
        """The features that normalization reads, each with its abundance (0 if unknown)."""
        match self.normalizer:
            case CountsNormalizer(library):
                return library
            case CtNormalizer(reference) | DetectionLimitNormalizer(reference):
                return dict.fromkeys(reference, 0.0)
            case PanelNormalizer(anchors=anchors):
                return anchors
        return {}

    @property
    def named_reference(self) -> Sequence[str]:
        """The reference assays, if every sample is normalized to the same ones."""
        match self.normalizer:
            case CtNormalizer(reference, n_reference=None) | DetectionLimitNormalizer(reference):
                return reference
        return ()

    def restrict_to_panel(self, X: pd.DataFrame, members: pd.Index) -> Self:
        """Return the preprocessor that needs only ``members``, given the study's prepared ``X``."""
        if isinstance(self.normalizer, CtNormalizer):
            floor = self.normalizer.floor
        else:
            floor = 0.0 if self.scale == "counts" else float(X.min(axis=None))
        anchors = X[members].where(X[members] > floor).median().fillna(floor + 1).rename(str)
        offset = getattr(self.normalizer, "offset", 1.0)
        normalizer = PanelNormalizer(self.scale, anchors.to_dict(), floor, offset, self.log_base)
        return replace(self, normalizer=normalizer, controls=())

    def adapt_to_table(self, table: RawTable, scale: str | None) -> Self:
        """Return the preprocessor for new samples, or raise InputError if their scale differs.

        ``scale`` confirms the study's scale. For a panel it may name any scale.
        """
        normalizer, named_scale = self.normalizer, scale and parse_scale(scale)
        if not named_scale:
            self._check_inferred_scale(table)
        elif named_scale != self.scale:
            if not isinstance(normalizer, PanelNormalizer):
                raise InputError(
                    f"The study's values were {SCALES[self.scale]}; new ones must be the same."
                )
            normalizer = replace(normalizer, scale=named_scale)
            return replace(
                self, scale=named_scale, normalizer=normalizer, scale_evidence="you said so"
            )
        return replace(self, scale_evidence="the study's were")

    def _check_inferred_scale(self, table: RawTable) -> None:
        (scale, evidence), study_scale = infer_scale(table), self.inferred_scale
        if scale is not None:
            is_different = scale not in (self.scale, study_scale)
        else:  # Even ambiguous values are plainly large or small.
            values = table.values.to_numpy()
            are_large = ((values > MAX_CT) & (values != 999)).any()
            were_large = study_scale in ("counts", "intensity")
            is_different = (study_scale is not None and are_large != were_large) or (
                study_scale == self.scale == "log" and bool(detect_inverted_scale(table))
            )
        panel = self.normalizer if isinstance(self.normalizer, PanelNormalizer) else None
        if is_different:
            raise InputError(
                f"The study's values were {SCALES[self.scale]}, but those in {table.name} seem to "
                f"be {SCALES[scale] if scale else 'on another scale'}: {evidence}. If they are "
                f"{SCALES[self.scale]}, use --scale {self.scale}."
                + (" A panel takes another scale too, if --scale names it." if panel else "")
            )
        if panel and self.scale == "log" and scale is None:
            # Ct values can resemble logarithms, but they fall as abundance rises.
            anchors = pd.Series(panel.anchors)
            means = table.values.mean().groupby(level=0).last()[anchors.index].fillna(0)
            if np.cov(anchors, means.clip(lower=0))[0, 1] < 0:
                raise InputError(
                    f"The study's values were logarithms, but those in {table.name} may be Ct "
                    "values. Say which with --scale ct or --scale log."
                )

    def to_dict(self) -> dict[str, Any]:
        """Return the plain JSON form, which is a study's or a model's ``preparation``."""
        record = {
            "scale": self.scale,
            "apparent": self.inferred_scale,
            "controls": list(self.controls),
            "repeats": self.duplicate_rule,
        }
        optional = {"reason": self.scale_evidence, "base": self.log_base} | vars(self.normalizer)
        return record | {key: value for key, value in optional.items() if value is not None}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Self:
        """Read what :meth:`to_dict` returns. An empty record means logarithms, used as given."""
        scale = parse_scale(record.get("scale", "log"))
        normalizer_type = _NORMALIZER_TYPES[scale]
        if "anchors" in record:
            normalizer_type = PanelNormalizer
        elif "detection_limit" in record:
            normalizer_type = DetectionLimitNormalizer
        keys = [field.name for field in fields(normalizer_type) if field.name in record]
        return cls(
            scale,
            normalizer_type(**{key: record[key] for key in keys}),
            inferred_scale=record.get("apparent", scale),
            scale_evidence=record.get("reason"),
            controls=tuple(record.get("controls", ())),
            duplicate_rule=record.get("repeats", "mean"),
            log_base=record.get("base"),
        )
