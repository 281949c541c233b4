"""The result of :func:`rhsac.analyze`: a verdict, tables, figures and a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from rhsac.analysis.choices import Choices
from rhsac.analysis.confounding.confounders import SIGNIFICANCE_LEVEL
from rhsac.analysis.confounding.design import StudyDesign
from rhsac.analysis.confounding.verdict import Verdict, VerdictResult
from rhsac.analysis.fitting.final_model import BOOTSTRAP_COUNT, MEMBER_COLUMNS
from rhsac.analysis.model.predictor import Model
from rhsac.analysis.model.serialization import MODEL_FILE_NAME
from rhsac.analysis.report.base import REPORT_FILE_NAME, NamedPlots, Report
from rhsac.analysis.report.figures import MAX_HEAT_MAP_ROWS, draw_analysis_figures
from rhsac.analysis.report.notebook import write_notebook
from rhsac.data.catalog.recipes import ALL_RECIPES
from rhsac.data.study import Study
from rhsac.evaluation.metrics.accuracy import Accuracy
from rhsac.methods.registry import get_entry
from rhsac.output.atomic import PathLike
from rhsac.output.directory import OutputDirectory, lock_output_directory
from rhsac.versions import get_versions

FORMAT_VERSION = 2
MANIFEST_NAME = "run.json"


@contextmanager
def lock_analysis_directory(out: PathLike, force: bool) -> Iterator[OutputDirectory]:
    """Lock ``out`` for an analysis report, refusing a conflict before any time is spent."""
    lock = lock_output_directory(out, MANIFEST_NAME, if_used="share" if force else "refuse")
    with lock as directory:
        directory.check_overwritable([REPORT_FILE_NAME, MODEL_FILE_NAME])
        yield directory


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Report):
    """One study's analysis. In Jupyter it displays as its report; printed, it gives its verdict.

    Attributes
    ----------
    study : Study
    model : Model
        Fitted to all samples. There is one whatever the verdict.
    accuracy : Accuracy
        Of the held-out predictions.
    tables : dict of DataFrame
        Those of the report's ``tables/`` directory, by name.
    """

    study: Study
    choices: Choices
    design: StudyDesign
    verdict_result: VerdictResult
    accuracy: Accuracy
    model: Model
    tables: dict[str, pd.DataFrame]
    #: The command line, for the report to quote.
    command: str = ""

    _TEMPLATE_NAME = "analysis.html"
    _lock_directory = staticmethod(lock_analysis_directory)

    @property
    def verdict(self) -> Verdict:
        """One of "found", "cannot be told from", "nothing found" and "too small to show"."""
        return self.verdict_result.verdict

    @property
    def found(self) -> bool:
        """Whether the classes differ in a way that no technical confounder explains."""
        return self.verdict is Verdict.FOUND

    @property
    def members(self) -> pd.DataFrame:
        """A row for each of the model's features; none unless something was found."""
        return self.tables.get("members", pd.DataFrame(columns=MEMBER_COLUMNS))

    def __repr__(self) -> str:
        error, auc = self.accuracy.summary[["balanced_error", "auc"]]
        rates = f"Balanced error {error:.1%}, AUC {auc:.2f}"
        return f"<Analysis of {self.study.name}: {self._render_headline()} {rates}>"

    def _build_context(self) -> dict[str, Any]:
        recipe = ALL_RECIPES.get(self.study.name) if self.study.kind != "user" else None
        entry = get_entry(self.choices.method)
        method = entry.make(1)
        return {
            "caveat": recipe and recipe.caveat,
            "method_description": entry.description,
            "tuning": method.tuning,
            "is_clustering": method.limit_parameter == "n_clusters",
            "significance_level": SIGNIFICANCE_LEVEL,
            "bootstrap_count": BOOTSTRAP_COUNT,
            "max_heat_map_rows": MAX_HEAT_MAP_ROWS,
            "versions": get_versions(),
        }

    def _draw_figures(self) -> NamedPlots:
        cluster_count = len(self.model.classifier.clusters)
        return draw_analysis_figures(self.study, self.accuracy, self.tables, cluster_count)

    def _get_manifest_details(self) -> dict[str, Any]:
        return {"format": FORMAT_VERSION, "command": self.command, "choices": asdict(self.choices)}

    def _write_attachments(self, directory: Path) -> None:
        self.model.save(directory / MODEL_FILE_NAME)
        self.study.save(directory / "study")
        write_notebook(directory, asdict(self.choices))
