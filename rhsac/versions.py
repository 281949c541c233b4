"""The versions that a stored result records."""

import platform
from importlib.metadata import version

PACKAGES = ("rhsac", "numpy", "scipy", "pandas", "scikit-learn", "numba")


def get_versions() -> dict[str, str]:
    """Return the versions of Python and of the packages that compute results."""
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}
