"""Made-up raw signals, for the tests of extract and for the script that works out their expected values."""

import math
import random

RATE = 5000
# Fast for the transform, twice a prime, and prime.
LENGTHS = [1600, 1994, 1201]


def cut_rows(length, seed=0):
    """A force with a tone at 250 Hz, and a vibration at 1,500 Hz whose strength swings at 37 Hz."""
    draw = random.Random(length + seed)
    rows = []
    for sample in range(length):
        turn = 2 * math.pi * sample / RATE
        force = 120 + 30 * math.sin(250 * turn) + 8 * math.sin(500 * turn) + 10 * draw.expovariate(1)
        shake = (1 + 0.7 * math.sin(37 * turn)) * math.sin(1500 * turn) + draw.gauss(-0.2, 0.1)
        rows.append([round(force, 3), round(shake, 5)])
    return rows
