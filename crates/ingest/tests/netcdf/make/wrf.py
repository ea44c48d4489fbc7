"""WRF output on each of its projections, with the stale centre of a cropped file."""

import numpy as np
import pyproj
import xarray as xr
from common import OUT, faces, marker, places, save

# The attributes, the same projection for PROJ, and the first point and the spacing on its plane.
DOMAINS = {
    "lambert": (
        (1, -30, -60, 170),
        "+proj=lcc +lat_1=-30 +lat_2=-60 +lat_0=-40 +lon_0=170",
        (7e5, -2e5, 6e4),
    ),
    "polar": ((2, 71, 0, -100), "+proj=stere +lat_0=90 +lat_ts=71 +lon_0=-100", (-1.3e5, -1e5, 6e4)),
    "mercator": ((3, 15, 0, 120), "+proj=merc +lat_ts=15 +lon_0=120", (-3e5, 2e6, 6e4)),
    "latlon": ((6, 0, 0, 0), None, (178.0, 10.0, 0.5)),
    "rotated": ((6, 0, 0, -10), "+proj=ob_tran +o_proj=longlat +o_lat_p=40 +lon_0=10", (-2.0, 1.0, 0.5)),
}
NX, NY, NZ = 6, 5, 3


def output(name: str) -> xr.Dataset:
    """Two records, between which the nest moves by three cells."""
    (code, first, second, lon), proj, (x0, y0, step) = DOMAINS[name]
    meshes = []
    for shift in (0, 3):
        x, y = x0 + step * (shift + np.arange(NX)), y0 + step * np.arange(NY)
        meshes.append(
            places(pyproj.CRS(f"{proj} +R=6370000"), x, y) if proj else np.meshgrid((x + 180) % 360 - 180, y)
        )
    lons, lats = (
        xr.DataArray(own, dims=("Time", "south_north", "west_east")) for own in np.swapaxes(meshes, 0, 1)
    )
    base = (xr.DataArray([9e4, 7e4, 4e4], dims="bottom_top") + 0 * lats).transpose("Time", ...)
    perturbation = 0 * base + 30 * lats
    values = marker(lons, lats, base + perturbation, xr.DataArray([0, 6], dims="Time")).astype("f8")
    fields = {
        "XLONG": lons,
        "XLAT": lats,
        "P": perturbation,
        "PB": base,
        "T": values,
        "U": faces(values, "west_east"),
        "V": faces(values, "south_north"),
        "PH": faces(values, "bottom_top"),
        "PHB": faces(8.81 * values, "bottom_top"),
        "T2": lats,
        "TSLB": lats.expand_dims(soil_layers_stag=2, axis=1),
    }
    attributes = {
        "MAP_PROJ": code,
        "TRUELAT1": first,
        "TRUELAT2": second,
        "STAND_LON": lon,
        "CEN_LAT": 0,
        "CEN_LON": 0,
    }
    attributes |= {
        "POLE_LAT": 40 if name == "rotated" else 90,
        "SIMULATION_START_DATE": "2020-02-29_12:00:00",
    }
    data = xr.Dataset({key: own.astype("f4") for key, own in fields.items()}, attrs=attributes)
    return data.assign(Times=("Time", [b"2020-03-01_00:00:00", b"2020-03-01_06:00:00"]))


def write() -> None:
    for name in DOMAINS:
        save(output(name), f"wrf_{name}")
    data = output("lambert")
    save(data.isel(west_east=slice(1, 4)), "wrf_badly_cropped")
    for version in (2, 3):
        least = data[["XLONG", "XLAT", "Times", "P", "PB", "T"]]
        least.to_zarr(OUT / f"wrf{version}.zarr", zarr_format=version, consolidated=False)
    save(data.assign_attrs(MAP_PROJ=0), "wrf_idealised")
    minutes = ("Time", np.float32([0, 360]), {"units": "minutes since 2020-03-01 00:00:00"})
    save(data.drop_vars("Times").assign(XTIME=minutes).drop_attrs(deep=False), "wrf_bare")

    # As wrf-python interpolates it.
    level = xr.DataArray([850.0, 500], dims="level", attrs={"units": "hPa"})
    mesh = data[["XLONG", "XLAT"]].assign_coords(level=level)
    mesh.XLONG.attrs["units"], mesh.XLAT.attrs["units"] = "degree_east", "degree_north"
    mesh["t"] = marker(mesh.XLONG, mesh.XLAT, level * 100)
    save(mesh.isel(Time=0), "wrf_interpolated")
    save(mesh, "unread_moving")

    levels = xr.DataArray(np.float32([[85000, 50000]] * 2), dims=("Time", "num_press_levels_stag"))
    values = marker(data.XLONG, data.XLAT, levels, xr.DataArray([0, 6], dims="Time"))
    values.values.flat[0] = -999
    save(data[["XLONG", "XLAT", "Times"]].assign(P_PL=levels, T_PL=values), "wrf_pressure_levels")

    # A two-way nest smooths the places of its parent.
    data.XLAT.values[:, 2, 2:4] += 0.05
    save(data, "wrf_dented")
