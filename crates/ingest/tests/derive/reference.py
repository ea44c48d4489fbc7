"""Derived fields of real files, by MetPy and pyproj.

pip install eccodes metpy netCDF4
python reference.py DATA_DIR                    # writes reference.csv, for the tests
python reference.py DATA_DIR --against SKYBRICK # prints how far a built command is from them
"""

import argparse
import csv
import io
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import eccodes
import netCDF4
import numpy as np
import pyproj
from metpy import calc
from metpy.constants import Rd, g
from metpy.units import units

NAMES = [
    "temperature", "potential_temperature", "dew_point", "relative_humidity",
    "equivalent_potential_temperature", "geopotential_height", "eastward_wind", "northward_wind",
    "wind_speed", "relative_vorticity", "potential_vorticity",
]  # fmt: skip
Arrays = dict[str, np.ndarray]


@dataclass
class Case:
    """The first time of a file. Arrays are by level from the lowest up, row and column."""

    lon: np.ndarray
    lat: np.ndarray
    pressure: np.ndarray
    arrays: Arrays
    # The plane on which the grid is regular; None for longitude and latitude.
    plane: pyproj.Proj | None
    radius: float


def read_grib(path: Path) -> Case:
    eccodes.codes_grib_multi_support_on()
    planes: dict[str, dict[int, np.ndarray]] = defaultdict(dict)
    first, step = None, None
    with path.open("rb") as file:
        while (handle := eccodes.codes_grib_new_from_file(file)) is not None:
            name, kind, level, own = (
                eccodes.codes_get(handle, k) for k in ("shortName", "typeOfLevel", "level", "step")
            )
            if kind in ("isobaricInhPa", "hybrid") and step in (None, own):
                first, step = first or handle, own
                planes[name][level] = eccodes.codes_get_values(handle).reshape(
                    eccodes.codes_get(handle, "Nj"), -1
                )
    levels = sorted(planes["t"].keys() & planes["u"].keys(), reverse=True)
    blank = np.full_like(planes["t"][levels[0]], np.nan)
    arrays = {
        name: np.stack([planes[name].get(k, blank) for k in levels]) for name in "tuvqrz" if name in planes
    }
    pressure = 100.0 * np.array(levels)[:, None, None] + np.zeros_like(blank)
    if "lnsp" in planes:
        a, b = eccodes.codes_get_array(first, "pv").reshape(2, -1, 1, 1)[:, ::-1]
        half = a + b * np.exp(planes["lnsp"][1])
        pressure = (half[1:] + half[:-1]) / 2
        arrays["z"] = ifs_geopotential(half, arrays["t"], arrays["q"], planes["z"][1])
    lon, lat = (
        eccodes.codes_get_array(first, key).reshape(blank.shape) for key in ("longitudes", "latitudes")
    )
    is_projected = eccodes.codes_get(first, "gridType") != "regular_ll"
    plane = pyproj.Proj(eccodes.codes_get(first, "projString")) if is_projected else None
    return Case(lon, lat, pressure, arrays, plane, eccodes.codes_get(first, "radius"))


