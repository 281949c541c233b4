import pandas as pd
import pytest

from rhsac import load


@pytest.fixture
def load_study(tmp_path):
    """Load a table of the samples ``names``, with a sheet whose text is ``sheet_text``."""

    def load_study(sheet_text, names="S1 S2 S3 S4", label="class", **options):
        values = {name: [i + 0.5, 2.5] for i, name in enumerate(names.split())}
        pd.DataFrame(values, index=["miR-1", "miR-2"]).to_csv(tmp_path / "table.csv")
        if sheet_text:
            options["samples"] = tmp_path / "sheet.csv"
            options["samples"].write_text(sheet_text, newline="")
        return load(tmp_path / "table.csv", label=label, **options)

    return load_study
