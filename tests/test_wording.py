from math import inf, nan

import pytest

from regcore.wording import number, p_value, percent, with_interval


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (0.9085366, "0.909"),
        (-0.0123449, "−0.0123"),
        (2.5, "2.5"),
        (100, "100"),
        (999.96, "1,000"),
        (1987.4, "1,987"),
        (123_456.7, "123,000"),
        (-2.5e-9, "−2.5e−9"),
        (3e20, "3e20"),
        (nan, "–"),
        (-inf, "−∞"),
    ],
)
def test_number(value, text):
    assert number(value) == text


def test_an_estimate_is_rounded_by_its_interval():
    assert with_interval(40.7054, 34.6647, 46.746) == ("40.7", "34.7", "46.7")
    assert with_interval(-40314.8, -51805, -28824) == ("−40,000", "−52,000", "−29,000")
    assert with_interval(-0.001, -0.52, 0.518) == ("0.00", "−0.52", "0.52")
    assert with_interval(1.23456, nan, nan) == ("1.235", "–", "–")


def test_only_all_is_100_percent_and_only_none_is_0():
    shares = [0, 0.0002, 0.045, 0.783, 0.997, 0.9999, 1]
    assert list(map(percent, shares)) == ["0%", "<0.1%", "4.5%", "78%", "99.7%", ">99.9%", "100%"]


def test_p_value():
    assert list(map(p_value, [1e-30, 0.0496, 0.512, nan])) == ["< 0.001", "0.050", "0.51", "–"]
