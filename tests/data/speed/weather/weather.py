"""A year of daily temperatures from several stations."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import optimize, stats


def tidy(readings):
    """A copy in the order of the days, without repeats or gaps. A gap is written as -999."""
    table = readings.assign(day=pd.to_datetime(readings["day"]))
    table = table[table["degrees"] != -999].drop_duplicates(["station", "day"])
    return table.sort_values(["day", "station"], ignore_index=True)


def monthly_means(table):
    """A row for each month, and a column for each station."""
    return table.pivot_table("degrees", table["day"].dt.month, "station", "mean")


def seasons(day, mean, swing, warmest):
    return mean + swing * np.cos(2 * np.pi * (day - warmest) / 365)


def fit_seasons(table):
    """The `mean`, `swing` and `warmest` that fit best."""
    days = table["day"].dt.dayofyear
    return optimize.curve_fit(seasons, days, table["degrees"], p0=(10, 10, 180))[0]


def p_value(table, one, other):
    """Of the paired t-test of two stations, on the days that both have."""
    both = table.pivot(index="day", columns="station", values="degrees")[[one, other]].dropna()
    return float(stats.ttest_rel(both[one], both[other]).pvalue)


def plot_months(table):
    """A figure with a labelled line for each station."""
    figure, axes = plt.subplots()
    for station, means in monthly_means(table).items():
        axes.plot(means.index, means, label=station)
    axes.set(xlabel="month", ylabel="degrees")
    return figure
