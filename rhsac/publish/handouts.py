"""The book as ``.ipynb`` files for plain Jupyter, with or without solutions."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4
from pybtex.database import parse_file
from pybtex.style.formatting.plain import Style

from rhsac import links
from rhsac.errors import InputError
from rhsac.output.directory import lock_output_directory
from rhsac.publish import myst, sources
from rhsac.publish.repository import find_repository

INDEX_FILE_NAME = "index.ipynb"
#: Only Sphinx can complete a page that holds one of these, so such a page has no notebook.
_SPHINX_ONLY_MARKERS = ("<!-- generated:", "{bibliography}")
_ANCHOR = re.compile(r'<a id="(.+?)">')
_INDEX_INTRODUCTION = """\
# Contents

Open a notebook, and choose **Run > Run All Cells** to see its figures and tables. In an exercise, \
put your answer in place of `...` and run that cell to have it checked."""


def get_notebook_path(page: str, label: str = "") -> str:
    """Return ``theory/01_mirnas.ipynb`` for ``notebooks/theory/01_mirnas``, with any fragment."""
    name = page.partition("/")[2]
    # In a notebook that it has just opened, JupyterLab can find a cell but not yet an anchor.
    fragment = f"#cell-id={_format_cell_id(label)}" if label else ""
    return f"{'start' if name == 'index' else name}.ipynb{fragment}"


class Handouts:
    """The notebooks of the book whose sources are in ``root``.

    They link to each other or, if ``standalone``, to the published book if there is one.
    """

    def __init__(self, root: Path, standalone: bool = False) -> None:
        self.root, self.standalone = root, standalone
        self.repository = find_repository(root)
        self.bibliography = parse_file(root / "book" / "references.bib", encoding="utf-8").entries
        self.notebooks: dict[str, NotebookNode] = {}  # the pages that have code
        self.cells: dict[str, list[NotebookNode]] = {}  # every page that is exported
        self.titles: dict[str, str] = {}
        self.labels: dict[str, tuple[str, str]] = {}  # each label's page and title
        for page, path in sources.find_pages(root).items():
            if path.suffix == ".py":
                self.notebooks[page] = sources.read_notebook(path)
                cells = self.cells[page] = self.notebooks[page].cells
                text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
            else:
                text = path.read_text()
                if not any(marker in text for marker in _SPHINX_ONLY_MARKERS):
                    self.cells[page] = [v4.new_markdown_cell(text)]
            self.titles[page] = next(iter(re.findall(r"^# (.+)", text, re.MULTILINE)), page)
            self.labels |= {label: (page, title) for label, title in myst.find_labels(text)}

    def has_solutions(self, page: str) -> bool:
        """Return whether the student version of ``page`` differs."""
        return any("{solution" in cell.source for cell in self.cells[page])

    def convert_page(self, page: str, student: bool = False) -> NotebookNode:
        """Return ``page`` as a notebook with no outputs."""
        cited_keys: list[str] = []
        converter = myst.Converter(partial(self._resolve_role, page, cited_keys), student)
        cells: list[NotebookNode] = []
        for cell in self.cells[page]:
            if cell.cell_type == "markdown":
                cells += _split_markdown(converter.convert_text(cell.source))
            elif not converter.is_omitting:
                cells.append(_copy_code_cell(cell))
        if self.repository and page in self.notebooks:
            cells.insert(1, v4.new_code_cell(self.repository.install_cell))
        if cited_keys:
            cells.append(v4.new_markdown_cell(self._format_references(cited_keys)))
        if not self.standalone:
            cells.append(v4.new_markdown_cell(self._format_navigation(page)))
        return _create_notebook(cells)

    def _create_index(self) -> NotebookNode:
        lines = [_INDEX_INTRODUCTION]
        for caption, pages in sources.read_contents(self.root):
            lines.append(f"\n## {caption}\n" if caption else "")
            for page in (page for page in pages if page in self.cells):
                number = re.match(r"0*(\d+)_", posixpath.basename(page))
                bullet = f"{number[1]}." if number else "-"
                lines.append(f"{bullet} [{self.titles[page]}]({get_notebook_path(page)})")
        return _create_notebook([v4.new_markdown_cell("\n".join(lines))])

    def _format_navigation(self, page: str) -> str:
        pages = list(self.cells)
        items = [f"[Contents]({_make_relative(INDEX_FILE_NAME, page)})"]
        if page != pages[-1]:
            next_page = pages[pages.index(page) + 1]
            items.insert(0, f"Next: {self._format_link(page, next_page, self.titles[next_page])}")
        # Without a heading, a collapsed solution above would hide these links too.
        return "## Go on\n\n" + " \u00b7 ".join(items)

    def _resolve_role(self, page: str, cited: list[str], role: str, target: str, text: str) -> str:
        if role.startswith("cite"):
            keys = [key.strip() for key in target.split(",")]
            if unknown_keys := [key for key in keys if key not in self.bibliography]:
                raise InputError(f"{page} cites {unknown_keys[0]}, which references.bib lacks.")
            cited += keys
            return self._format_citation(keys, is_textual=role.startswith("cite:t"))
        if role == "term":
            return text or target
        if role == "eq":
            return "(the equation above)"
        if role in ("doc", "link") and not target.startswith("#"):
            path = posixpath.join("/", posixpath.dirname(page), target.partition("#")[0])
            target = posixpath.splitext(posixpath.normpath(path))[0].lstrip("/")
            return self._format_link(page, target, text or self.titles.get(target, target))
        if role in ("ref", "prf:ref", "numref", "link"):
            label = target.lstrip("#")
            if label not in self.labels:  # Computed prose defines it.
                return f"*{text or target}*"
            target, title = self.labels[label]
            return self._format_link(page, target, text or title, label)
        return f"`{text or (target.rpartition('.')[2] if target[0] == '~' else target)}`"

    def _format_link(self, page: str, target: str, text: str, label: str = "") -> str:
        if target == page and label:
            return f"[{text}](#{label})"
        if target in self.cells and not self.standalone:
            return f"[{text}]({_make_relative(get_notebook_path(target, label), page)})"
        if self.repository:
            return f"[{text}]({self.repository.get_page_url(target)})"
        return f"*{text}*"

    def _format_citation(self, keys: list[str], is_textual: bool) -> str:
        citations = []
        for entry in (self.bibliography[key] for key in keys):
            names = [
                " ".join(map(str, person.rich_prelast_names + person.rich_last_names))
                for person in entry.persons["author"]
            ]
            authors = " and ".join(names) if len(names) <= 2 else f"{names[0]} et al."
            year = entry.fields["year"]
            citations.append(f"{authors} ({year})" if is_textual else f"{authors}, {year}")
        return "; ".join(citations) if is_textual else f"({'; '.join(citations)})"

    def _format_references(self, keys: list[str]) -> str:
        entries = Style().format_entries([self.bibliography[key] for key in dict.fromkeys(keys)])
        lines = [" ".join(entry.text.render_as("markdown").split()) for entry in entries]
        return "\n- ".join(["## Works cited\n", *lines])

    def write_notebooks(self, out: Path, student: bool = False, force: bool = False) -> list[Path]:
        """Write every notebook into ``out``. Replacing one that differs requires ``force``."""
        notebooks = {get_notebook_path(p): self.convert_page(p, student) for p in self.cells}
        notebooks[INDEX_FILE_NAME] = self._create_index()
        files = {name: nbformat.writes(notebook) + "\n" for name, notebook in notebooks.items()}
        if self.repository:
            files["Dockerfile"] = self.repository.dockerfile
        addresses = {f"/{page}": get_notebook_path(page) for page in self.cells}
        for label, (page, _) in self.labels.items():
            if page in self.cells:
                addresses[f"#{label}"] = get_notebook_path(page, label)
        with (
            lock_output_directory(out, links.MANIFEST_NAME, if_used="share") as output,
            # A notebook that the book no longer has may hold a student's work, so it stays.
            output.create_draft({"addresses": addresses}, replaces=files) as draft,
        ):
            for name, text in files.items():
                path = out / name
                if path.is_file() and not force and path.read_bytes() != text.encode():
                    raise InputError(
                        f"{path} already exists and differs, so nothing was written. "
                        "Name a new directory, or add --force to replace it."
                    )
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(text.encode())
        return [out / name for name in notebooks]


def _format_cell_id(label: str) -> str:
    return re.sub(r"[^\w-]", "_", label, flags=re.ASCII)[:64]


def _make_relative(path: str, page: str) -> str:
    """Return ``path``, which is relative to the output directory, as seen from ``page``."""
    return posixpath.relpath(f"/{path}", posixpath.dirname(f"/{get_notebook_path(page)}"))


def _create_notebook(cells: list[NotebookNode]) -> NotebookNode:
    for index, cell in enumerate(cells):
        # Deterministic IDs, so that an unchanged page gives an identical file.
        anchor = _ANCHOR.match(cell.source)
        cell.id = _format_cell_id(anchor[1]) if anchor else f"cell-{index}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def _split_markdown(text: str) -> Iterator[NotebookNode]:
    """Start a cell at each label, and put a solution's heading in a collapsed cell of its own."""
    for part in re.split(f"(?m)^({myst.SOLUTION_HEADING})$|^(?=<a id=)", text):
        if source := (part or "").strip():
            is_solution = source == myst.SOLUTION_HEADING
            metadata = {"jp-MarkdownHeadingCollapsed": True} if is_solution else {}
            yield v4.new_markdown_cell(source, metadata=metadata)


def _copy_code_cell(cell: NotebookNode) -> NotebookNode:
    tags = cell.metadata.get("tags", [])
    metadata: dict[str, object] = {"tags": tags} if tags else {}
    if {"remove-input", "hide-input", "remove-cell"}.intersection(tags):
        metadata["jupyter"] = {"source_hidden": True}
    return v4.new_code_cell(cell.source, metadata=metadata)
