"""The result of :func:`rhsac.validate`."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from rhsac.analysis import result
from rhsac.analysis.model.predictor import Model
from rhsac.analysis.model.serialization import MODEL_FILE_NAME
from rhsac.analysis.report.base import NamedPlots, Report
from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.evaluation.metrics.accuracy import Accuracy
from rhsac.output.atomic import PathLike
from rhsac.output.directory import OutputDirectory, lock_output_directory
from rhsac.plots.accuracy import ACCURACY_PLOTS, plot_scores

FORMAT_VERSION = 1
MANIFEST_NAME = "validation.json"
#: The summary's columns that are repeated for a new cut-off.
RECALIBRATED_COLUMNS = ["error", "low", "high", "balanced_error", "balanced_low", "balanced_high"]


def lock_validation_directory(
    out: PathLike, force: bool
) -> AbstractContextManager[OutputDirectory]:
    """Lock ``out`` for a validation report. An analysis report is never replaced."""
    if Path(out, result.MANIFEST_NAME).exists():
        raise InputError(f"{out} holds the report of an analysis. Name another --out.")
    return lock_output_directory(out, MANIFEST_NAME, if_used="share" if force else "refuse")


@dataclass(frozen=True, repr=False, eq=False)
class Validation(Report):
    """A model's test in another cohort. In Jupyter it displays as its report.

    Attributes
    ----------
    model : Model
    study : Study
    accuracy : Accuracy
        Of the model as it was saved.
    tables : dict of DataFrame
        Those of the report's ``tables/`` directory, by name.
    cautions : list of str
        Reasons to doubt the results, such as copies of training samples or a shifted cohort.
    notes : list of str
        How classes and features were matched, and the values prepared.
    recalibrated : Model or None
        The model with this cohort's cut-off, names and preparation, if it was requested.
    """

    model: Model
    study: Study
    accuracy: Accuracy
    tables: dict[str, pd.DataFrame]
    cautions: list[str]
    notes: list[str]
    recalibrated: Model | None = None

    _TEMPLATE_NAME = "validation.html"
    _lock_directory = staticmethod(lock_validation_directory)

    @property
    def members(self) -> pd.DataFrame:
        """A row for each member: what it was matched to, and its change in both cohorts."""
        return self.tables["members"]

    def __repr__(self) -> str:
        error, auc = self.accuracy.summary[["balanced_error", "auc"]]
        rates = f"AUC {auc:.2f}, balanced error {error:.1%}"
        return f"<Validation in {self.study.name}: {self._render_headline()} {rates}>"

    def _draw_figures(self) -> NamedPlots:
        for name, plot in ACCURACY_PLOTS.items():
            if name != "calibration" or not self.accuracy.calibration.empty:
                yield name, plot(self.accuracy)
        if len(self.model.classes) == 2:
            yield "scores", plot_scores(self.held_out)

    def _get_manifest_details(self) -> dict[str, Any]:
        return {"format": FORMAT_VERSION}

    def _write_attachments(self, directory: Path) -> None:
        if self.recalibrated:
            self.recalibrated.save(directory / MODEL_FILE_NAME)
