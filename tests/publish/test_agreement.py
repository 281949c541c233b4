"""Checking and storing ``panel_size`` results without the optional package abess."""

import pytest

from rhsac.errors import InputError
from rhsac.publish import agreement, results
from rhsac.publish.agreement import check_storable, list_differences

STORED = results.read(results.STORED / "cervical" / "panel_size")
ROWS_WITHOUT_ABESS = STORED["auc"].query("method != 'abess'").reset_index(drop=True)


def make_result(table):
    parameters = STORED.provenance["parameters"] | {"methods": list(table["method"].unique())}
    result = results.Result(STORED.path, STORED.provenance | {"parameters": parameters})
    result.tables["auc"] = table
    return result


def test_without_abess_every_other_row_is_compared(monkeypatch):
    monkeypatch.setattr(agreement, "find_spec", lambda name: None)
    assert list_differences(STORED, make_result(ROWS_WITHOUT_ABESS)) == []
    for index in ROWS_WITHOUT_ABESS.index:
        changed = ROWS_WITHOUT_ABESS.copy()
        changed.loc[index, "auc"] += 0.001
        (message,) = list_differences(STORED, make_result(changed))
        assert "auc differs in 1 of" in message
    assert list_differences(STORED, make_result(ROWS_WITHOUT_ABESS.query("method != 'lasso'")))


def test_with_abess_installed_its_rows_are_required(monkeypatch):
    monkeypatch.setattr(agreement, "find_spec", lambda name: object())
    assert list_differences(STORED, make_result(ROWS_WITHOUT_ABESS))


def test_a_result_without_abess_is_not_storable():
    check_storable([STORED])
    with pytest.raises(InputError, match="cervical --only panel_size --force"):
        check_storable([STORED, make_result(ROWS_WITHOUT_ABESS)])