def ifs_geopotential(half: np.ndarray, t: np.ndarray, q: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """By the model's own scheme, through half levels. The top level, which ends at 0 Pa, is left out."""
    energy = Rd.m_as("J/kg/K") * calc.virtual_temperature(t * units.K, q / (1 - q)).m
    below, above = half[:-1], np.where(half[1:] > 0, half[1:], np.nan)
    depth = np.log(below / above)
    return ground + np.cumsum(energy * depth, 0) - energy * depth * below / (below - above) + energy


def read_wrf(path: Path) -> Case:
    file = netCDF4.Dataset(path)

    def read(name: str) -> np.ndarray:
        values = np.asarray(file[name][0], float)
        for axis, dimension in enumerate(file[name].dimensions[1:]):
            if dimension.endswith("_stag"):
                values = (np.delete(values, 0, axis) + np.delete(values, -1, axis)) / 2
        return values

    pressure, ratio = read("P") + read("PB"), read("QVAPOR")
    t = calc.temperature_from_potential_temperature(pressure * units.Pa, (read("T") + 300) * units.K).m
    arrays = {"t": t, "q": ratio / (1 + ratio), "u": read("U"), "v": read("V")}
    arrays["z"] = (read("PH") + read("PHB")) / 9.81 * g.m
    plane = pyproj.Proj(proj="merc", lat_ts=file.TRUELAT1, R=6370000)
    return Case(read("XLONG"), read("XLAT"), pressure, arrays, plane, 6370000)


def read_rotated(path: Path) -> Case:
    file = netCDF4.Dataset(path)
    names = {"t": "air_temperature_ml", "u": "x_wind_ml", "v": "y_wind_ml"}
    arrays = {key: np.asarray(file[name][0, ::-1], float) for key, name in names.items()}
    terms = file[file[names["t"]].dimensions[1]].formula_terms.split()
    a, b = (np.asarray(file[terms[terms.index(term) + 1]][::-1])[:, None, None] for term in ("ap:", "b:"))
    pressure = a + b * np.exp(np.asarray(file["surface_air_pressure"][0, 0], float))
    mapping = file[file[names["t"]].grid_mapping]
    radius = float(getattr(mapping, "earth_radius", 6371229))
    pole = {"o_lat_p": mapping.grid_north_pole_latitude, "lon_0": mapping.grid_north_pole_longitude + 180}
    plane = pyproj.Proj(proj="ob_tran", o_proj="eqc", R=radius, **pole)
    x, y = np.meshgrid(
        *(
            radius * np.radians(np.asarray(file[axis][:], float))
            for axis in file[names["t"]].dimensions[:1:-1]
        )
    )
    return Case(*plane(x, y, inverse=True), pressure, arrays, plane, radius)


def map_of(case: Case) -> tuple[dict[str, object], np.ndarray]:
    """MetPy's arguments for the grid, and the bearing of its y axis."""
    plane = case.plane or pyproj.Proj(proj="eqc", R=case.radius, over=True)
    x, y = plane(np.unwrap(case.lon, period=360), case.lat)
    dx, dy = np.diff(x).mean(), np.diff(y, axis=0).mean()
    sphere, here = pyproj.Geod(a=case.radius, f=0), plane(x, y, inverse=True)
    _, _, x_length = sphere.inv(*here, *plane(x + 1, y, inverse=True))
    bearing, _, y_length = sphere.inv(*here, *plane(x, y + 1, inverse=True))
    if case.plane is None:
        bearing, y_length = np.zeros_like(x), np.ones_like(x)
    scales = {"parallel_scale": 1 / np.maximum(x_length, 1e-9), "meridional_scale": 1 / y_length}
    return {"dx": dx * units.m, "dy": dy * units.m, **scales}, np.radians(bearing)


def derive(case: Case) -> Arrays:
    arrays, (grid, bearing) = case.arrays, map_of(case)
    p, t = case.pressure * units.Pa, arrays["t"] * units.K
    u, v = (arrays[name] * units("m/s") for name in "uv")
    theta = calc.potential_temperature(p, t)
    # The chain rule, for derivatives at constant pressure; on pressure levels it adds nothing.
    p_x, p_y = calc.geospatial_gradient(p, **grid)
    u_p, v_p = (calc.first_derivative(wind, x=p, axis=0) for wind in (u, v))
    latitude = case.lat * units.degree
    fields = {
        "temperature": t.m,
        "potential_temperature": theta.m,
        "eastward_wind": (u * np.cos(bearing) + v * np.sin(bearing)).m,
        "northward_wind": (v * np.cos(bearing) - u * np.sin(bearing)).m,
        "wind_speed": calc.wind_speed(u, v).m,
        "relative_vorticity": (calc.vorticity(u, v, **grid) - p_x * v_p + p_y * u_p).m_as("1/s"),
        "potential_vorticity": calc.potential_vorticity_baroclinic(
            theta, p, u, v, latitude=latitude, **grid
        ).m
        * 1e6,
    }
    if "z" in arrays:
        fields["geopotential_height"] = arrays["z"] / g.m
    if "q" in arrays:
        q = np.where(arrays["q"] > 0, arrays["q"], np.nan) * units("kg/kg")
        dew_point = calc.dewpoint_from_specific_humidity(p, q)
        fields["relative_humidity"] = calc.relative_humidity_from_specific_humidity(p, t, q).m_as("percent")
    elif "r" in arrays:
        dew_point = calc.dewpoint_from_relative_humidity(
            t, np.where(arrays["r"] > 0, arrays["r"], np.nan) / 100
        )
    else:
        return fields
    fields["dew_point"] = dew_point.m_as("K")
    fields["equivalent_potential_temperature"] = calc.equivalent_potential_temperature(p, t, dew_point).m
    return fields


FILES = {
    "pressure-levels/gfs_2011-01-15_global_complex.grib2": read_grib,
    "pressure-levels/ifs_2011-12-15_storm-joachim_8-times.grib1": read_grib,
    "pressure-levels/nam_2007-01-24_lambert_jpeg2000.grib2": read_grib,
    "pressure-levels/gfs_2009-04-05_polar-stereographic.grib1": read_grib,
    "hybrid-levels/ifs_2018-11-15_europe_l137.grib2": read_grib,
    "hybrid-levels/ifs_2014-11-26_rotated-pole_l137_cf.nc": read_rotated,
    "aux-pressure/wrf_2005-08-28_hurricane-katrina_mercator.nc": read_wrf,
}


def rows(case: Case, count: int) -> Iterator[list[float]]:
    """Longitude, latitude, hPa and all fields, at random grid points up to 100 hPa."""
    fields, usable = derive(case), case.pressure >= 10_000
    if case.plane is None:
        # MetPy differences 1/cos(latitude), which fails near the poles, and does not cross the seam.
        usable &= abs(case.lat) <= 70
        if case.lon.shape[1] * (case.lon[0, 1] - case.lon[0, 0]) == 360:
            usable[..., [0, -1]] = False
    for k, j, i in np.random.default_rng(0).choice(np.argwhere(usable), count, replace=False):
        values = [fields[name][k, j, i] if name in fields else np.nan for name in NAMES]
        yield [case.lon[j, i], case.lat[j, i], case.pressure[k, j, i] / 100, *values]


def differences(command: Path, path: Path, table: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    points = "lon,lat,pressure_hpa\n" + "".join(f"{lon},{lat},{hpa}\n" for lon, lat, hpa in table[:, :3])
    with tempfile.TemporaryDirectory() as dataset:
        subprocess.run([command, "convert", path, "-o", dataset], check=True, capture_output=True)
        for name, expected in zip(NAMES, table[:, 3:].T, strict=True):
            if not np.isnan(expected).all():
                probe = [command, "probe", dataset, "--variable", name, "--points", "-"]
                output = subprocess.run(
                    probe, input=points, check=True, capture_output=True, text=True
                ).stdout
                yield (
                    name,
                    abs([float(row["value"]) for row in csv.DictReader(io.StringIO(output))] - expected),
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--against", type=Path)
    options = parser.parse_args()
    lines = [",".join(["file", "lon", "lat", "pressure_hpa", *NAMES])]
    for file, read in FILES.items():
        table = np.array(list(rows(read(options.data / file), 2000 if options.against else 20)))
        if options.against:
            print(file)
            for name, apart in differences(options.against, options.data / file, table):
                rms, worst = np.sqrt(np.nanmean(apart**2)), np.nanmax(apart)
                print(f"  {name:34} rms {rms:.1e}  worst {worst:.1e}  of {np.isfinite(apart).sum()}")
        lines += [",".join([file, *(f"{number:.7g}" for number in row)]) for row in table]
    if not options.against:
        Path(__file__).with_name("reference.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
