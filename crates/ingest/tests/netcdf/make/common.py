"""What all fixtures share: a field whose value tells its place, and small grids to hold it."""

from pathlib import Path

import numpy as np
import pyproj
import xarray as xr

OUT = Path(__file__).resolve().parent.parent / "fixtures"
START = np.datetime64("2020-03-01T00:00:00", "ns")
LON = ("lon", [-10.0, -5, 0, 5], {"units": "degrees_east"})
LAT = ("lat", [40.0, 45, 50], {"units": "degrees_north"})


def marker(
    lon: xr.DataArray,
    lat: xr.DataArray,
    position: xr.DataArray,
    hour: xr.DataArray | float = 0,
    member: xr.DataArray | float = 0,
) -> xr.DataArray:
    """The formula that the tests check. `position` is in Pa or m."""
    angle = np.radians(lon)
    values = 0 * hour + 0 * member + 1e-3 * position + lat + 50 * np.sin(angle) + 30 * np.cos(angle)
    return (values + hour + 100 * member).astype("f4").drop_attrs(deep=False)


def at_hours(*hours: int) -> np.ndarray:
    return START + np.array(hours, "timedelta64[h]")


def surface(lon: xr.DataArray, lat: xr.DataArray) -> xr.DataArray:
    """Between 0 and 1, and different in each column."""
    return (0.5 + 0.25 * np.sin(lat) + 0.25 * np.cos(np.radians(20 * lon))).drop_attrs(deep=False)


def places(crs: pyproj.CRS, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Longitudes and latitudes of a projected or rotated grid, by PROJ."""
    return pyproj.Transformer.from_crs(crs, crs.source_crs, always_xy=True).transform(*np.meshgrid(x, y))


def faces(masses: xr.DataArray, dimension: str) -> xr.DataArray:
    """Values on the faces whose means are `masses`."""
    values = [masses.isel({dimension: 0}) - 7.0]
    for index in range(masses.sizes[dimension]):
        values.append(2 * masses.isel({dimension: index}) - values[-1])
    staggered = xr.concat(values, dimension).transpose(*masses.dims)
    return staggered.rename({dimension: f"{dimension}_stag"})


def flat(**coordinates: object) -> xr.Dataset:
    """An empty dataset on the small regular grid."""
    return xr.Dataset(coords={"lon": LON, "lat": LAT, **coordinates})


def isobaric(**coordinates: object) -> xr.Dataset:
    """`t` on three pressure levels at 0 and 6 UTC."""
    level = ("level", [850.0, 500, 250], {"units": "hPa"})
    data = flat(**{"level": level, "time": at_hours(0, 6), **coordinates})
    values = marker(data.lon, data.lat, data.level * 100, data.time.dt.hour)
    data["t"] = values.assign_attrs(units="K", standard_name="air_temperature")
    return data


def save(data: xr.Dataset, name: str, **options: object) -> Path:
    """As NetCDF-3, which is the smallest, unless the options say otherwise."""
    path = OUT / f"{name}.nc"
    data.to_netcdf(path, **{"format": "NETCDF3_CLASSIC", **options})
    return path
