"""Writes steps of operational models at their real sizes, cut from `global-l137.grib2`.

Every field is a shifted and scaled copy of that file's winds, so it is as rough as they are.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import eccodes
import netCDF4
import numpy as np
from inputs import messages

Keys = Mapping[str, object]
Write = Callable[[Keys, np.ndarray], None]

SOURCE_LEVELS = range(43, 138, 2)
GFS_PA = [1, 2, 4, 7, 10, 20, 40, 70, 100, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 4000, 5000, 7000]
GFS_PA += [*range(10000, 90000, 5000), *range(90000, 100001, 2500)]
MAIN_PA = [20000, 25000, 30000, 40000, 50000, 70000, 85000, 92500, 100000]
MEMBER_COUNT = 31

# From two planes of wind, and the pressure as a share of 1000 hPa.
FIELDS: dict[str, Callable[[np.ndarray, np.ndarray, float], np.ndarray]] = {
    "u": lambda u, v, share: u,
    "v": lambda u, v, share: v,
    "t": lambda u, v, share: max(288 * share**0.19, 217) - 0.2 * u,
    "q": lambda u, v, share: (0.004 * share**3 + 3e-6) * np.exp(v / 60),
    "gh": lambda u, v, share: -7400 * float(np.log(share)) - 5 * u,
    "r": lambda u, v, share: np.clip(50 + 2 * v, 0, 100),
    "w": lambda u, v, share: np.roll(v, 100, axis=1) / 20,
    "absv": lambda u, v, share: np.roll(u, 200, axis=1) * 1e-5,
    "o3mr": lambda u, v, share: 1e-7 * np.exp(np.roll(u, 300, axis=1) / 60),
    "clwmr": lambda u, v, share: np.maximum(np.roll(v, 400, axis=1), 0) * 1e-5,
}


@dataclass
class Weather:
    """Planes from the top down, and the source's hybrid coefficients."""

    u: list[np.ndarray]
    v: list[np.ndarray]
    surface_pa: np.ndarray
    pv: np.ndarray

    @classmethod
    def read(cls, source: Path) -> "Weather":
        planes: dict[str, list[np.ndarray]] = {"u": [], "v": [], "lnsp": []}
        for handle in messages(source):
            name, level = (eccodes.codes_get(handle, key) for key in ("shortName", "level"))
            if name == "lnsp" or level in SOURCE_LEVELS:
                planes[name].append(eccodes.codes_get_values(handle).reshape(721, 1440).astype("f4"))
                pv = eccodes.codes_get_array(handle, "pv")
        return cls(planes["u"], planes["v"], np.exp(planes["lnsp"][0]), pv)

    @property
    def orography_m(self) -> np.ndarray:
        return np.maximum(8000 * np.log(101325 / self.surface_pa), 0)

    def column(self, name: str, pressures_pa: list[int] | np.ndarray) -> Iterator[np.ndarray]:
        """A field on each of the levels, which go from the top down."""
        picks = np.linspace(0, len(self.u) - 1, len(pressures_pa)).round().astype(int)
        for k, pa in zip(picks, pressures_pa, strict=True):
            yield FIELDS[name](self.u[k], self.v[k], float(pa) / 1e5)


def lon_lat(nx: int, ny: int) -> Keys:
    step = 360 / nx
    north = step * (ny - 1) / 2
    return {
        "Ni": nx,
        "Nj": ny,
        "latitudeOfFirstGridPointInDegrees": north,
        "latitudeOfLastGridPointInDegrees": -north,
        "longitudeOfFirstGridPointInDegrees": 0.0,
        "longitudeOfLastGridPointInDegrees": 360 - step,
        "iDirectionIncrementInDegrees": step,
        "jDirectionIncrementInDegrees": step,
    }


HRRR_GRID = {
    "gridDefinitionTemplateNumber": 30,
    "shapeOfTheEarth": 6,
    "Nx": 1799,
    "Ny": 1059,
    "latitudeOfFirstGridPointInDegrees": 21.138123,
    "longitudeOfFirstGridPointInDegrees": 237.280472,
    "LaDInDegrees": 38.5,
    "LoVInDegrees": 262.5,
    "Latin1InDegrees": 38.5,
    "Latin2InDegrees": 38.5,
    "DxInMetres": 3000,
    "DyInMetres": 3000,
    "jScansPositively": 1,
    "uvRelativeToGrid": 1,
}


@contextmanager
def grib_file(path: Path, common: Keys, bits: int, pv: np.ndarray | None = None) -> Iterator[Write]:
    """Gives a function that adds a message. It mirrors a plane that is smaller than the grid."""
    template = eccodes.codes_grib_new_from_samples("regular_ll_pl_grib2")
    eccodes.codes_set(template, "packingType", "grid_ccsds")
    eccodes.codes_set_key_vals(template, {"dataDate": 20240101, "dataTime": 0, **common})
    if pv is not None:
        eccodes.codes_set(template, "PVPresent", 1)
        eccodes.codes_set_array(template, "pv", pv)
    shape = [eccodes.codes_get(template, key) for key in ("Nj", "Ni")]

    def write(keys: Keys, plane: np.ndarray) -> None:
        margins = [(0, wanted - size) for wanted, size in zip(shape, plane.shape, strict=True)]
        handle = eccodes.codes_clone(template)
        eccodes.codes_set_key_vals(handle, {**keys, "bitsPerValue": bits})
        eccodes.codes_set_values(handle, np.pad(plane, margins, mode="reflect").ravel().astype("f8"))
        eccodes.codes_write(handle, file)
        eccodes.codes_release(handle)

    with path.open("wb") as file:
        yield write
    eccodes.codes_release(template)


