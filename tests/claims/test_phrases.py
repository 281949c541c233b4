import pandas as pd

from rhsac.claims.phrases import format_interval, format_number, format_range, format_threshold


def test_numbers_have_a_minus_sign_and_no_negative_zero():
    assert [format_number(value) for value in (1.26, -1.26, -0.01)] == ["+1.3", "−1.3", "+0.0"]


def test_an_interval_with_a_unit_states_its_level():
    row = pd.Series({"mean": 0.7, "low": -0.5, "high": 1.9})
    assert format_interval(row) == "+0.7 (−0.5 to +1.9)"
    assert format_interval(row, "points") == "+0.7 points (95% interval −0.5 to +1.9)"


def test_a_threshold_keeps_its_third_decimal():
    assert format_range([1, 0.995], format_threshold) == "0.995 to 1.00"
