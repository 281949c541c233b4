"""The notebook in a report's directory, which repeats the run from the study saved beside it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

lazy import nbformat

_INTRODUCTION = """# Repeat this analysis

Run all the cells to get the same report from the prepared data in `../study`. Change a parameter
first to try something else. Nothing is written unless `out` names a directory.

If you try several settings and keep the best, its error is too low and its p-value too small."""


def write_notebook(directory: Path, options: Mapping[str, Any]) -> None:
    """Write a notebook that calls ``analyze(**options)``. User text enters only as literals."""
    parameters = {"study": "../study", "out": None, **options}
    assignments = "\n".join(f"{name} = {value!r}" for name, value in parameters.items())
    arguments = "".join(f"    {name}={name},\n" for name in options)
    call = f"analysis = rhsac.analyze(\n    rhsac.load(study),\n    out,\n{arguments})"
    sources = [f"import rhsac\n\n{call}", "analysis", "analysis.summary.T"]
    cells = [
        nbformat.v4.new_markdown_cell(_INTRODUCTION),
        nbformat.v4.new_code_cell(assignments, metadata={"tags": ["parameters"]}),
        *map(nbformat.v4.new_code_cell, sources),
    ]
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"  # The default is random, which would make each file differ.
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    (directory / "notebooks").mkdir()
    nbformat.write(notebook, directory / "notebooks" / "study_analysis.ipynb")
