"""The manifest of an output directory: a JSON object with its own details and its ``files``.

Manifests that earlier releases wrote without ``files`` are migrated here, on reading.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

lazy import numpy as np

#: The files that a directory always owns, by the name of a manifest that once had no ``files``.
_FIXED_FILES = {
    "study.json": ["values.npy"],
    "provenance.json": ["notebook.ipynb"],
    ".links.json": [],
    ".rhsac-site": [],
}


def write_manifest(path: Path, details: Mapping[str, Any], files: Iterable[str]) -> None:
    """Write ``details`` and the relative paths ``files``. NumPy values become JSON values."""
    manifest = {**details, "files": sorted(set(files) - {path.name})}
    text = json.dumps(manifest, indent=1, default=lambda value: np.asarray(value).tolist())
    path.write_bytes(text.encode() + b"\n")


def read_manifest(path: Path) -> dict[str, Any]:
    """Return the manifest at ``path``, with ``files``. Raise ``ValueError`` if it is corrupt."""
    text = path.read_text()
    if path.name == ".rhsac-site" and not text.startswith("{"):
        return {"files": text.splitlines()}
    manifest = json.loads(text)
    match manifest, path.name:
        case {"files": list(files)}, _ if all(isinstance(name, str) for name in files):
            return manifest
        case {"tables": list(tables)}, "provenance.json":
            files = [f"{table}.csv" for table in tables]
            return manifest | {"files": [*files, *_FIXED_FILES[path.name]]}
        case dict(), "study.json":
            return manifest | {"files": [*_FIXED_FILES[path.name]]}
        case dict(), ".links.json":
            return {"addresses": manifest, "files": []}
    raise ValueError("it is not a JSON object with a list of files")


def list_owned_files(path: Path, new_files: Iterable[str] = ()) -> list[str]:
    """Return the name of the manifest at ``path`` and the files that it lists, or nothing.

    A corrupt manifest of a study, results, notebooks or a site must not block the run that
    repairs it, so it owns that run's ``new_files``. A corrupt ``run.json`` may be a user's file.
    """
    try:
        return [path.name, *read_manifest(path)["files"]]
    except OSError:
        return []
    except ValueError:
        is_repairable = path.name in _FIXED_FILES
        return [path.name, *_FIXED_FILES[path.name], *new_files] if is_repairable else []
