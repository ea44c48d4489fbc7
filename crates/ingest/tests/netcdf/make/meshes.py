"""Small regional meshes, as ICON, MPAS and CAM-SE write theirs."""

import numpy as np
import xarray as xr
from common import at_hours, isobaric, marker, save


def centres(dimension: str) -> tuple[xr.DataArray, xr.DataArray]:
    """A disc of 60 cells about 9 km apart, across 180°."""
    index = np.arange(60)
    radius, angle = 0.045 * np.sqrt(index + 0.5), 2.399963 * index
    lon, lat = 180 + 1.5 * radius * np.cos(angle), 48 + radius * np.sin(angle)
    return xr.DataArray(lon, dims=dimension), xr.DataArray(lat, dims=dimension)


def icon() -> None:
    lon, lat = centres("ncells")
    data = xr.Dataset(coords={"plev": ("plev", [85000.0, 50000], {"units": "Pa"}), "time": at_hours(0, 6)})
    values = marker(lon, lat, data.plev, data.time.dt.hour).transpose("time", "plev", "ncells")
    data["t"] = values.assign_attrs(units="K", CDI_grid_type="unstructured")
    data["u"] = values.assign_attrs(units="m s-1", standard_name="eastward_wind", param="2.2.0")
    save(data, "unread_centres")
    for name, degrees, meaning in [("clon", (lon + 180) % 360 - 180, "longitude"), ("clat", lat, "latitude")]:
        # As they are copied from a grid file.
        data[name] = (
            "cell",
            np.radians(degrees.values),
            {"units": "radian", "standard_name": f"grid_{meaning}"},
        )
    save(data.assign_attrs(title="ICON simulation"), "cells_icon")


def mpas() -> None:
    lon, lat = centres("nCells")
    hour = xr.DataArray([0, 6], dims="Time")
    rise = xr.DataArray([0.0, 1000, 3000, 7000], dims="nVertLevelsP1") + 900 * (lat - 47)
    height = rise.rolling(nVertLevelsP1=2).mean()[1:].rename(nVertLevelsP1="nVertLevels")
    pressure = 0 * hour + 1e5 - 9 * height
    data = xr.Dataset({
        "lonCell": np.radians(lon).astype("f4").assign_attrs(units="rad"),
        "latCell": np.radians(lat).astype("f4").assign_attrs(units="rad"),
        "areaCell": 0 * lon + 8e7,
        "xtime": ("Time", np.array([f"2020-03-01_{own:02}:00:00".ljust(64) for own in hour.values], "S64")),
        "zgrid": rise.assign_attrs(units="m MSL", long_name="Geometric height of layer interfaces"),
        "pressure": pressure.assign_attrs(units="Pa", long_name="Pressure"),
        "uReconstructZonal": marker(lon, lat, pressure, hour).assign_attrs(units="m s^{-1}"),
        "w": marker(lon, lat, rise, hour).assign_attrs(units="m s^{-1}"),
        "u": (("Time", "nEdges", "nVertLevels"), np.zeros((2, 4, 3), "f4"), {"units": "m s^{-1}"}),
    }).transpose("Time", "nCells", ...)  # fmt: skip
    data.xtime.encoding["char_dim_name"] = "StrLen"
    save(data, "cells_mpas")
    by_height = data[["lonCell", "latCell", "xtime", "zgrid"]]
    theta = marker(lon, lat, height, hour).transpose("Time", "nCells", ...)
    chunks = {"theta": {"chunksizes": (1, 25, 2)}}
    save(by_height.assign(theta=theta), "cells_mpas_heights", format="NETCDF4", encoding=chunks)


def cam() -> None:
    lon, lat = centres("ncol")
    terms = {"units": "hPa", "formula_terms": "a: hyam b: hybm p0: P0 ps: PS"}
    terms["standard_name"] = "atmosphere_hybrid_sigma_pressure_coordinate"
    data = xr.Dataset(coords={"lev": ("lev", [300.0, 900], terms), "time": at_hours(0, 6)})
    data = data.assign(hyam=("lev", [0.2, 0.05]), hybm=("lev", [0.1, 0.85]), P0=((), 1e5, {"units": "Pa"}))
    data["PS"] = (0 * data.time.dt.hour + 9e4 + 5e3 * (lat - 48)).assign_attrs(units="Pa")
    pressure = 1e5 * data.hyam + data.hybm * data.PS
    data["T"] = marker(lon, lat, pressure, data.time.dt.hour).transpose("time", "lev", "ncol")
    data = data.assign(
        lon=lon.assign_attrs(units="degrees_east"), lat=lat.assign_attrs(units="degrees_north")
    )
    save(data.assign_attrs(source="CAM", title="UNSET"), "cells_cam")


def stations() -> None:
    # With all its points, it would be a regular grid.
    data = isobaric().stack(station=["lat", "lon"]).reset_index("station").isel(station=slice(1, None))
    save(data.assign_attrs(featureType="timeSeriesProfile"), "unread_stations")
    unnamed = data.t.isel(time=0, level=0, drop=True).rename(station="ncol").reset_coords()
    save(unnamed.assign_attrs(featureType="point"), "unread_columns")


def write() -> None:
    icon()
    mpas()
    cam()
    stations()
