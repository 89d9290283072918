"""Newton's law of cooling.

Fit `T(t) = room + (start - room) * exp(-rate * t)` to the measurements in [cup.csv](cup.csv).
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import curve_fit


def temperature(t, room, start, rate):
    """The temperature after `t` minutes."""
    return room + (start - room) * np.exp(-rate * t)


def fit(minutes, degrees):
    """The `room`, `start` and `rate` that fit best."""
    return curve_fit(temperature, minutes, degrees, p0=(20, 90, 0.1))[0]


def plot_cup():
    """Draw the measurements of cup.csv and then the fitted curve, with labelled axes."""
    minutes, degrees = np.loadtxt("cup.csv", delimiter=",", skiprows=1, unpack=True)
    plt.plot(minutes, degrees, "o")
    plt.plot(minutes, temperature(minutes, *fit(minutes, degrees)))
    plt.xlabel("minutes")
    plt.ylabel("degrees")
    plt.show()
