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
    "polar_south": ((2, -71, 0, 30), "+proj=stere +lat_0=-90 +lat_ts=-71 +lon_0=30", (-1.3e5, 9e5, 6e4)),
    # About 50°S 140°E, for which the users' guide has POLE_LAT = 90 - 50 and STAND_LON = 180 - 140.
    "rotated_south": (
        (6, 0, 0, 40),
        "+proj=ob_tran +o_proj=longlat +o_lat_p=40 +lon_0=-40",
        (178.0, 1.0, 0.5),
    ),
}
NX, NY, NZ = 6, 5, 3


def output(name: str, shifts: tuple[float, float] = (0, 3)) -> xr.Dataset:
    """Two records, each of which is shifted along x by so many cells."""
    (code, first, second, lon), proj, (x0, y0, step) = DOMAINS[name]
    meshes = []
    for shift in shifts:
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
        "POLE_LAT": 40 if "rotated" in name else 90,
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
    minutes = ("Time", np.float32([0, 360]), {"units": "minutes since 2020-03-01 00:00:00"})
    save(data.drop_vars("Times").assign(XTIME=minutes).drop_attrs(deep=False), "wrf_bare")

    undated = data[["XLONG", "XLAT", "P", "PB", "T"]].assign(XTIME=("Time", np.float32([720, 1080])))
    save(undated.rename_dims(Time="time"), "wrf_minutes")

    # As wrf-python interpolates it.
    level = xr.DataArray([850.0, 500], dims="level", attrs={"units": "hPa"})
    mesh = data[["XLONG", "XLAT"]].assign_coords(level=level)
    mesh.XLONG.attrs["units"], mesh.XLAT.attrs["units"] = "degree_east", "degree_north"
    mesh["t"] = marker(mesh.XLONG, mesh.XLAT, level * 100)
    save(mesh.isel(Time=0), "wrf_interpolated")
    save(mesh, "unread_moving")

    write_diagnostics(data)
    write_archives(data)
    write_feedback()
    write_idealised(data)

    # A two-way nest smooths the places of its parent.
    data.XLAT.values[:, 2, 2:4] += 0.05
    save(data, "wrf_dented")


def write_diagnostics(data: xr.Dataset) -> None:
    """Each has one point below the ground, where the mixing ratio is left at zero."""
    hours = xr.DataArray([0, 6], dims="Time")
    for name, listed, dimension, numbers in [
        ("pressure_levels", "P_PL", "num_press_levels_stag", [85000, 50000]),
        ("height_levels", "Z_ZL", "num_z_levels_stag", [1000, 5000]),
        ("ground_levels", "Z_ZL", "num_z_levels_stag", [-100, -2000]),
    ]:
        levels = xr.DataArray(np.float32([numbers] * 2), dims=("Time", dimension))
        positions = levels if numbers[0] > 0 else data.XLAT + 500 - levels
        values = marker(data.XLONG, data.XLAT, positions, hours)
        ratios = values.copy()
        values.values.flat[0], ratios.values.flat[0] = -999, 0
        fields = {listed: levels, f"T{listed[1:]}": values, f"Q{listed[1:]}": ratios}
        if numbers[0] < 0:
            fields["GHT_ZL"] = positions
        save(data[["XLONG", "XLAT", "Times"]].assign(fields), f"wrf_{name}")


