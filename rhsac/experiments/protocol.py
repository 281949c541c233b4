"""Where the paper's protocol differs from this library's default."""

import pandas as pd

from rhsac.data.study import Study


def bootstrap_groups(study: Study) -> pd.Series | None:
    """Return the groups that a bootstrap draws whole; None for the paper's series, as it does."""
    return None if study.kind == "paper" else study.groups