def isobaric(name: str, pa: int) -> Keys:
    return {"shortName": name, "scaleFactorOfFirstFixedSurface": 0, "scaledValueOfFirstFixedSurface": pa}


def write_ncep(weather: Weather, path: Path, grid: Keys, pressures_pa: list[int], flat_count: int) -> None:
    surface = {"typeOfLevel": "surface"}
    with grib_file(path, {"centre": 7, **grid}, bits=12) as write:
        for name in FIELDS:
            for pa, plane in zip(pressures_pa, weather.column(name, pressures_pa), strict=True):
                write(isobaric(name, pa), plane)
        write(surface | {"shortName": "sp"}, weather.surface_pa)
        write(surface | {"shortName": "orog"}, weather.orography_m)
        # The others are whatever WMO's table of moisture holds.
        for n in range(flat_count - 2):
            plane = np.abs(np.roll(weather.u[-1 - n % 10], 15 * n, axis=1))
            write(surface | {"parameterCategory": 1, "parameterNumber": 3 + n}, plane)


def write_gfs(weather: Weather, path: Path) -> None:
    """10 fields on 41 pressure levels and 90 2-D ones, at 0.25°."""
    write_ncep(weather, path, lon_lat(1440, 721), GFS_PA, 90)


def write_hrrr(weather: Weather, path: Path) -> None:
    """10 fields on 40 pressure levels and 30 2-D ones, with winds along the grid."""
    write_ncep(weather, path, HRRR_GRID, [*range(5000, 100001, 2500), 101320], 30)


def write_ifs(weather: Weather, path: Path) -> None:
    """All that the derived fields need, on the lowest 48 hybrid levels at 0.1°."""
    levels = range(90, 138)
    a, b = ((half[1:] + half[:-1])[-len(levels) :] / 2 for half in weather.pv.reshape(2, -1))
    with grib_file(path, {"typeOfLevel": "hybrid", **lon_lat(3600, 1800)}, bits=16, pv=weather.pv) as write:
        write({"shortName": "lnsp", "level": 1}, np.log(weather.surface_pa))
        write({"shortName": "z", "level": 1}, 9.80665 * weather.orography_m)
        for name in "uvtq":
            for level, plane in zip(levels, weather.column(name, a + b * 1e5), strict=True):
                write({"shortName": name, "level": level}, plane)


def write_members(weather: Weather, folder: Path, pressures_pa: list[int]) -> None:
    """One file a member, with u at 0.5°. Each has the weather a little further east."""
    folder.mkdir()
    planes = [plane[::2, ::2] for plane in weather.column("u", pressures_pa)]
    for number in range(MEMBER_COUNT):
        keys = {**lon_lat(720, 361), "productDefinitionTemplateNumber": 1, "perturbationNumber": number}
        with grib_file(folder / f"member-{number:02}.grib2", keys, bits=12) as write:
            for pa, plane in zip(pressures_pa, planes, strict=True):
                write(isobaric("u", pa), np.roll(plane, number, axis=1))


def write_tiny(path: Path) -> None:
    """A file of 66 kB that declares 3 GB of values, and stores one chunk of them."""
    axes = {
        "time": ([0], "hours since 2024-01-01"),
        "level": (np.linspace(1000, 250, 16), "hPa"),
        "lat": (np.linspace(-60, 60, 5000), "degrees_north"),
        "lon": (np.linspace(0, 240, 10000), "degrees_east"),
    }
    with netCDF4.Dataset(path, "w") as file:
        for name, (values, units) in axes.items():
            file.createDimension(name, len(values))
            axis = file.createVariable(name, "f8", (name,), zlib=True)
            axis.units, axis[:] = units, values
        t = file.createVariable("t", "f4", tuple(axes), zlib=True, chunksizes=(1, 1, 1000, 1000))
        t.setncatts({"standard_name": "air_temperature", "units": "K"})
        t[0, 0, :1000, :1000] = 280


def write_all(source: Path, folder: Path) -> None:
    folder.mkdir(parents=True)
    weather = Weather.read(source)
    write_gfs(weather, folder / "gfs.grib2")
    write_hrrr(weather, folder / "hrrr.grib2")
    write_ifs(weather, folder / "ifs.grib2")
    write_members(weather, folder / "members-9-levels", MAIN_PA)
    write_members(weather, folder / "members-31-levels", GFS_PA[-31:])
    write_tiny(folder / "tiny.nc")
