"""Build the site from a staged copy of the sources."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import yaml
lazy from jupyter_book.sphinx import build_sphinx

from rhsac.errors import InputError
from rhsac.output.directory import lock_output_directory
from rhsac.publish import sources

MANIFEST_NAME = ".rhsac-site"


class BuildError(RuntimeError):
    """The build failed or gave warnings, which Sphinx has printed."""


def _resolve_page_name(query: str) -> str:
    """Find a page by name or path, with or without its suffix and parent directories."""
    pages = list(sources.find_pages(sources.ROOT))
    suffix = "/" + Path(query).with_suffix("").as_posix() if Path(query).name else query
    matches = [name for name in pages if f"/{name}".endswith(suffix)]
    if len(matches) != 1:
        choices = ", ".join(matches or pages)
        raise InputError(f"{query!r} is not the name of one page. Choose from: {choices}.")
    return matches[0]


def build_site(out: Path, pages: Sequence[str] = ()) -> Path:
    """Build the book, or only ``pages``, into ``out``, and return the page to open.

    Any warning fails a build of the whole book, and a failed build leaves ``out`` unchanged.
    """
    root, names = sources.ROOT, list(dict.fromkeys(map(_resolve_page_name, pages)))
    with (
        lock_output_directory(out, MANIFEST_NAME) as output,
        tempfile.TemporaryDirectory(prefix="rhsac-", ignore_cleanup_errors=True) as scratch,
    ):
        stage, html = Path(scratch, "source").resolve(), Path(scratch, "build", "html")
        for directory in ("book", "notebooks"):
            shutil.copytree(root / directory, stage / directory, copy_function=shutil.copyfile)
        for file in ("_config.yml", "_toc.yml"):
            shutil.copyfile(root / file, stage / file)
        settings = {"external_toc_path": str(stage / "_toc.yml"), "latex_individualpages": False}
        if names:
            _write_partial_contents(stage, names)
            # Links to the omitted pages cannot be resolved.
            settings["suppress_warnings"] = ["ref", "myst.xref_missing", "myst.domains", "bibtex"]
        status = build_sphinx(
            stage,
            html,
            noconfig=True,
            path_config=stage / "_config.yml",
            confoverrides=settings,
            quiet=True,
            warningiserror=not names,
            keep_going=True,
        )
        if isinstance(status, KeyboardInterrupt):
            raise status
        if status:
            raise BuildError(f"The build failed for the reasons above. {out} was not changed.")
        with output.create_draft({}) as draft:
            shutil.copytree(html, draft, dirs_exist_ok=True)
    return out / f"{(names or list(sources.find_pages(root)))[0]}.html"


def _write_partial_contents(stage: Path, pages: Sequence[str]) -> None:
    (stage / "pages.md").write_text("# Chosen pages\n")
    chapters = [{"file": page} for page in pages]
    contents = {"format": "jb-book", "root": "pages", "parts": [{"chapters": chapters}]}
    (stage / "_toc.yml").write_text(yaml.safe_dump(contents))
