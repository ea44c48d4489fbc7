"""Writes one forecast in every format that Skybrick reads, cut from `global-l137.grib2`."""

import gzip
import shutil
from collections.abc import Iterator
from pathlib import Path

import eccodes
import numpy as np
import pyproj
import xarray as xr

# Each name's edition, packing and bits a value.
PACKINGS = {
    "grib1_simple": (1, "grid_simple", 16),
    "grib2_simple": (2, "grid_simple", 16),
    "grib2_complex": (2, "grid_complex_spatial_differencing", 16),
    "grib2_jpeg2000": (2, "grid_jpeg", 12),
    "grib2_ccsds": (2, "grid_ccsds", 16),
    "grib2_png": (2, "grid_png", 16),
}
DIMS = ("time", "level", "lat", "lon")


def messages(path: Path) -> Iterator[int]:
    with path.open("rb") as file:
        while (handle := eccodes.codes_grib_new_from_file(file)) is not None:
            yield handle
            eccodes.codes_release(handle)


def forecast(source: Path, level_count: int, stride: int) -> xr.Dataset:
    """The source's winds on every `stride`th point, with air whose structure follows them."""
    planes: dict[str, list[np.ndarray]] = {"u": [], "v": []}
    for handle in messages(source):
        name, level = (eccodes.codes_get(handle, key) for key in ("shortName", "level"))
        if name in planes and 0 <= level - 60 < level_count:
            planes[name].append(eccodes.codes_get_values(handle).reshape(721, 1440)[::stride, ::stride])
    u, v = (np.stack(planes[name])[None].astype("f4") for name in "uv")
    hpa = np.linspace(200, 1000, level_count).round()
    share = (hpa / 1000).astype("f4")[:, None, None]
    t = 288 * share**0.19 - 0.2 * u
    fields = {
        "u": (u, "eastward_wind", "m s-1"),
        "v": (v, "northward_wind", "m s-1"),
        "t": (t, "air_temperature", "K"),
        "q": (0.004 * share**3 * np.exp(v / 60), "specific_humidity", "kg kg-1"),
        "z": (1510 * (288.15 - t), "geopotential", "m2 s-2"),
    }
    coords = {
        "time": [np.datetime64("2020-01-01T00", "ns")],
        "level": ("level", hpa, {"units": "hPa", "standard_name": "air_pressure"}),
        "lat": ("lat", 90 - np.arange(721)[::stride] / 4, {"units": "degrees_north"}),
        "lon": ("lon", np.arange(1440)[::stride] / 4, {"units": "degrees_east"}),
    }
    variables = {
        name: (DIMS, values, {"standard_name": standard_name, "units": units})
        for name, (values, standard_name, units) in fields.items()
    }
    return xr.Dataset(variables, coords)


def write_grib(u: xr.DataArray, path: Path, edition: int, packing: str, bits: int) -> None:
    step = float(u.lon[1] - u.lon[0])
    keys = {
        "Ni": u.lon.size,
        "Nj": u.lat.size,
        "latitudeOfFirstGridPointInDegrees": float(u.lat[0]),
        "latitudeOfLastGridPointInDegrees": float(u.lat[-1]),
        "longitudeOfFirstGridPointInDegrees": 0.0,
        "longitudeOfLastGridPointInDegrees": float(u.lon[-1]),
        "iDirectionIncrementInDegrees": step,
        "jDirectionIncrementInDegrees": step,
        "shortName": "u",
    }
    with path.open("wb") as file:
        for plane in u[0]:
            handle = eccodes.codes_grib_new_from_samples(f"regular_ll_pl_grib{edition}")
            eccodes.codes_set_key_vals(handle, keys | {"level": int(plane.level), "bitsPerValue": bits})
            eccodes.codes_set_values(handle, plane.values.ravel().astype("f8"))
            eccodes.codes_set(handle, "packingType", packing)
            eccodes.codes_write(handle, file)
            eccodes.codes_release(handle)


def write_formats(data: xr.Dataset, folder: Path) -> dict[str, Path]:
    """The path of `u` in each format."""
    others = ("netcdf3", "netcdf3_gzip", "netcdf4_deflate", "zarr2", "zarr3")
    paths = {name: folder / name for name in (*PACKINGS, *others)}
    for name, packing in PACKINGS.items():
        write_grib(data.u, paths[name], *packing)
    u = data[["u"]]
    u.to_netcdf(paths["netcdf3"], format="NETCDF3_64BIT")
    chunks = (1, 1, *data.u.shape[2:])
    u.to_netcdf(
        paths["netcdf4_deflate"], encoding={"u": {"zlib": True, "complevel": 1, "chunksizes": chunks}}
    )
    for version in (2, 3):
        u.to_zarr(
            paths[f"zarr{version}"],
            zarr_format=version,
            consolidated=False,
            encoding={"u": {"chunks": chunks}},
        )
    # xarray knows a gzipped file only by its name.
    paths["netcdf3_gzip"] = folder / "netcdf3.nc.gz"
    with (
        paths["netcdf3"].open("rb") as plain,
        gzip.open(paths["netcdf3_gzip"], "wb", compresslevel=1) as packed,
    ):
        shutil.copyfileobj(plain, packed)
    return paths


def write_wrf(data: xr.Dataset, path: Path) -> None:
    """The same numbers as WRF would write them on a Lambert grid."""
    u, v, t = (data[name].values[:, ::-1] for name in "uvt")
    spacing, (ny, nx) = 3000.0, u.shape[2:]
    lambert = pyproj.Proj(proj="lcc", lat_1=40, lat_2=40, lat_0=40, lon_0=-100, R=6370000)
    x, y = np.meshgrid((np.arange(nx) - nx / 2) * spacing, (np.arange(ny) - ny / 2) * spacing)
    lon, lat = lambert(x, y, inverse=True)
    turn = np.radians(-100 - lon) * np.sin(np.radians(40))
    base = np.broadcast_to(100 * data.level.values[::-1, None, None], u.shape)
    mass = ("Time", "bottom_top", "south_north", "west_east")
    flat = {"XLONG": lon, "XLAT": lat, "COSALPHA": np.cos(turn), "SINALPHA": np.sin(turn)}
    variables = {
        "U": ((*mass[:3], "west_east_stag"), np.concatenate([u, u[..., -1:]], 3), "m s-1"),
        "V": ((*mass[:2], "south_north_stag", mass[3]), np.concatenate([v, v[:, :, -1:]], 2), "m s-1"),
        "T": (mass, t * (1e5 / base) ** 0.2857 - 300, "K"),
        "P": (mass, 3 * v, "Pa"),
        "PB": (mass, base, "Pa"),
    } | {name: (("Time", *mass[2:]), values[None], "") for name, values in flat.items()}
    wrf = xr.Dataset(
        {
            name: (dims, values.astype("f4"), {"units": units})
            for name, (dims, values, units) in variables.items()
        },
        attrs={"TITLE": " OUTPUT FROM WRF V4.0 MODEL", "MAP_PROJ": np.int32(1), "DX": spacing, "DY": spacing}
        | {"TRUELAT1": 40.0, "TRUELAT2": 40.0, "STAND_LON": -100.0, "MOAD_CEN_LAT": 40.0},
    )
    wrf["Times"] = ("Time", np.array([b"2020-01-01_00:00:00"]))
    wrf.to_netcdf(path, encoding={"Times": {"char_dim_name": "DateStrLen"}})
