"""One file for each way of writing levels."""

import subprocess

import numpy as np
import xarray as xr
from common import OUT, at_hours, faces, flat, isobaric, marker, save, surface

A_HALF, B_HALF = np.array([0.0, 9000, 14000, 6000, 0]), np.array([0.0, 0.05, 0.35, 0.75, 1])
A, B = (A_HALF[1:] + A_HALF[:-1]) / 2, (B_HALF[1:] + B_HALF[:-1]) / 2
NOMINAL_HPA = A / 100 + 1000 * B
HYBRID = "atmosphere_hybrid_sigma_pressure_coordinate"
PA = {"units": "Pa"}


def hybrid(
    values: object, label: dict[str, str], a: np.ndarray = A, b: np.ndarray = B, /, **terms: object
) -> xr.Dataset:
    """`t` at a + b·PS, with the given level coordinate and other variables."""
    data = flat(lev=("lev", values, label))
    ps = 7e4 + 3e4 * surface(data.lon, data.lat)
    pressure = xr.DataArray(a, dims="lev") + xr.DataArray(b, dims="lev") * ps
    return data.assign(t=marker(data.lon, data.lat, pressure), PS=ps.assign_attrs(PA), **terms)


def write_hybrid() -> None:
    label = {"standard_name": HYBRID, "formula_terms": "a: hyam b: hybm p0: P0 ps: PS", "units": "hPa"}
    cesm = hybrid(NOMINAL_HPA, label, hyam=("lev", A / 9e4), hybm=("lev", B), P0=((), 9e4, PA))
    save(cesm, "hybrid_cesm")
    save(xr.concat([cesm, cesm], "number", data_vars="all").isel(number=[0]), "hybrid_concatenated")
    save(cesm.drop_vars(["hyam", "hybm"]), "unread_hybrid")
    label = {"standard_name": HYBRID, "formula_terms": "ap: ap b: b ps: PS"}
    cmip = hybrid(NOMINAL_HPA / 1e3, label, ap=("lev", A / 100, {"units": "hPa"}), b=("lev", B))
    save(cmip.isel(lev=[3, 1, 0]), "hybrid_cmip")
    save(cmip.isel(lev=2), "hybrid_scalar")
    half = cmip.assign(ap=("ilev", A_HALF, PA), b=("ilev", B_HALF))
    save(half.isel(lev=slice(None, None, -1)), "hybrid_half_levels")
    save(half.assign_coords(lev=("lev", [1, 2, 3, 4], label)).isel(lev=[1, 3]), "hybrid_half_subset")
    save(half.drop_vars("PS"), "split_levels")
    save(half[["PS"]].assign(PS=half.PS.assign_attrs(standard_name="surface_air_pressure")), "split_surface")
    fv3 = hybrid(NOMINAL_HPA, {"long_name": "ref full pressure level", "units": "mb"})
    save(fv3.assign_attrs(ak=A_HALF, bk=B_HALF), "hybrid_fv3")
    cfgrib = hybrid([1.0, 2, 3, 4], {"standard_name": HYBRID, "long_name": "hybrid level"})
    cfgrib.t.attrs.update(GRIB_NV=10, GRIB_pv=np.concatenate([A_HALF, B_HALF]))
    save(cfgrib, "hybrid_cfgrib")

    label = {"standard_name": "hybrid_sigma_pressure", "long_name": "hybrid level at layer midpoints"}
    label |= {"formula_terms": "ap: hyam b: hybm ps: PS", "units": "level", "positive": "down"}
    terms = {
        "hyai": ("nhyi", A_HALF, PA),
        "hybi": ("nhyi", B_HALF),
        "hyam": ("nhym", A, PA),
        "hybm": ("nhym", B),
    }
    whole = save(hybrid([1.0, 2, 3, 4], label, **terms), "hybrid_numbered")
    subprocess.run(
        ["cdo", "-s", "--no_history", "sellevel,0,2,4", whole, OUT / "hybrid_cdo_subset.nc"], check=True
    )

    sigma = np.array([0.2, 0.6, 0.99])
    label = {"standard_name": "atmosphere_sigma_coordinate", "formula_terms": "sigma: lev ps: PS ptop: top"}
    save(hybrid(sigma, label, 5000 * (1 - sigma), sigma, top=((), 50.0, {"units": "hPa"})), "hybrid_sigma")


def write_era5() -> None:
    """The coefficients are those that ecCodes finds in a forecast of the IFS."""
    a, b = np.array([1.000183, 18248.316406, 0.0]), np.array([0.0, 0.320769, 0.998815])
    data = hybrid(np.int32([1, 96, 137]), {"long_name": "model_level_number"}, a, b)
    first_only = data.lev.where(data.lev == 1)
    data["lnsp"] = (
        (first_only * np.log(data.PS))
        .drop_attrs(deep=False)
        .assign_attrs(long_name="Logarithm of surface pressure")
    )
    data["z"] = (
        (first_only * 0.1 * data.PS)
        .drop_attrs(deep=False)
        .assign_attrs(standard_name="geopotential", units="m**2 s**-2")
    )
    data = data.drop_vars("PS").assign_attrs(history="by grib_to_netcdf-2.25.1")
    save(data, "era5_l137")
    save(data.isel(lev=slice(None, None, -1)), "era5_l137_upward")
    save(data.assign_coords(lev=data.lev.copy(data=np.int32([1, 30, 60]))), "unread_ecmwf_levels")


