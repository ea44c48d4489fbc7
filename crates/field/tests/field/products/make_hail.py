"""Writes hail.txt, the expected values of columns.rs. Needs pyhail."""

from pathlib import Path

import numpy as np
from pyhail import mesh_ppi

ELEVATIONS = [0.5, 0.9, 1.3, 1.8, 2.4, 3.1, 4.0, 5.1, 6.4, 8.0, 10.0, 12.5, 15.6, 19.5]
AZIMUTHS, RANGES_M = np.arange(0.0, 360, 45), 250.0 * np.arange(1, 601)
ALTITUDE_M, LEVELS_M = 300, [3500, 6500]
RADIUS_M = 6_371_000 * 4 / 3


def dbz(elevation: float) -> np.ndarray:
    """As `storm` in columns.rs."""
    sin = np.sin(np.radians(elevation))
    height = np.sqrt(RANGES_M**2 + RADIUS_M**2 + 2 * RANGES_M * RADIUS_M * sin) - RADIUS_M + ALTITUDE_M
    return 55 + 9 * np.cos(np.radians(AZIMUTHS))[:, None] - ((height - 6000) / 1500) ** 2


_, *products = mesh_ppi.main(
    [dbz(elevation) for elevation in ELEVATIONS],
    ELEVATIONS,
    [AZIMUTHS] * len(ELEVATIONS),
    [RANGES_M] * len(ELEVATIONS),
    ALTITUDE_M,
    LEVELS_M,
    mesh_method="witt1998",
)
lines = [
    " ".join(
        f"{number:.6g}"
        for number in [AZIMUTHS[ray], RANGES_M[gate], *(it["data"][ray, gate] for it in products)]
    )
    for ray in range(5)
    for gate in [79, 159, 279, 399, 519]
]
Path(__file__).with_name("hail.txt").write_text("\n".join(lines) + "\n")
