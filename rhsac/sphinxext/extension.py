"""The book's Sphinx extension: it executes the pages, and adds their downloads and listings."""

import html
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode, v4
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from rhsac.errors import InputError
from rhsac.links import BUILD_VARIABLE
from rhsac.output.atomic import list_relative_paths
from rhsac.output.manifest import list_owned_files, write_manifest
from rhsac.publish import kernels, results, site, sources
from rhsac.publish.handouts import Handouts, get_notebook_path
from rhsac.sphinxext import api_links, course, reference, search

#: The site's directories of notebooks with and without solutions.
DOWNLOADS, STUDENT_DOWNLOADS = "downloads/notebooks", "downloads/student"


class PageError(SphinxError):
    """A page's code failed, or its source is invalid."""

    category = "The book cannot be built"


def split_sections(cell: NotebookNode) -> list[NotebookNode]:
    """Split a cell tagged ``sections`` at each heading in its outputs.

    Sphinx omits a heading inside an output from the page's contents and from the search index,
    and a study's page is a single call. So each heading becomes a Markdown cell.
    """

    def get_heading(output: NotebookNode) -> str:
        text = output.get("data", {}).get("text/markdown", "")
        return text if text.startswith("## ") else ""

    if "sections" not in cell.metadata.get("tags", ()):
        return [cell]
    create_cell = partial(v4.new_code_cell, cell.source, metadata={"tags": ["remove-input"]})
    return [
        v4.new_markdown_cell(heading) if heading else create_cell(outputs=list(outputs))
        for heading, outputs in groupby(cell.outputs, get_heading)
    ]


class BookBuild:
    """The state of one build, and the event handlers that share it."""

    handouts: Handouts

    def __init__(self, out: Path) -> None:
        self.out, self.manifest = out, out / site.MANIFEST_NAME
        self.user_files = set(list_relative_paths(out)) - set(list_owned_files(self.manifest))
        self.executed: dict[str, kernels.ExecutedNotebook] = {}

    def execute_pages(self, app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
        """Write the downloads, and execute every notebook except the experiments."""
        try:
            self.handouts = Handouts(Path(app.srcdir), standalone=True)
            self.handouts.write_notebooks(self.out / DOWNLOADS, force=True)
            self.handouts.write_notebooks(self.out / STUDENT_DOWNLOADS, student=True, force=True)
            tasks: dict[str, kernels.Task] = {
                page: (course.add_answer_forms(notebook), {})
                for page, notebook in self.handouts.notebooks.items()
                if not page.startswith(sources.EXPERIMENTS)
            }
        except (InputError, OSError) as error:
            raise PageError(str(error)) from None
        failures = []
        environment = {"RHSAC_RESULTS": str(results.get_results_directory()), BUILD_VARIABLE: "1"}
        with kernels.execute_notebooks(tasks, **environment) as outcomes:
            for page, outcome in outcomes:
                if isinstance(outcome, kernels.ExecutedNotebook):
                    self.executed[page] = outcome
                else:
                    failures.append(f"{page} failed:\n{outcome}")
        if failures:
            raise PageError("\n\n".join(failures))

    def replace_source(self, app: Sphinx, page: str, source: list[str]) -> None:
        """Give Sphinx the executed notebook, or the Markdown with its listings filled in."""
        notebooks, executed = self.handouts.notebooks, self.executed
        if page not in notebooks:
            page_seconds = {name: executed[name].seconds for name in notebooks if name in executed}
            source[0] = reference.insert_listings(source[0], page_seconds)
            return
        notebook = executed[page].notebook if page in executed else notebooks[page]
        notebook = nbformat.from_dict(notebook)  # a copy
        before, title, after = notebook.cells[0].source.partition(f"# {self.handouts.titles[page]}")
        notebook.cells[0].source = f"{before}{title}\n\n{self._render_buttons(page)}\n{after}"
        notebook.cells = [*split_sections(cell) for cell in notebook.cells]
        source[0] = nbformat.writes(notebook)

    def _render_buttons(self, page: str) -> str:
        root, path = "../" * page.count("/"), get_notebook_path(page)
        links = [f'<a download href="{root}{DOWNLOADS}/{path}">Download notebook</a>']
        if self.handouts.has_solutions(page):
            links += [f'<a download href="{root}{STUDENT_DOWNLOADS}/{path}">Without solutions</a>']
        if self.handouts.repository:
            url = html.escape(self.handouts.repository.get_binder_url(path))
            links += [f'<a href="{url}">Open in Binder</a>']
        return f'<p class="rhsac-downloads">{"".join(links)}</p>'

    def record_files(self, app: Sphinx, error: Exception | None) -> None:
        """Write the manifest, so that ``rhsac book`` can replace a ``jupyter-book`` build too."""
        write_manifest(self.manifest, {}, set(list_relative_paths(self.out)) - self.user_files)


def setup(app: Sphinx) -> dict[str, Any]:
    """Connect the extension to Sphinx's events."""
    build = BookBuild(Path(app.outdir))
    # Every page is outdated, because the library or a result may have changed.
    app.connect("env-get-outdated", lambda app, env, *changes: list(env.found_docs))
    app.connect("env-before-read-docs", build.execute_pages)
    app.connect("source-read", build.replace_source)
    app.connect("build-finished", build.record_files, priority=900)
    app.connect("doctree-resolved", course.unlink_solution_titles)
    app.connect("doctree-resolved", api_links.link_code_spans)
    app.connect("html-page-context", api_links.link_code_blocks)
    app.add_search_language(search.English)
    app.add_css_file("course.css")
    app.add_js_file("course.js", loading_method="defer")
    return {"parallel_read_safe": True}
