"""Times trajectories, soundings and formulas beside SciPy and MetPy, and prints one JSON row a line.

Skybrick's time is that of its whole process, on a converted dataset and with its output. The others
read the NetCDF file in this process, and write nothing.
"""

import argparse
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr
from commands import Bench, Row, report
from metpy import calc
from metpy.units import units
from scipy.interpolate import RegularGridInterpolator

PARCELS, HOURS = 10_000, 48
# LAGRANTO's step: a twelfth of the data's six hours.
STEP_S = 1800
RADIUS_M = 6_371_229


def write_globe(loop: Path, path: Path) -> None:
    """The loop's winds stretched over the globe at 0.75°, for two days. No parcel leaves it."""
    with xr.open_dataset(loop) as source:
        u = source.u[: HOURS // 3 + 1 : 2].load()
    u = u.assign_coords(lon=0.75 * np.arange(480), lat=np.linspace(90, -90, 240))
    eddies = (u - u.mean("lon")) * np.cos(np.radians(u.lat))
    hpa = u.level.astype(np.float32)
    t = (300 * (hpa / 1000) ** 0.19).clip(210) + eddies / 10
    fields = {
        "u": (u * np.cos(np.radians(u.lat)), "eastward_wind", "m s-1"),
        "v": (eddies.roll(lon=20), "northward_wind", "m s-1"),
        "w": (
            eddies.roll(lon=40) / 100 * np.sin(np.pi * (hpa - 1) / 999),
            "lagrangian_tendency_of_air_pressure",
            "Pa s-1",
        ),
        "t": (t, "air_temperature", "K"),
        "r": (70 + 0 * t, "relative_humidity", "%"),
        "gh": (7400 * np.log(1013 / hpa) + 0 * t, "geopotential_height", "m"),
    }
    data = xr.Dataset(
        {
            name: it.transpose(*u.dims)
            .astype(np.float32)
            .drop_attrs(deep=False)
            .assign_attrs(standard_name=standard, units=unit)
            for name, (it, standard, unit) in fields.items()
        }
    )
    data.lon.attrs, data.lat.attrs = {"units": "degrees_east"}, {"units": "degrees_north"}
    data.drop_encoding().to_netcdf(path)


def integrate(path: Path, starts: np.ndarray) -> np.ndarray:
    """All parcels at once, by fourth-order Runge-Kutta."""
    with xr.open_dataset(path) as data:
        winds = np.stack([data[name].values[:, :, ::-1] for name in "uvw"], -1)
        seconds = (data.time - data.time[0]).values / np.timedelta64(1, "s")
        axes = [seconds, np.log(data.level.values), data.lat.values[::-1], np.append(data.lon.values, 360)]
    sample = RegularGridInterpolator(axes, np.concatenate([winds, winds[:, :, :, :1]], 3))

    def rates(time: float, places: np.ndarray) -> np.ndarray:
        lon, lat, hpa = places.T
        lat = lat.clip(-89.9, 89.9)
        u, v, w = sample((np.full(len(lon), time), np.log(hpa.clip(1, 1000)), lat, lon % 360)).T
        return np.stack(
            [np.degrees(u / RADIUS_M / np.cos(np.radians(lat))), np.degrees(v / RADIUS_M), w / 100], -1
        )

    places = starts
    for time in range(0, 3600 * HOURS, STEP_S):
        a = rates(time, places)
        b = rates(time + STEP_S / 2, places + a * STEP_S / 2)
        c = rates(time + STEP_S / 2, places + b * STEP_S / 2)
        places = places + (a + 2 * b + 2 * c + rates(time + STEP_S, places + c * STEP_S)) * STEP_S / 6
    return places


def trajectories(bench: Bench, path: Path, dataset: Path) -> Iterator[Row]:
    for case, (low, high) in {
        "a box": ([20, 30, 700], [60, 55, 950]),
        "the globe": ([0, -60, 250], [360, 60, 950]),
    }.items():
        starts, table = (
            np.random.default_rng(1).uniform(low, high, (PARCELS, 3)),
            bench.scratch / "starts.csv",
        )
        np.savetxt(table, starts, delimiter=",", header="lon,lat,pressure_hpa", comments="")
        words = [bench.binary, "trace", dataset, "--points", table, "--hours", str(HOURS)]
        trace = partial(subprocess.run, words, stdout=subprocess.DEVNULL, check=True)
        yield (
            "trace_vs_scipy",
            f"{PARCELS} parcels from {case}",
            bench.ratio(partial(integrate, path, starts), trace),
        )


def sounding(path: Path) -> None:
    with xr.open_dataset(path) as data:
        column = data.isel(time=0).interp(lon=30.1, lat=10.2).sortby("level", ascending=False)
    p, t, u, v, z, r = (
        column[name].values * units(column[name].units) for name in ["level", "t", "u", "v", "gh", "r"]
    )
    dew_point = calc.dewpoint_from_relative_humidity(t, r)
    for lift in [calc.surface_based_cape_cin, calc.mixed_layer_cape_cin, calc.most_unstable_cape_cin]:
        lift(p, t, dew_point)
    right, *_ = calc.bunkers_storm_motion(p, u, v, z)
    calc.storm_relative_helicity(z, u, v, 3 * units.km, storm_u=right[0], storm_v=right[1])


def frontogenesis(path: Path) -> None:
    with xr.open_dataset(path) as data:
        level = data.isel(time=0).sel(level=850).metpy.assign_crs(grid_mapping_name="latitude_longitude")
        calc.frontogenesis(calc.potential_temperature(850 * units.hPa, level.t), level.u, level.v)


def measure(bench: Bench, large: Path) -> Iterator[Row]:
    path, dataset, table = (bench.scratch / name for name in ["globe.nc", "globe", "level.csv"])
    write_globe(large / "forecast-loop.nc", path)
    bench.run("convert", path, "-o", dataset, "--variables", "u,v,w,t,gh,dew_point,potential_temperature")
    yield from trajectories(bench, path, dataset)
    ours = partial(bench.run, "sounding", dataset, "--at", "30.1,10.2")
    yield "sounding_vs_metpy", path.name, bench.ratio(partial(sounding, path), ours)
    # One place in each brick makes it work out the whole level.
    table.write_text(
        "lon,lat,pressure_hpa\n"
        + "".join(f"{lon},{lat},850\n" for lon in range(10, 360, 48) for lat in range(-80, 90, 48))
    )
    ours = partial(bench.run, "probe", dataset, "--variable", "frontogenesis", "--points", table)
    yield "formula_vs_metpy", "frontogenesis on a level", bench.ratio(partial(frontogenesis, path), ours)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of skybrick")
    parser.add_argument("large", type=Path, help="the folder of forecast-loop.nc")
    parser.add_argument("--quick", action="store_true", help="one round")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.binary.resolve(), Path(scratch), rounds=1 if args.quick else 3)
        report(measure(bench, args.large))


if __name__ == "__main__":
    main()
