import pandas as pd

import rhsac
from rhsac.claims.collection import stack_sweep_tables
from rhsac.claims.text import describe_sweep_sources
from rhsac.publish import results


def test_the_simulation_is_never_shown_as_a_real_study(tmp_path, monkeypatch):
    monkeypatch.setenv("RHSAC_RESULTS", str(tmp_path))
    monkeypatch.setattr(results, "STORED", tmp_path / "stored")
    tables = {"facts": pd.DataFrame({"n_samples": [60]})}
    out = tmp_path / "simulated" / "delta_sweep"
    results.save(out, rhsac.simulate(), experiment="delta_sweep", parameters={}, tables=tables)
    assert stack_sweep_tables("facts").empty
    assert "8 of the 9 studies were [not run here](#studies-run)" in describe_sweep_sources()