def write_heights() -> None:
    data = flat(z=("z", [1.0, 4, 9], {"standard_name": "altitude", "units": "km"}))
    save(data.assign(t=marker(data.lon, data.lat, data.z * 1e3)), "height_sea")
    vague = data.assign_coords(z=("z", [1.0, 4, 9], {"units": "km", "positive": "up"}))
    save(vague.assign(t=marker(data.lon, data.lat, vague.z)), "unread_heights")

    ground = (2000 * surface(data.lon, data.lat)).assign_attrs(standard_name="surface_altitude", units="m")
    data = flat(z=("z", [10.0, 500, 3000], {"standard_name": "height", "units": "m"}))
    save(data.assign(t=marker(data.lon, data.lat, data.z + ground), orog=ground), "height_ground")

    save(data.assign(t=marker(data.lon, data.lat, data.z)), "height_groundless")

    # The Unified Model, as Iris writes it.
    label = {"standard_name": "atmosphere_hybrid_height_coordinate", "units": "m"}
    label["formula_terms"] = "a: level_height b: sigma orog: surface_altitude"
    data = flat(
        model_level_number=(
            "model_level_number",
            [1, 2, 3],
            {"standard_name": "model_level_number", "positive": "up"},
        ),
        level_height=("model_level_number", [20.0, 3000, 12000], label),
        sigma=("model_level_number", [0.99, 0.6, 0.1]),
        surface_altitude=ground,
    )
    save(data.assign(t=marker(data.lon, data.lat, data.level_height + data.sigma * ground)), "height_um")
    u = faces(marker(data.lon, data.lat, data.level_height + data.sigma * ground).drop_vars("lon"), "lon")
    u = u.assign_coords(lon_stag=("lon_stag", np.arange(-12.5, 8, 5), data.lon.attrs))
    save(data.assign(u=u), "height_um_staggered")

    half = (
        xr.DataArray([12000.0, 6000, 2000, 0], dims="level1")
        + xr.DataArray([0, 0.3, 0.8, 1], dims="level1") * ground
    )
    half = half.drop_attrs(deep=False).assign_attrs(standard_name="altitude", units="m")
    full = half.rolling(level1=2).mean().isel(level1=slice(1, None)).rename(level1="level")
    cosmo = flat(slon=("slon", data.lon.values + 2.5, data.lon.attrs))
    cosmo = cosmo.assign(t=marker(data.lon, data.lat, full), HHL=half)
    cosmo["u"] = (
        faces(cosmo.t.astype("f8").drop_vars("lon"), "lon")
        .isel(lon_stag=slice(1, None))
        .rename(lon_stag="slon")
    )
    save(cosmo, "model_cosmo")

    label = {
        "standard_name": "height",
        "long_name": "generalized_height",
        "axis": "Z",
        "bounds": "height_bnds",
    }
    pressure = (1e5 * np.exp(-full / 8e3)).rename(level="height").drop_attrs(deep=False)
    icon = flat(height=("height", [1.0, 2, 3], label)).assign(
        t=marker(data.lon, data.lat, pressure),
        pres=pressure.assign_attrs(standard_name="air_pressure", units="Pa"),
        height_bnds=(("height", "bnds"), [[1.0, 2], [2, 3], [3, 4]]),
    )
    save(icon, "model_icon")


def write_pressure() -> None:
    data = isobaric(time=at_hours(0))
    other = data.t.isel(level=[0, 2]).rename(level="level1")
    other = other.assign_coords(level1=("level1", other.level1.values * 100, PA))
    save(data.assign(other=other, t2m=data.t.isel(level=0, drop=True)), "level_sets")
    save(data.isel(level=1), "level_scalar")
    save(data.assign_coords(level=data.level.values), "level_no_units")
    save(data.assign_coords(level=[80.0, 120, 300]), "unread_no_units")
    for name, values, label in [
        ("theta", [300.0, 315, 330], {"units": "K", "positive": "up"}),
        ("layers", [0.33, 0.44, 0.44], {"long_name": "sigma", "axis": "Z"}),
        (
            "over_ground",
            [30.0, 60, 90],
            {"long_name": "Level at specified pressure difference from ground", "units": "hPa"},
        ),
    ]:
        save(data.assign_coords(level=("level", values, label)), f"unread_{name}")
    save(data.expand_dims(wavelength=[1.0, 2.0]), "unread_dimension")

    labels = {
        "celsius": {"standard_name": "air_temperature", "units": "degC"},
        "fraction": {"standard_name": "relative_humidity", "units": "1"},
        "z": {"long_name": "Geopotential", "units": "m**2 s**-2"},
        "pv": {"units": "K m**2 kg**-1 s**-1"},
        "hus": {"units": "g/kg"},
        "uwnd": {"long_name": "4xDaily U-wind", "units": "knots"},
        "ugrdprs": {"long_name": "** (1000 975 .. 2 1) u-component of wind [m/s] "},
        "theta": {"long_name": "Perturbation potential temperature", "units": "K"},
        "ta": {"standard_name": "air_temperature_anomaly", "units": "K"},
        "v": {"units": "Pa/s"},
        "lsp": {"long_name": "Large-scale precipitation", "units": "m"},
        "altitude": {"long_name": "Altitude above ground", "units": "m"},
    }
    save(
        data.assign({name: data.t.drop_attrs(deep=False).assign_attrs(own) for name, own in labels.items()}),
        "quantities",
    )


def write() -> None:
    write_hybrid()
    write_era5()
    write_heights()
    write_pressure()
