"""The base class of a result that has tables, figures and an HTML report."""

import base64
import datetime
import html
import io
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import matplotlib as mpl
import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rhsac.analysis.report.rendering import convert_to_text, render_macro
from rhsac.data.study import Study
from rhsac.output.atomic import PathLike
from rhsac.output.directory import OutputDirectory
from rhsac.output.tables import write_csv
from rhsac.versions import get_versions

REPORT_FILE_NAME = "report.html"
type NamedPlots = Iterator[tuple[str, Figure | Axes]]


def _render_svg(figure: Figure) -> bytes:
    """Return ``figure`` as a reproducible SVG with editable text."""
    buffer = io.BytesIO()
    settings: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "rhsac"}
    with mpl.rc_context(settings), warnings.catch_warnings():
        # The viewer draws the glyphs, so it does not matter that Matplotlib's font lacks some.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format="svg", metadata={"Date": None})
    return buffer.getvalue()


class Report(ABC):
    """A result that prints as its verdict, displays in Jupyter as its report, and can be saved."""

    #: The template that holds all the report's text, and defines the macros ``render_headline``,
    #: ``render_verdict`` and ``render_page``.
    _TEMPLATE_NAME: ClassVar[str]
    study: Study
    tables: dict[str, pd.DataFrame]

    def _build_context(self) -> dict[str, Any]:
        """Return the template's variables, other than the attributes of the result."""
        return {}

    @abstractmethod
    def _draw_figures(self) -> NamedPlots:
        """Yield the name and the plot of each figure."""

    @staticmethod
    @abstractmethod
    def _lock_directory(out: PathLike, force: bool) -> AbstractContextManager[OutputDirectory]:
        """Lock the output directory."""

    @abstractmethod
    def _get_manifest_details(self) -> dict[str, Any]:
        """Return the manifest's ``format``, and the other keys that are specific to this report."""

    @abstractmethod
    def _write_attachments(self, directory: Path) -> None:
        """Write the files other than the page, the tables and the figures."""

    @property
    def summary(self) -> pd.DataFrame:
        """One row: the verdict, the error rates and the AUC."""
        return self.tables["summary"]

    @property
    def held_out(self) -> pd.DataFrame:
        """A row for each sample: its true and predicted class, score and probabilities."""
        return self.tables["held_out"]

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """The report's figures, by name. They are drawn on first access."""
        figures: dict[str, Any] = {}
        for name, plot in self._draw_figures():
            figures[name] = plot.figure
            plt.close(figures[name])  # Otherwise pyplot retains it, and Jupyter displays it.
        return figures

    @cached_property
    def _svgs(self) -> dict[str, bytes]:
        return {name: _render_svg(figure) for name, figure in self.figures.items()}

    def _render_macro(self, macro_name: str, **variables: Any) -> str:
        summary = self.summary.to_dict("records")[0]
        context = {**vars(self), "summary": summary, **self._build_context(), **variables}
        return render_macro(self._TEMPLATE_NAME, macro_name, context)

    def _render_headline(self) -> str:
        return convert_to_text(self._render_macro("render_headline"))

    def _render_page(self) -> str:
        images = {name: base64.b64encode(svg).decode() for name, svg in self._svgs.items()}
        return self._render_macro("render_page", images=images, date=datetime.date.today())

    def __str__(self) -> str:
        return convert_to_text(self._render_macro("render_verdict"))

    def _repr_html_(self) -> str:
        """Return the page in an iframe, which isolates its style from the notebook's."""
        source = html.escape(self._render_page())
        style = "width:100%;height:46rem;border:1px solid #d9dde2;background:white"
        return f'<iframe title="rhsac report" sandbox style="{style}" srcdoc="{source}"></iframe>'

    def save(self, out: PathLike, *, force: bool = False) -> Path:
        """Write the report, with its tables, figures and any model, into a directory.

        Parameters
        ----------
        out : path
            A new or empty directory.
        force : bool, default False
            Write into a directory that is not empty. Only an earlier run's files are replaced.

        Returns
        -------
        page : Path
            The report's HTML file.
        """
        with self._lock_directory(out, force) as output_directory:
            return self._write_report(output_directory)

    def _write_report(self, output_directory: OutputDirectory) -> Path:
        provenance = {"versions": get_versions(), "checksum": self.study.checksum()}
        with output_directory.create_draft(self._get_manifest_details() | provenance) as draft:
            (draft / REPORT_FILE_NAME).write_bytes(self._render_page().encode())
            for name, table in self.tables.items():
                write_csv(table, draft / "tables" / f"{name}.csv")
            (draft / "figures").mkdir()
            for name, svg in self._svgs.items():
                (draft / "figures" / f"{name}.svg").write_bytes(svg)
            self._write_attachments(draft)
        return output_directory.path / REPORT_FILE_NAME
