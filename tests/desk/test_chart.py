import pytest
from hypothesis import given
from hypothesis import strategies as st

from humanbase.cfo.screens.chart import PAINTERS
from humanbase.cfo.screens.chart_axes import MonthAxis, ValueAxis
from humanbase.formats import dollars
from humanbase.tui.formats import accounting

MONEY = st.floats(-1e11, 1e11)


@given(MONEY, MONEY, st.integers(2, 60))
def test_the_axis_holds_every_value_and_has_zero_on_a_tick(one, other, rows):
    low, high = min(one, other, 0), max(one, other, 0)
    axis = ValueAxis.fit(low, high, rows)
    assert axis.height(low) >= -1e-6
    assert axis.height(high) <= rows + 1e-6
    assert axis.height(0) == pytest.approx(round(axis.height(0)), abs=1e-6)


@pytest.mark.parametrize("kind", PAINTERS)
def test_an_unknown_month_is_a_gap_and_a_known_zero_is_not(kind):
    along = MonthAxis(0, 4, 20, has_bars=True)
    cells = PAINTERS[kind]({0: 5, 1: 8, 3: 0, 4: 2}, along, ValueAxis.fit(0, 8, 8))
    drawn = {column for column, _ in cells}
    assert [bool(drawn & set(along.columns(month))) for month in range(5)] == [True, True, False, True, True]


def test_money_is_written_as_finance_people_write_it():
    sums = (25e6, 1_254_000, 999_999, 750_000, -300, -0.2, 2.5e9)
    assert [dollars(each, brief=True) for each in sums] == [
        "$25M",
        "$1.25M",
        "$1M",
        "$750k",
        "−$300",
        "$0",
        "$2.5B",
    ]
    assert list(map(accounting, (-1234.4, 1234, -0.2))) == ["(1,234)", "1,234 ", "– "]
