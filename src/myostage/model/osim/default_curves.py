"""The curves that OpenSim gives a rigid-tendon or Schutte muscle whose file holds none."""

import numpy as np

from myostage.model.functions import simm_spline

_ACTIVE = (
    (-5.30769, 0.012188),
    (-4.30769, 0.021899),
    (-1.92308, 0.036466),
    (-0.884615, 0.052493),
    (-0.269231, 0.075312),
    (0.230769, 0.114158),
    (0.461538, 0.157859),
    (0.52725, 0.226667),
    (0.62875, 0.636667),
    (0.71875, 0.856667),
    (0.86125, 0.95),
    (1.045, 0.993333),
    (1.2175, 0.77),
    (1.43875, 0.246667),
    (1.5, 0.193821),
    (1.61539, 0.133252),
    (2.0, 0.072683),
    (2.96154, 0.044417),
    (3.69231, 0.036341),
    (5.46154, 0.021899),
    (9.9019, 0.007332),
)
ACTIVE_LENGTH = simm_spline([x for x, _ in _ACTIVE], [y for _, y in _ACTIVE])

_TOE_STRAINS = [0.00131, 0.00281, 0.00431, 0.00581, 0.00731, 0.00881, 0.0103, 0.0118, 0.0123]
_TOE_FORCES = [0.0108, 0.0257, 0.0435, 0.0652, 0.0915, 0.123, 0.161, 0.208, 0.227]
TENDON = simm_spline(
    [-10, -0.002, -0.001, 0, *_TOE_STRAINS, 9.2, 9.201, 9.202, 20],
    [0, 0, 0, 0, *_TOE_FORCES, 345, 345, 345, 345],
)

# Hill's hyperbola, and its eccentric counterpart with a ceiling of 1.8, every 0.05 of top speed.
_V = np.linspace(0, 1, 21)
_CONCENTRIC = (1 - _V) / (1 + 4 * _V)
_ECCENTRIC = 1.8 - 0.8 / (1 + 30.316 * _V)
VELOCITY = simm_spline(
    [-1.001, *-_V[::-1], *_V[1:]],
    [0.0, *_CONCENTRIC[::-1], *_ECCENTRIC[1:]],
)
