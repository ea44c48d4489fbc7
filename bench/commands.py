"""Times the skybrick command beside ecCodes, xarray, xradar and MetPy, and prints one JSON row a line.

A `*_vs_*` row is the other tool's time divided by Skybrick's, so more is better. The two take
turns, and each time is a median. Skybrick's time is that of its whole process; the Python tools
run in this one, so their start and imports are not counted.
"""

import argparse
import bz2
import gzip
import hashlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import eccodes
import inputs
import numpy as np
import usage
import xarray as xr
import xradar
from datasets import SHARED
from metpy import calc

Row = tuple[str, str, float]
Work = Callable[[], object]

PROBE_COUNT = 1000


@dataclass
class Bench:
    binary: Path
    scratch: Path
    rounds: int

    @property
    def output(self) -> Path:
        """Removed before each piece of work."""
        return self.scratch / "output"

    def run(self, *words: object) -> None:
        done = subprocess.run([self.binary, *map(str, words)], capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)

    def convert(self, source: Path, variables: str) -> None:
        self.run("convert", source, "-o", self.output, "--variables", variables)
        if not json.loads((self.output / "skybrick.json").read_text())["variables"]:
            raise RuntimeError(f"{source} gave no {variables}")

    def peak_mb(self, source: Path, *options: str) -> float:
        shutil.rmtree(self.output, ignore_errors=True)
        return usage.run(self.binary, "convert", source, "-o", self.output, *options).succeeded().peak_mb

    def store(self, data: xr.Dataset | xr.DataArray) -> None:
        data.drop_encoding().to_zarr(self.output, consolidated=False)

    def seconds(self, *works: Work) -> list[float]:
        def once(work: Work) -> float:
            shutil.rmtree(self.output, ignore_errors=True)
            # Skybrick flushes the whole file system, and would wait for the inputs that were just made.
            os.sync()
            start = time.perf_counter()
            work()
            return time.perf_counter() - start

        rounds = [[once(work) for work in works] for _ in range(self.rounds)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]

    def ratio(self, theirs: Work, ours: Work) -> float:
        other, own = self.seconds(theirs, ours)
        return other / own

    @contextmanager
    def serving(self, *command: object) -> Iterator[str]:
        """The first URL that a server prints."""
        cache = {name: str(self.scratch / "cache") for name in ("HOME", "XDG_CACHE_HOME")}
        with subprocess.Popen(
            list(map(str, command)),
            env=os.environ | cache,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as server:
            try:
                line = next(iter(server.stdout or ()))
                yield line[line.index("http://") :].split()[0].rstrip(")")
            finally:
                server.terminate()


def open_grib(path: Path, names: list[str], chunks: dict[str, int]) -> xr.Dataset:
    options = {"indexpath": "", "filter_by_keys": {"shortName": names}}
    return xr.open_dataset(path, engine="cfgrib", chunks=chunks, backend_kwargs=options)


def headline(bench: Bench, source: Path) -> Iterator[Row]:
    theirs, ours = bench.seconds(
        lambda: bench.store(open_grib(source, ["u", "v"], {"hybrid": 4})),
        lambda: bench.convert(source, "u,v"),
    )
    yield "convert_vs_xarray", source.name, theirs / ours
    yield "convert_seconds", source.name, ours
    yield "convert_peak_mb", source.name, bench.peak_mb(source, "--variables", "u,v")
    written = sum(path.stat().st_size for path in bench.output.rglob("*") if path.is_file())
    yield "bricks_over_source", source.name, written / source.stat().st_size


def growth(bench: Bench, source: Path) -> Iterator[Row]:
    """All 50 times against the first 5."""
    tenth = ("--times", "2011-01-15T12..2011-01-16T00")
    convert = partial(bench.run, "convert", source, "-o", bench.output)
    yield "time_at_ten_times_the_size", source.name, bench.ratio(convert, partial(convert, *tenth))
    yield "memory_at_ten_times_the_size", source.name, bench.peak_mb(source) / bench.peak_mb(source, *tenth)


def reader(bench: Bench, name: str, path: Path, variable: str = "u") -> Iterator[Row]:
    """Both read a variable and write it in compressed chunks; and against only decoding it."""

    def opened() -> xr.DataArray:
        if name in inputs.PACKINGS:
            return open_grib(path, [variable], {"isobaricInhPa": 4})[variable]
        if name.startswith("zarr"):
            return xr.open_zarr(path, consolidated=False)[variable]
        return xr.open_dataset(path, chunks=None if path.suffix == ".gz" else {})[variable]

    def decode() -> object:
        if name in inputs.PACKINGS:
            return [eccodes.codes_get_values(handle).size for handle in inputs.messages(path)]
        return opened().load()

    stored, decoded, ours = bench.seconds(
        lambda: bench.store(opened()), decode, lambda: bench.convert(path, variable)
    )
    yield "reader_vs_xarray", name, stored / ours
    yield "reader_and_writer_vs_decoding_alone", name, decoded / ours


def radar_readers(bench: Bench) -> Iterator[Row]:
    """Both read a real volume's reflectivity and store it. No permissive library reads CINRAD."""
    folder, unpacked = SHARED / "data/radar-polar", bench.scratch / "cfradial.nc"
    unpacked.write_bytes(gzip.decompress(next(folder.glob("cfradial*.gz")).read_bytes()))

    def theirs(open_volume: Callable[[str], xr.DataTree], path: Path, moment: str) -> None:
        for name, sweep in open_volume(str(path)).children.items():
            if moment in sweep:
                sweep[moment].drop_encoding().to_zarr(bench.output, group=name, consolidated=False)

    for name, open_volume, path, moments in [
        ("nexrad", xradar.io.open_nexradlevel2_datatree, next(folder.glob("KLBB*")), ("DBZH", "REF")),
        ("odim", xradar.io.open_odim_datatree, next(folder.glob("odim*")), ("DBZH", "DBZH")),
        ("cfradial", xradar.io.open_cfradial1_datatree, unpacked, ("REF", "REF")),
    ]:
        works = partial(theirs, open_volume, path, moments[0]), partial(bench.convert, path, moments[1])
        yield "reader_vs_xradar", name, bench.ratio(*works)
    for path in sorted(folder.glob("Z_RADR*")):
        unpack = partial(bz2.decompress, path.read_bytes())
        ratio = bench.ratio(unpack, partial(bench.run, "convert", path, "-o", bench.output))
        yield "reader_and_writer_vs_decoding_alone", f"cinrad {path.name.split('_')[3]}", ratio


def mass_winds(wrf: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    u, v = wrf.U.values, wrf.V.values
    return (u[..., 1:] + u[..., :-1]) / 2, (v[:, :, 1:] + v[:, :, :-1]) / 2


def turned(wrf: xr.Dataset, *, northward: bool) -> xr.DataArray:
    (u, v), cos, sin = mass_winds(wrf), wrf.COSALPHA.values, wrf.SINALPHA.values
    return wrf["T"].copy(data=v * cos + u * sin if northward else u * cos - v * sin)


def dew_point(data: xr.Dataset) -> xr.DataArray:
    return calc.dewpoint_from_specific_humidity(data.level, data.q)


def wrf_temperature(wrf: xr.Dataset) -> xr.DataArray:
    pressure, theta = (wrf.P + wrf.PB).assign_attrs(units="Pa"), (wrf["T"] + 300).assign_attrs(units="K")
    return calc.temperature_from_potential_temperature(pressure, theta)


def potential_vorticity(data: xr.Dataset) -> xr.DataArray:
    theta = calc.potential_temperature(data.level, data.t).transpose(*inputs.DIMS)
    return calc.potential_vorticity_baroclinic(theta, data.level, data.u, data.v)


# A formula, and the variables that it needs beside the pressure.
Derivation = tuple[Callable[[xr.Dataset], xr.DataArray], list[str]]
FROM_CF: dict[str, Derivation] = {
    "wind_speed": (lambda data: calc.wind_speed(data.u, data.v), ["u", "v"]),
    "potential_temperature": (lambda data: calc.potential_temperature(data.level, data.t), ["t"]),
    "dew_point": (dew_point, ["q"]),
    "relative_humidity": (
        lambda data: calc.relative_humidity_from_specific_humidity(data.level, data.t, data.q),
        ["t", "q"],
    ),
    "equivalent_potential_temperature": (
        lambda data: calc.equivalent_potential_temperature(data.level, data.t, dew_point(data)),
        ["t", "q"],
    ),
    "geopotential_height": (lambda data: data.z / 9.80665, ["z"]),
    "relative_vorticity": (lambda data: calc.vorticity(data.u, data.v), ["u", "v"]),
    "potential_vorticity": (potential_vorticity, ["t", "u", "v"]),
}
FROM_WRF: dict[str, Derivation] = {
    "temperature": (wrf_temperature, ["T"]),
    "eastward_wind": (partial(turned, northward=False), ["U", "V"]),
    "northward_wind": (partial(turned, northward=True), ["U", "V"]),
}


def derived(bench: Bench, name: str, path: Path, case: Derivation) -> Iterator[Row]:
    """From the file to the stored field.

    Skybrick also stores the ingredients, for later jobs, and the pressure that places WRF's levels.
    So MetPy is timed both without those and with them.
    """
    formula, ingredients = case

    def theirs(*, with_ingredients: bool) -> None:
        with xr.open_dataset(path) as data:
            fields = {name: formula(data).metpy.dequantify()}
            if with_ingredients:
                fields |= {own: data[own] for own in ingredients}
                fields |= {"pressure": data.P + data.PB} if "PB" in data else {}
            bench.store(xr.Dataset(fields))

    alone, same, ours = bench.seconds(
        partial(theirs, with_ingredients=False),
        partial(theirs, with_ingredients=True),
        partial(bench.convert, path, name),
    )
    yield "derived_vs_metpy", name, alone / ours
    yield "derived_vs_metpy_storing_the_same", name, same / ours


def commands(bench: Bench, path: Path) -> Iterator[Row]:
    """`path` is NetCDF with `u` on pressure levels, and covers the places that are probed."""
    dataset, table = bench.scratch / f"bricks-{path.stem}", bench.scratch / "points.csv"
    bench.run("convert", path, "-o", dataset, "--variables", "u")
    places = np.random.default_rng(1).uniform([125, 20, 250], [235, 70, 950], (PROBE_COUNT, 3))
    np.savetxt(table, places, delimiter=",", header="lon,lat,pressure_hpa", comments="")
    lon, lat, level = (xr.DataArray(column, dims="place") for column in places.T)

    def with_xarray(work: Callable[[xr.Dataset], object], **options: Any) -> None:
        with xr.open_dataset(path, **options) as data:
            work(data)

    def fetch_from(prefix: str, *command: object) -> None:
        names = [file.relative_to(dataset) for file in sorted(dataset.glob("objects/*/*"))[:500]]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with bench.serving(*command) as url, ThreadPoolExecutor(6) as pool:
            list(pool.map(lambda name: direct.open(f"{url}{prefix}{name}").read(), names))

    def view() -> None:
        with bench.serving(bench.binary, "view", path, "--variables", "u", "--no-open", "--port", 0):
            pass

    convert = partial(bench.convert, path, "u")
    probe = partial(bench.run, "probe", dataset, "--variable", "u", "--points", table)
    interpolate = partial(with_xarray, lambda data: data.u[0].interp(lon=lon, lat=lat, level=level))
    store = partial(with_xarray, lambda data: bench.store(data.u), chunks={"time": 1, "level": -1})
    static_host = (
        sys.executable,
        "-u",
        "-m",
        "http.server",
        0,
        "--bind",
        "127.0.0.1",
        "--directory",
        dataset,
    )
    serve = partial(fetch_from, "data/", bench.binary, "serve", dataset, "--port", 0)
    yield (
        "info_vs_xarray",
        path.name,
        bench.ratio(partial(with_xarray, repr), partial(bench.run, "info", path)),
    )
    yield "convert_netcdf_vs_xarray", path.name, bench.ratio(store, convert)
    yield "probe_vs_xarray", path.name, bench.ratio(interpolate, probe)
    yield "serve_vs_http_server", path.name, bench.ratio(partial(fetch_from, "", *static_host), serve)
    view()
    yield "cached_view_vs_convert", path.name, bench.ratio(convert, view)
    yield from publishing(bench, dataset, path.name)


def publishing(bench: Bench, dataset: Path, case: str) -> Iterator[Row]:
    def hash_files() -> object:
        return [hashlib.sha256(file.read_bytes()) for file in dataset.glob("objects/*/*")]

    site = partial(bench.run, "site", dataset, "-o", bench.output, "--no-poster")
    yield "site_vs_copying", case, bench.ratio(partial(shutil.copytree, dataset, bench.output), site)
    yield "verify_vs_hashing", case, bench.ratio(hash_files, partial(bench.run, "verify", dataset))
    [seconds] = bench.seconds(partial(bench.run, "render", dataset, "-o", bench.scratch / "picture.png"))
    yield "render_seconds", case, seconds


def measure(bench: Bench, large: Path, *, quick: bool) -> Iterator[Row]:
    source, loop = large / "global-l137.grib2", large / "forecast-loop.nc"
    yield from headline(bench, source)
    yield from growth(bench, loop)

    data = inputs.forecast(source, *((16, 2) if quick else (32, 1)))
    for name, path in inputs.write_formats(data, bench.scratch).items():
        yield from reader(bench, name, path)
    cf, wrf, small = (bench.scratch / name for name in ("cf.nc", "wrf.nc", "small.nc"))
    data.to_netcdf(cf)
    inputs.write_wrf(data, wrf)
    yield from reader(bench, "wrf", wrf, "T")
    yield from radar_readers(bench)
    for path, cases in ((cf, FROM_CF), (wrf, FROM_WRF)):
        for name, case in cases.items():
            yield from derived(bench, name, path, case)

    data.isel(lat=slice(None, None, 5), lon=slice(None, None, 5)).to_netcdf(small)
    for path in (small, loop):
        yield from commands(bench, path)


def report(rows: Iterator[Row]) -> None:
    for name, case, value in rows:
        print(json.dumps({"measure": name, "case": case, "value": value}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path, help="a release build of skybrick")
    parser.add_argument("large", type=Path, help="the folder of global-l137.grib2 and forecast-loop.nc")
    parser.add_argument(
        "--quick", action="store_true", help="one round, and smaller inputs for readers and fields"
    )
    args = parser.parse_args()
    # The libraries warn of the poles and of chunk sizes, once for each case.
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.binary.resolve(), Path(scratch), rounds=1 if args.quick else 3)
        report(measure(bench, args.large, quick=args.quick))


if __name__ == "__main__":
    main()
