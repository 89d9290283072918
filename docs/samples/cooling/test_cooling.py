from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from cooling import fit, plot_cup, temperature


def test_temperature():
    assert temperature(10, 20, 80, 0.1) == pytest.approx(42.0728)


def test_fit_to_other_measurements():
    pot = np.loadtxt(Path(__file__).with_name("pot.csv"), delimiter=",", skiprows=1)
    assert fit(*pot.T) == pytest.approx([18, 98, 0.04], rel=0.02)


def test_plot():
    plot_cup()
    axes = plt.gca()
    measured, fitted = axes.lines
    assert np.allclose(measured.get_ydata(), fitted.get_ydata(), atol=1)
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("minutes", "degrees")
