import numpy as np
import pandas as pd
import pytest
from weather import fit_seasons, monthly_means, p_value, plot_months, tidy

MEANS = {"coast": 11.0, "hill": 8.0, "port": 11.0}


@pytest.fixture
def year():
    days = pd.date_range("2023-01-01", "2023-12-31")
    wave = 9 * np.cos(2 * np.pi * (days.dayofyear.to_numpy() - 200) / 365)
    noise = np.random.default_rng(1).normal
    return pd.concat(
        [
            pd.DataFrame({"station": name, "day": days, "degrees": mean + wave + noise(size=365)})
            for name, mean in MEANS.items()
        ],
        ignore_index=True,
    )


@pytest.fixture
def readings():
    days = ["2023-03-02", "2023-03-01", "2023-03-02", "2023-03-03"]
    return pd.DataFrame({"station": "hill", "day": days, "degrees": [4.5, 3.0, 4.5, -999]})


def test_tidy_drops_gaps_and_repeats(readings):
    table = tidy(readings)
    assert table["degrees"].tolist() == [3.0, 4.5]
    assert table["day"].dt.day.tolist() == [1, 2]


def test_tidy_leaves_its_input(readings):
    before = readings.copy()
    tidy(readings)
    pd.testing.assert_frame_equal(readings, before)


def test_monthly_means(year):
    means = monthly_means(year)
    assert means.shape == (12, 3)
    assert means.loc[1, "hill"] == pytest.approx(year["degrees"][365 : 365 + 31].mean())


def test_fit_seasons(year):
    assert fit_seasons(year[year["station"] == "hill"]) == pytest.approx([8, 9, 200], rel=0.05)


def test_stations_that_differ(year):
    assert p_value(year, "coast", "hill") < 1e-9


def test_stations_that_agree(year):
    assert p_value(year, "coast", "port") > 0.01


def test_plot(year):
    (axes,) = plot_months(year).axes
    assert [line.get_label() for line in axes.lines] == list(MEANS)
    assert np.argmax(axes.lines[0].get_ydata()) == 6
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("month", "degrees")