def write_archives(data: xr.Dataset) -> None:
    """What archives and scripts make of the base state and its perturbations."""
    frame, whole = data[["XLONG", "XLAT", "Times"]], data.P + data.PB
    temperature = data["T"].assign_attrs(units="deg K")
    save(frame.assign(P=whole.assign_attrs(units="Pa"), TK=temperature, U=data.U), "wrf_whole")
    summed = whole.assign_attrs(description="perturbation pressure")
    save(frame.assign(P=summed, PB=data.PB, T=data["T"], TK=data.T2), "wrf_summed")
    save(frame.assign(P=data.P, PTOT=(whole / 100).assign_attrs(units="hPa"), TK=temperature), "wrf_renamed")
    # Positive and falling with height, as perturbations often are.
    save(frame.assign(P=whole / 50, TK=temperature), "wrf_perturbation")
    save(frame.assign(PB=data.PB.assign_attrs(units="Pa"), TK=temperature), "wrf_base")

    heights = (1e4 - whole / 10).astype("f8")
    values = marker(data.XLONG, data.XLAT, heights, xr.DataArray([0, 6], dims="Time"))
    save(frame.assign(Z=faces(heights, "bottom_top").assign_attrs(units="meters"), TK=values), "wrf_heights")

    parts = data[["XLONG", "XLAT", "Times", "P", "PB"]]
    stale = (data["T"] + 300).assign_attrs(description="perturbation potential temperature (theta-t0)")
    save(parts.assign(T=stale), "wrf_theta_stale")
    letters = data.Times.values.view("S1").reshape(2, 19)
    save(parts.assign(T=data["T"], Times=(("Time", "DateStrLen"), letters)), "wrf_letters")
    save(parts.assign(T=stale.assign_attrs(description="potential temperature")), "wrf_theta_whole")
    vapour = 0 * data.P + 0.02
    moist = data["T"] * (1 + 461.6 / 287 * vapour) - 300
    save(parts.assign(THM=moist, QVAPOR=vapour).assign_attrs(USE_THETA_M=1), "wrf_theta_moist")

    restart = parts.assign(THM_2=data["T"], U_2=data.U, PH_2=data.PH, PHB=data.PHB)
    save(restart.assign_attrs(USE_THETA_M=0), "wrf_restart")

    still = output("lambert", (0, 0))
    _, proj, (x0, y0, step) = DOMAINS["lambert"]
    centre = pyproj.Proj(f"{proj} +R=6370000")(
        x0 + step * (NX - 1) / 2, y0 + step * (NY - 1) / 2, inverse=True
    )
    whole_domain = {"WEST-EAST_GRID_DIMENSION": NX + 1, "SOUTH-NORTH_GRID_DIMENSION": NY + 1, "GRID_ID": 1}
    unplaced = still[["Times", "P", "PB", "T"]].assign_attrs(
        whole_domain, CEN_LON=centre[0], CEN_LAT=centre[1], DX=step, DY=step
    )
    save(unplaced, "wrf_unplaced")
    save(unplaced.isel(west_east=slice(1, None)), "wrf_unplaced_cropped")
    save(unplaced.assign_attrs(GRID_ID=2), "wrf_unplaced_nest")


def write_feedback() -> None:
    """A nest beneath two thirds of the points, and then beneath a few others."""
    for name in ("lambert", "latlon"):
        data, shifted = (
            output(name, (shift, shift))[["XLONG", "XLAT", "Times", "P", "PB", "T"]] for shift in (0, -0.2)
        )
        for own in ("XLONG", "XLAT"):
            for patch in (np.s_[0, 1:, 1:], np.s_[1, 1:3, 1:4]):
                data[own].values[patch] = shifted[own].values[patch]
        save(data, f"wrf_feedback_{name}")
    garbled = data.copy(deep=True)
    garbled.XLONG.values[:, 2, 4] = 60
    save(garbled, "wrf_garbled")
    data.XLAT.values[:] += np.float32(np.sin(2 * np.arange(NX)) * np.arange(NY)[:, None] / 8)
    save(data, "wrf_bent")


def write_idealised(data: xr.Dataset) -> None:
    """On a beta plane, with the one place and the year 1 that such runs have."""
    rows = xr.DataArray(np.arange(NY) - (NY - 1) / 2, dims="south_north")
    nowhere = 0 * data.XLAT
    globe = {"XLONG": nowhere + np.arange(-150, 180, 60), "XLAT": nowhere + 36 * rows}
    save(data[["Times", "T2"]].assign(globe).assign_attrs(MAP_PROJ=0), "wrf_globe")
    data = data[["P", "PB", "T"]].assign(
        XLONG=nowhere, XLAT=nowhere + 40, F=nowhere + 1e-4 + 2e-11 * 5e5 * rows
    )
    data["Times"] = ("Time", [b"0001-01-01_00:00:00", b"0001-01-01_06:00:00"])
    save(data.drop_attrs(deep=False).assign_attrs(MAP_PROJ=0, DX=1e5, DY=5e5), "wrf_idealised")
