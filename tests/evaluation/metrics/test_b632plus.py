import pytest

import rhsac


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ((0, 0.1, 0.5), 0.068221),
        ((0.05, 0.2, 0.48), 0.158762),
        ((0, 0.6, 0.5), 0.5632),
        ((0.1, 0.05, 0.5), 0.0684),
        ((0.5, 0.6, 0.5), 0.5632),
    ],
)
def test_b632plus_check_values(rates, expected):
    assert rhsac.b632plus(*rates) == pytest.approx(expected, abs=5e-7)
