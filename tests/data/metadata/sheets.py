"""Small sample sheets for tests."""

import pandas as pd


def format_sheet(**columns):
    """Return CSV text from columns of space-separated cells; ``class_`` is headed "class"."""
    cells = {name.removesuffix("_"): text.split() for name, text in columns.items()}
    return pd.DataFrame(cells).to_csv(index=False)
