"""Writes folds.txt.gz: the gates of the real radar files that Py-ART unfolds. Needs arm_pyart and pycwr.

A file's name is followed by its sweeps, each an elevation and a count of velocities. A sweep is followed
by its runs of unfolded gates: an azimuth, the first gate's range in m, a count, and the periods added.
"""

import gzip
import itertools
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyart
import pycwr.io

# The elevation, the azimuths, the ranges, the velocities and the Nyquist velocity.
Sweep = tuple[float, np.ndarray, np.ndarray, np.ndarray, float]


def sweeps(path: Path) -> Iterator[Sweep]:
    if path.name.startswith("Z_RADR"):
        radar = pycwr.io.read_auto(str(path))
        for own, nyquist in zip(radar.fields, radar.scan_info.nyquist_velocity.values, strict=True):
            yield np.median(own.elevation), own.azimuth.values, own.V.range.values, own.V.values, nyquist
        return
    if path.name.startswith("cfradial"):
        with tempfile.NamedTemporaryFile() as plain:
            Path(plain.name).write_bytes(gzip.decompress(path.read_bytes()))
            radar, name = pyart.io.read_cfradial(plain.name), "VEL"
    else:
        radar, name = pyart.io.read_nexrad_archive(str(path)), "velocity"
    for at in range(radar.nsweeps):
        values = radar.get_field(at, name).filled(np.nan)
        if np.isfinite(values).any():
            elevation = np.median(radar.get_elevation(at))
            yield elevation, radar.get_azimuth(at), radar.range["data"], values, radar.get_nyquist_vel(at)


def lines(sweep: Sweep) -> Iterator[str]:
    elevation, azimuths, ranges, values, nyquist = sweep
    turned = np.unwrap(azimuths, period=360) - azimuths[0]
    values = values[turned < 360 - np.median(np.diff(turned)) / 2]
    radar = pyart.testing.make_empty_ppi_radar(values.shape[1], values.shape[0], 1)
    radar.add_field("velocity", {"data": np.ma.masked_invalid(values)})
    unfolded = pyart.correct.dealias_region_based(radar, nyquist_vel=nyquist)["data"].filled(np.nan)
    yield f"{elevation:.2f} {np.isfinite(values).sum()}"
    for azimuth, folds in zip(azimuths, np.nan_to_num((unfolded - values) / (2 * nyquist)), strict=False):
        gate = 0
        for fold, run in itertools.groupby(np.rint(folds)):
            count = len(list(run))
            if fold:
                yield f"{azimuth:.1f} {ranges[gate]:.0f} {count} {fold:.0f}"
            gate += count


def main() -> None:
    text = []
    for path in sorted(Path(sys.argv[1], "radar-polar").iterdir()):
        # The ODIM file has no velocity.
        if path.suffix != ".h5":
            text += [path.name, *(line for sweep in sweeps(path) for line in lines(sweep))]
    Path(__file__).with_name("folds.txt.gz").write_bytes(gzip.compress("\n".join(text).encode(), mtime=0))


if __name__ == "__main__":
    main()
