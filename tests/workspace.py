"""A fixture that isolates a test from the checkout's results, the data files and the network."""

import pytest

from rhsac.publish import results


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty working directory, with no data files, stored results or downloads."""
    directory = tmp_path / "workspace"
    directory.mkdir()
    monkeypatch.chdir(directory)
    for name in ("RHSAC_DATA", "RHSAC_RESULTS", "RHSAC_REPOSITORY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("RHSAC_OFFLINE", "1")
    monkeypatch.setenv("RHSAC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(results, "STORED", tmp_path / "stored")
    return directory
