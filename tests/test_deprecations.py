"""Under the project's pytest settings, a deprecation warning is an exception."""

import warnings

import pytest


@pytest.mark.parametrize("base", [DeprecationWarning, PendingDeprecationWarning, FutureWarning])
@pytest.mark.parametrize("module", ["rhsac.data", "tests.data", "benchmarks.fit", "sklearn.base"])
def test_a_deprecation_warning_or_its_subclass_raises(base, module):
    for category in (base, type("LibraryWarning", (base,), {})):
        with pytest.raises(category, match="deprecated"):
            warnings.warn_explicit("deprecated", category, "caller.py", 1, module=module)
