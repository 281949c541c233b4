"""The location of the book's sources, in a checkout and in an installed wheel."""

from pathlib import Path
from typing import Any

lazy import jupytext
lazy import yaml
lazy from nbformat import NotebookNode

PACKAGE = Path(__file__).resolve().parents[1]
#: The directory that holds ``_config.yml``, ``_toc.yml``, ``book`` and ``notebooks``.
ROOT = PACKAGE / "_source" if (PACKAGE / "_source").is_dir() else PACKAGE.parent
EXPERIMENTS = "notebooks/experiments"


def read_notebook(path: Path) -> NotebookNode:
    """Read a jupytext source file."""
    return jupytext.read(path, fmt="py:percent")


def list_experiment_names() -> list[str]:
    """List the names of the experiment notebooks."""
    return sorted(path.stem for path in (ROOT / EXPERIMENTS).glob("*.py"))


def read_contents(root: Path) -> list[tuple[str, list[str]]]:
    """Return each part's caption and page names. The root page is the first part."""

    def list_pages(entries: list[dict[str, Any]]) -> list[str]:
        return [*(entry["file"], *list_pages(entry.get("sections", []))) for entry in entries]

    toc = yaml.safe_load((root / "_toc.yml").read_text())
    parts = [(part.get("caption", "Pages"), list_pages(part["chapters"])) for part in toc["parts"]]
    return [("", [toc["root"]]), *parts]


def find_pages(root: Path) -> dict[str, Path]:
    """Map each page's name, such as ``book/index``, to its source file, in the book's order."""
    paths = {name: root / f"{name}.py" for _, names in read_contents(root) for name in names}
    return {
        name: path if path.exists() else path.with_suffix(".md") for name, path in paths.items()
    }
