"""Corners of the CF conventions in which a careless reader gives wrong values without a word."""

import netCDF4
import numpy as np
import pyproj
import xarray as xr
from common import OUT, flat, isobaric, marker, save, surface
from grids import MAPPINGS, SPHERE, X, Y, lambert, projected
from levels import HYBRID, NOMINAL_HPA, PA, A, B, hybrid


def write_mappings() -> None:
    """PROJ places each grid by the whole mapping, of which the file keeps one way to tell the Earth."""
    cone = lambert([33.0, 45.0], 40.0, 263.0)
    bessel = cone | {"semi_major_axis": 6377397.155, "inverse_flattening": 299.1528128}
    wgs84 = cone | {"semi_major_axis": 6378137.0, "inverse_flattening": 298.257223563}
    crs = pyproj.CRS.from_cf(bessel)
    for name, mapping, told in [
        ("grid_wkt1", bessel, {"spatial_ref": crs.to_wkt("WKT1_GDAL")}),
        ("grid_wkt2", bessel, {"crs_wkt": crs.to_wkt()}),
        ("grid_proj", bessel, {"proj4": "+proj=lcc +a=6377397.155 +rf=299.1528128"}),
        ("grid_named", wgs84, {"reference_ellipsoid_name": "WGS 84"}),
        ("unread_ellipsoid", bessel, {"reference_ellipsoid_name": "Bessel 1841"}),
        ("unread_meridian", bessel, bessel | {"longitude_of_prime_meridian": 2.33722917}),
    ]:
        data = projected(mapping, 4 * X, 2 * Y).drop_vars(["lon", "lat"])
        save(data.assign(crs=((), np.int32(0), cone | told)), name)

    data = projected(cone | SPHERE).drop_vars(["lon", "lat"])
    data["geographic"] = ((), np.int32(0), {"grid_mapping_name": "latitude_longitude"})
    save(data.assign(t=data.t.assign_attrs(grid_mapping="geographic: lat lon crs: x y")), "grid_long_form")

    far = {"grid_mapping_name": "azimuthal_equidistant", "semi_major_axis": 6378137.0}
    far |= {"inverse_flattening": 298.257223563}
    far |= {"longitude_of_projection_origin": 10.0, "latitude_of_projection_origin": 50.0}
    save(projected(far, 4 * X, 2 * Y).drop_vars(["lon", "lat"]), "unread_far_equidistant")

    data = projected(MAPPINGS["lambert"]).drop_vars(["x", "y", "crs"])
    radians = {
        name: (data[name].dims, np.radians(data[name].values), {"standard_name": own, "units": "radian"})
        for name, own in (("lon", "longitude"), ("lat", "latitude"))
    }
    save(data.assign_coords(radians), "mesh_radians")


def write_levels() -> None:
    label = {"standard_name": HYBRID, "formula_terms": "ap: ap b: b ps: PS"}
    data = hybrid(NOMINAL_HPA / 1e3, label, ap=("lev", A, PA), b=("lev", B))
    other = (8e4 + 0 * surface(data.lon, data.lat)).assign_attrs(PA, standard_name="surface_air_pressure")
    save(data.assign(A_PS=other), "hybrid_two_grounds")

    label = {"standard_name": "atmosphere_ln_pressure_coordinate", "formula_terms": "p0: p0 lev: logs"}
    data = flat(lev=("lev", [1.0, 2, 3], label)).assign(logs=("lev", [0.1, 0.5, 1.5]), p0=((), 9e4, PA))
    save(data.assign(t=marker(data.lon, data.lat, data.p0 * np.exp(-data.logs))), "level_logarithms")

    # The pressures of flight levels 100, 240 and 390 in the tables of ICAO's standard atmosphere.
    data = flat(z=("z", [1e4, 2.4e4, 3.9e4], {"standard_name": "barometric_altitude", "units": "ft"}))
    pressure = xr.DataArray([69682.0, 39271, 19677], dims="z")
    save(data.assign(t=marker(data.lon, data.lat, pressure)), "level_flight")

    label = {"long_name": "distance from sea level", "units": "m", "positive": "DOWN"}
    save(isobaric().assign_coords(level=("level", [5.0, 50, 500], label)), "unread_downward")

    label = {"units": "days since 2000-01-01", "month_lengths": [34, 26] * 6}
    save(isobaric().assign_coords(time=("time", [0.0, 40], label)), "unread_months")


def write_values() -> None:
    """Without fill values, `late` lacks its second time, `sparse` all but one level, and `never` all."""
    data = isobaric()
    with netCDF4.Dataset(save(data, "no_fill", format="NETCDF4", unlimited_dims=["time"]), "a") as file:
        for name, sizes, at in [("late", (2, 1, 3, 4), 0), ("sparse", (1, 1, 3, 4), (1, 2))]:
            variable = file.createVariable(name, "f4", data.t.dims, chunksizes=sizes, fill_value=False)
            variable[at] = data.t.values[at]
        file.createVariable("never", "f4", data.t.dims[1:], fill_value=False)

    with netCDF4.Dataset(save(flat(), "signs", format="NETCDF3_64BIT_DATA", engine="netcdf4"), "a") as file:
        for name, kind, attributes, first in [
            ("signed", "u1", {"_Unsigned": "false"}, 200),
            ("wide", "u8", {}, netCDF4.default_fillvals["u8"]),
            ("vast", "f8", {}, 1e300),
        ]:
            variable = file.createVariable(name, kind, ("lat", "lon"))
            variable.setncatts(attributes)
            variable.set_auto_maskandscale(False)
            variable[:] = np.array([first] + [7] * 11, kind).reshape(3, 4)
    with xr.open_dataset(OUT / "signs.nc") as file:
        assert file.signed.values[0, 0] == -56


def write() -> None:
    write_mappings()
    write_levels()
    write_values()
